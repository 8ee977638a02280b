package io.sill.internal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

class NativeLibraryTest {
    private static final URL[] CLASS_PATH = {
        Processes.locationOf(NativePool.class), Processes.locationOf(Probe.class)
    };

    @TempDir Path directory;

    @Test
    void eachClassLoaderGetsItsOwnCopy() throws Exception {
        try (URLClassLoader first = new URLClassLoader(CLASS_PATH, null);
                URLClassLoader second = new URLClassLoader(CLASS_PATH, null)) {
            long copies = probe(first).lines().count();
            assertThat(probe(second).lines())
                    .hasSize((int) copies + 1)
                    .allMatch(file -> file.endsWith("(deleted)"));
            assertThat(probe(first).lines()).hasSize((int) copies + 1);
        }
    }

    @SuppressWarnings("unchecked")
    private String probe(ClassLoader loader) throws ReflectiveOperationException {
        Object probe = loader.loadClass(Probe.class.getName()).getConstructor().newInstance();
        return ((Function<Path, String>) probe).apply(directory);
    }

    @Test
    void loadsWithoutATemporaryDirectory() throws Exception {
        Path notADirectory = Files.createFile(directory.resolve("file"));
        assertThat(
                        runJvm(
                                "-Djava.io.tmpdir=" + notADirectory,
                                "-D"
                                        + NativeLibrary.DIRECTORY_PROPERTY
                                        + "="
                                        + directory.resolve("missing")))
                .contains("libsill-jni-")
                .doesNotContain(notADirectory + "/");
    }

    @Test
    void prefersTheDirectoryThatItIsGiven() throws Exception {
        Path given = buildDirectory();
        assertThat(runJvm("-D" + NativeLibrary.DIRECTORY_PROPERTY + "=" + given))
                .startsWith(given + "/libsill-jni-");
    }

    @Test
    void exportsOnlyItsEntryPointAndNeedsOnlyLibc() throws Exception {
        String library =
                Path.of(
                                NativePool.class
                                        .getResource(
                                                "native/linux-"
                                                        + System.getProperty("os.arch")
                                                        + "/libsill-jni.so")
                                        .toURI())
                        .toString();
        assertThat(Processes.run(List.of("nm", "--dynamic", "--defined-only", library)).lines())
                .singleElement()
                .asString()
                .endsWith(" JNI_OnLoad");
        assertThat(
                        Processes.run(List.of("readelf", "--dynamic", library))
                                .lines()
                                .filter(line -> line.contains("NEEDED")))
                .isNotEmpty()
                .allMatch(line -> line.matches(".*\\[(libc|libm|libpthread|ld-linux.*)\\.so.*"));
    }

    /** Unlike a temporary one, it is sure to allow executables. */
    private static Path buildDirectory() throws Exception {
        return Path.of(CLASS_PATH[0].toURI()).getParent().toRealPath();
    }

    private String runJvm(String... options) throws Exception {
        return Processes.java(Probe.class, directory.resolve("store"), options);
    }
}
