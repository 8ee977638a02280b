package io.sill.internal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

class LeakTest {
    private static final int CYCLES = 1000;
    private static final int ROUNDS = 4;
    private static final int READS_PER_CYCLE = 10_000;
    private static final int WARM_UP_CYCLES = 200;

    /** The JVM's own memory is fixed from the start, so that growth is Sill's. */
    @Test
    void tenMillionReadsAndAThousandRestoresLeaveNothing(@TempDir Path directory) throws Exception {
        String[] growth =
                Processes.java(
                                Cycles.class,
                                directory,
                                "-Xms16m",
                                "-Xmx16m",
                                "-XX:+AlwaysPreTouch",
                                "-XX:+UseSerialGC",
                                "-XX:TieredStopAtLevel=1")
                        .split(" ");
        assertThat(Long.parseLong(growth[0])).as("KiB in a round").isLessThan(1024);
        assertThat(Long.parseLong(growth[1])).as("descriptors and threads").isLessThan(10);
    }

    /** Prints how much the process grew. */
    static final class Cycles {
        private Cycles() {}

        public static void main(String[] arguments) throws IOException {
            Path directory = Path.of(arguments[0]);
            try (NativePool pool = new NativePool(NativePool.MEMORY_BYTES_MIN);
                    NativeStore store = Entries.open(pool, directory.resolve("source"))) {
                Entries entries = new Entries(store);
                entries.put("cold", "value".repeat(4000));
                entries.batch.flush();
                byte[] manifest = store.beginCheckpoint(1).export().manifest();
                NativePool.Source source =
                        new NativePool.Source(store.directory(), manifest, Entries.GROUPS);
                cycle(source, directory.resolve("target"), WARM_UP_CYCLES);
                long handles = descriptorsAndThreads();
                // A leak shows in every round. A collector that falls behind shows in one.
                long leastGrowth = Long.MAX_VALUE;
                for (int round = 0; round < ROUNDS; round++) {
                    long kibibytes = anonymousKibibytes();
                    cycle(source, directory.resolve("target"), CYCLES / ROUNDS);
                    leastGrowth = Math.min(leastGrowth, anonymousKibibytes() - kibibytes);
                }
                System.out.print(leastGrowth + " " + (descriptorsAndThreads() - handles));
            }
        }

        /** It leaves a view, a checkpoint and an export for the store to end. */
        private static void cycle(NativePool.Source source, Path target, int cycles)
                throws IOException {
            for (int cycle = 0; cycle < cycles; cycle++) {
                try (NativePool pool = new NativePool(NativePool.MEMORY_BYTES_MIN)) {
                    pool.importStore(target, Entries.GROUPS, List.of(source));
                    try (NativeStore store = Entries.open(pool, target)) {
                        read(new Entries(store));
                        store.restore(store.checkpoints().get(0).id());
                        store.view();
                        store.beginCheckpoint(2);
                        store.export(1);
                    }
                }
                for (File file : target.toFile().listFiles()) {
                    Files.delete(file.toPath());
                }
                if (cycle % 20 == 19) {
                    System.gc(); // Buffers are freed by the collector.
                }
            }
        }

        private static void read(Entries entries) {
            entries.put("hot", "value");
            for (int read = 0; read < READS_PER_CYCLE; read++) {
                Objects.requireNonNull(entries.get(read == 0 ? "cold" : "hot"));
            }
            entries.scan(new Scan(NativeRange.ALL));
        }

        private static long anonymousKibibytes() throws IOException {
            String status = Files.readString(Path.of("/proc/self/status"));
            return Long.parseLong(status.replaceFirst("(?s).*RssAnon:\\s*(\\d+).*", "$1"));
        }

        private static long descriptorsAndThreads() {
            return new File("/proc/self/fd").list().length
                    + new File("/proc/self/task").list().length;
        }
    }
}
