package io.sill.jars;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;

class LicencesTest {
    @ParameterizedTest
    @ValueSource(strings = {"sill-core", "sill-flink", "sill-kafka"})
    void aJarHasThoseOfAllThatItHolds(String module) throws IOException {
        try (FileSystem jar = FileSystems.newFileSystem(Jars.of(module))) {
            assertThat(Files.readString(jar.getPath("META-INF/LICENSE")))
                    .isEqualTo(Files.readString(Jars.ROOT.resolve("LICENSE")));
            Path notices = jar.getPath("META-INF/licenses");
            assertThat(Files.readString(notices.resolve("lmdb.copyright")))
                    .contains("Howard Chu", "The OpenLDAP Public License");
            for (String name : new String[] {"lz4.copyright", "xxhash.copyright"}) {
                assertThat(Files.readString(notices.resolve(name)))
                        .contains("Yann Collet", "Redistributions in binary form");
            }
        }
    }
}
