package io.sill.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.sill.Address;
import io.sill.Pool;
import io.sill.Range;
import io.sill.Store;
import io.sill.Table;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Objects;
import java.util.stream.IntStream;

/** Each job runs in a JVM whose own memory is fixed from the start, so that growth is Sill's. */
class LeakTest {
    private static final int ROUNDS = 4;
    private static final Address HOT = Address.of(new byte[] {1});
    private static final Address COLD = Address.of(new byte[] {2});

    @TempDir Path directory;

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void tenMillionReadsAndAThousandRestoresLeaveNothing() throws Exception {
        // A leak shows in every round. A collector that falls behind shows in one.
        assertThat(kibibytesByRound(Restores.class).getMin()).isLessThan(256);
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void largeValuesDoNotWaitForTheCollector() throws Exception {
        assertThat(kibibytesByRound(LargeValues.class).getSum()).isLessThan(32 << 10);
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void importsAndWhatAStoreMustEndLeaveNothing() throws Exception {
        assertThat(kibibytesByRound(Imports.class).getMin()).isLessThan(256);
    }

    private LongSummaryStatistics kibibytesByRound(Class<?> job) throws Exception {
        String output =
                Processes.java(
                        job,
                        directory,
                        "-Xms64m",
                        "-Xmx64m",
                        "-XX:+AlwaysPreTouch",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1");
        System.out.println(
                job.getSimpleName() + " grew by KiB in each round, and by handles: " + output);
        long[] growth = Arrays.stream(output.split(" ")).mapToLong(Long::parseLong).toArray();
        assertThat(growth[ROUNDS]).as("descriptors and threads").isLessThan(10);
        return Arrays.stream(growth, 0, ROUNDS).summaryStatistics();
    }

    /** Prints how the process grew in each round, after a few cycles to warm up. */
    private static void measure(int cyclesPerRound, Runnable cycle) throws IOException {
        repeat(2 + cyclesPerRound / 10, cycle);
        long handles = descriptorsAndThreads();
        for (int count = 0; count < ROUNDS; count++) {
            long kibibytes = anonymousKibibytes();
            repeat(cyclesPerRound, cycle);
            System.out.print(anonymousKibibytes() - kibibytes + " ");
        }
        System.out.print(descriptorsAndThreads() - handles);
    }

    private static void repeat(int times, Runnable work) {
        IntStream.range(0, times).forEach(each -> work.run());
    }

    private static long anonymousKibibytes() throws IOException {
        String status = Files.readString(Path.of("/proc/self/status"));
        return Long.parseLong(status.replaceFirst("(?s).*RssAnon:\\s*(\\d+).*", "$1"));
    }

    private static long descriptorsAndThreads() {
        return new File("/proc/self/fd").list().length + new File("/proc/self/task").list().length;
    }

    /** Through the API that is kept, with no help from System.gc(). */
    static final class Restores {
        private static final int CYCLES = 1000;
        private static final int READS_PER_CYCLE = 10_000;

        private Restores() {}

        public static void main(String[] arguments) throws IOException {
            Path directory = Path.of(arguments[0]);
            try (Pool pool = Pool.open(1 << 20);
                    Store store = pool.openStore(directory)) {
                store.openTable("values").put(COLD, new byte[20_000]);
                store.checkpoint(1, new byte[5000]);
            }
            measure(CYCLES / ROUNDS, () -> cycle(directory));
        }

        /** It leaves an iterator and a checkpoint open. */
        private static void cycle(Path directory) {
            try (Pool pool = Pool.open(1 << 20);
                    Store store = pool.openStore(directory)) {
                Table table = store.openTable("values");
                table.put(HOT, new byte[8]);
                for (int read = 0; read < READS_PER_CYCLE; read++) {
                    Objects.requireNonNull(table.get(read % 1000 == 0 ? COLD : HOT));
                }
                store.restore(store.checkpoints().get(0).id());
                table.scan(Range.ALL).iterator().next();
                store.beginCheckpoint(2, new byte[5000]);
            }
        }
    }

    /** It makes too little garbage on the heap for any collection. */
    static final class LargeValues {
        private LargeValues() {}

        public static void main(String[] arguments) throws IOException {
            byte[] large = new byte[5 << 20];
            byte[] small = new byte[1];
            measure(
                    3,
                    () -> {
                        try (Pool pool = Pool.open(32 << 20);
                                Store store = pool.openStore(Path.of(arguments[0]))) {
                            Table table = store.openTable("values");
                            for (int write = 0; write <= 2000; write++) {
                                table.put(HOT, write % 2000 == 0 ? large : small);
                            }
                        }
                    });
        }
    }

    /** What only the adapters use. */
    static final class Imports {
        private Imports() {}

        public static void main(String[] arguments) throws IOException {
            Path directory = Path.of(arguments[0]);
            try (NativePool pool = new NativePool(NativePool.MEMORY_BYTES_MIN);
                    NativeStore store = Entries.open(pool, directory.resolve("source"))) {
                Entries entries = new Entries(store);
                entries.put("cold", "value".repeat(4000));
                entries.batch.flush();
                byte[] manifest = store.beginCheckpoint(1, new byte[5000]).export().manifest();
                NativePool.Source source =
                        new NativePool.Source(store.directory(), manifest, Entries.GROUPS);
                measure(
                        10,
                        () -> {
                            repeat(10, () -> cycle(source, directory.resolve("target")));
                            System.gc(); // These buffers are freed by the collector.
                        });
            }
        }

        /** It leaves a view and an export for the store to end. */
        private static void cycle(NativePool.Source source, Path target) {
            try (NativePool pool = new NativePool(NativePool.MEMORY_BYTES_MIN)) {
                pool.importStore(target, Entries.GROUPS, List.of(source));
                try (NativeStore store = Entries.open(pool, target)) {
                    Objects.requireNonNull(new Entries(store).get("cold"));
                    store.view();
                    store.export(1);
                }
            }
            for (File file : target.toFile().listFiles()) {
                file.delete();
            }
        }
    }
}
