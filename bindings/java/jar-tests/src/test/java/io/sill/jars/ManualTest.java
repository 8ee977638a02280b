package io.sill.jars;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Runs the commands of docs/java.md in a folder that has only the jar and the examples. */
class ManualTest {
    private static final Pattern COMMAND_AND_OUTPUT =
            Pattern.compile("^\\$ (.*)\n((?:[^$`].*\n)*)", Pattern.MULTILINE);

    @TempDir Path directory;

    @Test
    void eachCommandPrintsWhatThePageShows() throws Exception {
        List<MatchResult> steps =
                COMMAND_AND_OUTPUT
                        .matcher(Files.readString(Jars.ROOT.resolve("docs/java.md")))
                        .results()
                        .toList();
        Path jar = Jars.of("sill-core");
        Files.copy(jar, directory.resolve(jar.getFileName()));
        for (File example : Jars.BINDINGS.resolve("examples").toFile().listFiles()) {
            assertThat(steps).anyMatch(step -> step.group(1).contains(example.getName()));
            Files.copy(example.toPath(), directory.resolve(example.getName()));
        }
        for (MatchResult step : steps) {
            assertThat(run(step.group(1))).as(step.group(1)).isEqualTo(step.group(2));
        }
    }

    private String run(String command) throws Exception {
        File errors = directory.resolve("errors").toFile();
        ProcessBuilder shell =
                new ProcessBuilder("bash", "-c", command)
                        .directory(directory.toFile())
                        .redirectError(errors);
        shell.environment()
                .put("PATH", System.getProperty("java.home") + "/bin:" + System.getenv("PATH"));
        // So short a run is faster without the optimising compiler.
        shell.environment().put("JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
        Process process = shell.start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(Files.readString(errors.toPath())).isZero();
        return output;
    }
}
