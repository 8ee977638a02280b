<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.sill</groupId>
    <artifactId>sill-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>jar-tests</artifactId>
  <description>Tests of the three finished jars, as their users get them</description>

  <properties>
    <test.options>-Dsill.version=${project.version}</test.options>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.sill</groupId>
      <artifactId>sill-flink</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.sill</groupId>
      <artifactId>sill-kafka</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-core</artifactId>
      <version>${flink.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <groupId>com.spotify.fmt</groupId>
        <artifactId>fmt-maven-plugin</artifactId>
        <configuration>
          <sourceDirectory>${project.basedir}/../examples</sourceDirectory>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
