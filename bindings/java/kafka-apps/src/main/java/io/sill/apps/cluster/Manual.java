package io.sill.apps.cluster;

import io.sill.apps.harness.Broker;
import io.sill.apps.harness.Failure;
import io.sill.apps.harness.Wait;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Follows the start of docs/kafka-streams.md with the page's own files and commands, and kills the
 * application once. Only the broker's address is replaced.
 */
final class Manual {
    private static final Path PAGE = Path.of("docs/kafka-streams.md");
    private static final String COUNTED = "/home ";
    private static final int CLICKS = 5;

    private final Broker broker;
    private final Path folder;

    Manual(Broker broker, Path folder) throws IOException {
        this.broker = broker;
        this.folder = Files.createDirectory(folder);
    }

    void follow() throws Exception {
        Process install = start(blockWith("kafka install"), Path.of("."), "install.log");
        Failure.unless(install.waitFor() == 0, "the jar was not installed; see install.log");
        Files.writeString(folder.resolve("pom.xml"), blockWith("<project"));
        Files.writeString(
                folder.resolve("Clicks.java"),
                blockWith("class Clicks").replace("127.0.0.1:9092", broker.address()));

        Instant hour = hour();
        List<Integer> before = runUntilKilled("first.log");
        Failure.unless(
                Files.isDirectory(folder.resolve("state/clicks/0_0/sill")), "Sill has no state");
        List<Integer> after = runUntilKilled("second.log");
        System.out.println("  it counted " + before + ", and after kill -9 " + after);
        Failure.unless(after.get(0) > 1 || !hour.equals(hour()), "the counts started again");
    }

    /** The application's window. */
    private static Instant hour() {
        return Instant.now().truncatedTo(ChronoUnit.HOURS);
    }

    private List<Integer> runUntilKilled(String log) throws Exception {
        Process shell = start(blockWith("mvn "), folder, log);
        try {
            Wait.until(
                    "the application counts clicks",
                    () -> {
                        Failure.unless(shell.isAlive(), "the application ended; see " + log);
                        return countsIn(log).size() >= CLICKS;
                    });
        } finally {
            shell.descendants().forEach(ProcessHandle::destroyForcibly);
            shell.destroyForcibly().waitFor();
        }
        return countsIn(log);
    }

    /** Maven may leave a colour code at the start of the first line. */
    private List<Integer> countsIn(String log) throws IOException {
        return Pattern.compile(COUNTED + "(\\d+)\n")
                .matcher(Files.readString(folder.resolve(log)))
                .results()
                .map(count -> Integer.valueOf(count.group(1)))
                .toList();
    }

    private Process start(String script, Path directory, String log) throws IOException {
        return new ProcessBuilder("bash", "-e", "-c", script)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve(log).toFile())
                .start();
    }

    private static String blockWith(String text) throws IOException {
        return Pattern.compile("```\\w+\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(PAGE))
                .results()
                .map(block -> block.group(1))
                .filter(block -> block.contains(text))
                .findFirst()
                .orElseThrow(() -> new Failure(PAGE + " has no block with " + text));
    }
}
