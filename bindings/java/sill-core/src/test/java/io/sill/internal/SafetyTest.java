package io.sill.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sill.Address;
import io.sill.Checkpoint;
import io.sill.Pool;
import io.sill.Range;
import io.sill.SillException;
import io.sill.Store;
import io.sill.Table;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;

/** Misuse gives exceptions. A failure here is most likely a crash of the JVM. */
class SafetyTest {
    @TempDir Path directory;

    /** One of every handle, and every call that can be made on them. */
    private static final class Handles {
        final List<Runnable> uses = new ArrayList<>();
        final List<Runnable> closes = new ArrayList<>();

        Handles(Path directory) {
            NativePool pool = new NativePool(NativePool.MEMORY_BYTES_MIN);
            NativeStore store = Entries.open(pool, directory);
            Entries entries = new Entries(store);
            NativeTable table = entries.batch.table();
            entries.put("key", "value");
            entries.batch.flush();
            store.beginCheckpoint(1).finish();
            Export export = store.export(1);
            NativeCheckpoint checkpoint = store.beginCheckpoint(2);
            View view = store.view();
            NativeTable frozen = view.table(table);
            AtomicLong ids = new AtomicLong(2);
            Collections.addAll(
                    closes,
                    pool::close,
                    store::close,
                    export::close,
                    checkpoint::close,
                    view::close);
            Collections.addAll(
                    uses,
                    pool::stats,
                    () -> Entries.open(pool, directory.resolve("other")).close(),
                    store::stats,
                    store::settle,
                    store::spill,
                    store::view,
                    store::currentId,
                    () -> store.commit(ids.get()),
                    () -> store.export(1),
                    () -> store.beginCheckpoint(ids.incrementAndGet()).finish(),
                    () -> store.table("other", NativeTable.Kind.LISTS, 1),
                    checkpoint::finish,
                    checkpoint::export,
                    () -> store.dropCheckpoint(0),
                    export::manifest,
                    export::files,
                    () -> view.table(table),
                    table::metadata,
                    frozen::metadata,
                    () -> table.setMetadata(new byte[9]),
                    () -> fill(new Entries(table)),
                    () -> new Entries(table).scan(new Scan(NativeRange.ALL)),
                    () -> new Entries(frozen).get("key"));
            addKeptApi(directory.resolve("kept"));
        }

        private void addKeptApi(Path directory) {
            Pool pool = Pool.open(NativePool.MEMORY_BYTES_MIN);
            Store store = pool.openStore(directory);
            Table.Options options = Table.Options.DEFAULT.withTimeMajor(true).withBucketSpan(1);
            Table table = store.openTable("values", options);
            Address address = Address.of(new byte[1]);
            table.put(address, new byte[1]);
            store.checkpoint(1, new byte[1]);
            Checkpoint checkpoint = store.beginCheckpoint(2, new byte[1]);
            Table lists = store.openTable("lists", options.withRule(Table.Rule.APPEND));
            AtomicLong ids = new AtomicLong(2);
            Collections.addAll(closes, pool::close, store::close, checkpoint::close);
            Collections.addAll(
                    uses,
                    pool::stats,
                    () -> pool.openStore(directory.resolve("other")).close(),
                    store::stats,
                    store::checkpoints,
                    store::currentCheckpoint,
                    store::restore,
                    () -> store.restore(1),
                    () -> store.commit(ids.get()),
                    () -> store.checkpoint(ids.incrementAndGet(), new byte[1]),
                    () -> store.openTable("lists"),
                    checkpoint::finish,
                    () -> table.put(address, new byte[300_000]),
                    () -> table.get(address),
                    () -> table.delete(address),
                    () -> table.deleteRange(Range.ALL),
                    () -> table.purge(1),
                    () -> table.earliest(0, 1),
                    () -> table.scan(Range.ALL).iterator().hasNext(),
                    () -> lists.append(address, new byte[1]),
                    () -> lists.readList(address).iterator().hasNext());
        }

        private static void fill(Entries entries) {
            IntStream.range(0, 300).forEach(key -> entries.put("key" + key, "v".repeat(1000)));
        }

        /** Returns how many were refused. */
        int callAtRandom(Random random, int count) {
            int refused = 0;
            for (int i = 0; i < count; i++) {
                List<Runnable> calls = random.nextInt(10) == 0 ? closes : uses;
                try {
                    calls.get(random.nextInt(calls.size())).run();
                } catch (IllegalStateException | SillException e) {
                    refused++;
                }
            }
            return refused;
        }

        void closeAll() {
            closes.forEach(Runnable::run);
        }
    }

    @Test
    void whatIsClosedSaysSoAndClosesAgain() {
        Handles handles = new Handles(directory);
        handles.closeAll();
        handles.closeAll();
        for (Runnable use : handles.uses) {
            assertThatThrownBy(use::run)
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageEndingWith("is closed");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4})
    void anyOrderOfCallsFromAnyThreadLeavesAStoreThatOpens(int threads) throws Exception {
        AtomicInteger refused = new AtomicInteger();
        for (int round = 0; round < 100; round++) {
            Path store = directory.resolve("store" + round);
            Handles handles = new Handles(store);
            AtomicLong seeds = new AtomicLong(1000L * round);
            together(
                    threads,
                    () ->
                            refused.addAndGet(
                                    handles.callAtRandom(new Random(seeds.incrementAndGet()), 70)));
            together(threads, handles::closeAll);
            try (NativePool pool = new NativePool(NativePool.MEMORY_BYTES_MIN);
                    NativeStore reopened = Entries.open(pool, store)) {
                assertThat(new Entries(reopened).get("key")).isEqualTo("value");
            }
        }
        assertThat(refused).hasPositiveValue();
    }

    @Test
    void threadsThatShareABatchHarmNoOtherTable() throws Exception {
        try (NativePool pool = new NativePool(NativePool.MEMORY_BYTES_MIN);
                NativeStore store = Entries.open(pool, directory)) {
            Entries bystander = new Entries(store);
            bystander.put("key", "value");
            bystander.batch.flush();
            NativeTable table = store.table("shared", NativeTable.Kind.VALUES, 0);
            AtomicReference<Entries> shared = new AtomicReference<>(new Entries(table));
            together(
                    4,
                    () -> {
                        for (int i = 0; i < 20_000; i++) {
                            try {
                                shared.get().put("key" + i % 1000, "v".repeat(i % 700));
                                shared.get().get("key" + i % 999);
                            } catch (RuntimeException garbled) {
                                shared.set(new Entries(table));
                            }
                        }
                    });
            assertThat(bystander.get("key")).isEqualTo("value");
        }
    }

    private static void together(int threads, Runnable work) throws Exception {
        CyclicBarrier start = new CyclicBarrier(threads);
        Callable<Void> task =
                () -> {
                    start.await();
                    work.run();
                    return null;
                };
        ExecutorService executor = Executors.newFixedThreadPool(threads);
        try {
            for (Future<Void> result : executor.invokeAll(Collections.nCopies(threads, task))) {
                result.get();
            }
        } finally {
            executor.shutdown();
        }
    }
}
