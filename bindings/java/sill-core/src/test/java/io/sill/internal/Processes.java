package io.sill.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs programs for a test, and gives what they print. */
final class Processes {
    private Processes() {}

    static URL locationOf(Class<?> type) {
        return type.getProtectionDomain().getCodeSource().getLocation();
    }

    /** In a JVM that has only Sill and its tests. */
    static String java(Class<?> main, Path argument, String... options) throws Exception {
        List<String> command =
                new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java"));
        command.addAll(List.of(options));
        String classPath =
                Path.of(locationOf(NativePool.class).toURI())
                        + ":"
                        + Path.of(locationOf(main).toURI());
        command.addAll(List.of("-cp", classPath, main.getName(), argument.toString()));
        return run(command);
    }

    static String run(List<String> command) throws Exception {
        Process process = new ProcessBuilder(command).start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        String errors = new String(process.getErrorStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(errors).isZero();
        return output;
    }
}
