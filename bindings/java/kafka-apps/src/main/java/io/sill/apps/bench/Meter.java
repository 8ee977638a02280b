package io.sill.apps.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;

import javax.management.JMException;
import javax.management.ObjectName;

/** Times a load's events, and samples this process's memory until the last of them. */
final class Meter {
    /** {@code idleAnonymousBytes} is from before the run: the JVM itself, with its heap. */
    record Reading(
            double eventsPerSecond,
            double cpuSeconds,
            long residentBytes,
            long anonymousBytes,
            long idleAnonymousBytes) {}

    private static final long SAMPLE_MS = 25;

    private final Load load;
    private final Timer sampler = new Timer("memory sampler", true);
    private final long idleAnonymousBytes;
    private long residentBytes;
    private long anonymousBytes;
    private int events;
    private long startNanos;
    private Duration startCpu;
    private volatile Reading reading;

    Meter(Load load) throws JMException {
        this.load = load;
        forgetEarlierRuns();
        sample();
        idleAnonymousBytes = anonymousBytes;
        TimerTask task =
                new TimerTask() {
                    @Override
                    public void run() {
                        sample();
                    }
                };
        sampler.schedule(task, 0, SAMPLE_MS);
    }

    /** One thread calls this after each event. */
    void count() {
        events++;
        if (events == load.untimedEvents()) {
            startCpu = cpuTime();
            startNanos = System.nanoTime();
        } else if (events == load.events()) {
            finish();
        }
    }

    /** Null until the last event. */
    Reading reading() {
        return reading;
    }

    private synchronized void finish() {
        double seconds = (System.nanoTime() - startNanos) / 1e9;
        sampler.cancel();
        sample();
        reading =
                new Reading(
                        (load.events() - load.untimedEvents()) / seconds,
                        cpuTime().minus(startCpu).toMillis() / 1e3,
                        residentBytes,
                        anonymousBytes,
                        idleAnonymousBytes);
    }

    private synchronized void sample() {
        try {
            List<String> status = Files.readAllLines(Path.of("/proc/self/status"));
            residentBytes = Math.max(residentBytes, bytes(status, "VmRSS:"));
            anonymousBytes = Math.max(anonymousBytes, bytes(status, "RssAnon:"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static long bytes(List<String> status, String field) {
        String line = status.stream().filter(s -> s.startsWith(field)).findAny().orElseThrow();
        return Long.parseLong(line.split("\\s+")[1]) << 10;
    }

    private static Duration cpuTime() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }

    /** Without the trim, what malloc kept of one run would count against the next. */
    private static void forgetEarlierRuns() throws JMException {
        System.gc();
        ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
        ManagementFactory.getPlatformMBeanServer()
                .invoke(commands, "systemTrimNativeHeap", null, null);
    }
}
