package io.sill.apps.harness;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A child JVM on this one's class path. It logs to a file. */
public final class Jvm implements AutoCloseable {
    /** For a JVM that should start fast and leave the cores to others. */
    public static final List<String> LIGHT =
            List.of("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");

    private final Path log;
    private final Process process;

    public Jvm(Path log, List<String> options, String mainClass, String... arguments)
            throws IOException {
        this.log = log;
        // A killed JVM would leave its copy of RocksDB's library in the system's folder.
        Path temporary = Files.createDirectories(log.resolveSibling("tmp"));
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.add("-Djava.io.tmpdir=" + temporary);
        command.addAll(options);
        command.add(mainClass);
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        process = builder.redirectError(ProcessBuilder.Redirect.appendTo(log.toFile())).start();
    }

    public BufferedReader output() {
        return process.inputReader();
    }

    public Writer input() {
        return process.outputWriter();
    }

    public void requireAlive() {
        if (!process.isAlive()) {
            throw failure("ended with status " + process.exitValue());
        }
    }

    public void awaitSuccess() throws InterruptedException {
        if (!process.waitFor(Wait.PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
            throw failure("did not end");
        }
        if (process.exitValue() != 0) {
            throw failure("ended with status " + process.exitValue());
        }
    }

    public Failure failure(String what) {
        return new Failure("a JVM " + what + "; see " + log);
    }

    @Override
    public void close() {
        kill(process.toHandle());
    }

    /** Sends SIGKILL, and waits until it has worked. */
    static void kill(ProcessHandle process) {
        process.destroyForcibly();
        process.onExit().join();
    }
}
