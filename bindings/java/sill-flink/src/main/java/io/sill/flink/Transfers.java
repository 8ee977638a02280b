package io.sill.flink;

import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.runtime.state.StreamStateHandle;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.function.FunctionWithException;
import org.apache.flink.util.function.ThrowingRunnable;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;

/** Copies files to and from checkpoint storage, a few at a time. */
record Transfers(int threads) {
    private static final int BUFFER_BYTES = 256 << 10;

    /** Returns, or throws the first failure, only once every task that began has ended. */
    void runAll(List<ThrowingRunnable<IOException>> tasks) throws IOException {
        Queue<ThrowingRunnable<IOException>> waiting = new ConcurrentLinkedQueue<>(tasks);
        AtomicReference<Throwable> failure = new AtomicReference<>();
        Runnable work =
                () -> {
                    try {
                        for (ThrowingRunnable<IOException> task;
                                (task = waiting.poll()) != null; ) {
                            task.run();
                        }
                    } catch (Throwable e) {
                        waiting.clear();
                        failure.compareAndSet(null, e);
                    }
                };
        List<Thread> helpers = new ArrayList<>();
        for (int i = 1; i < Math.min(threads, tasks.size()); i++) {
            Thread helper =
                    new Thread(work, Thread.currentThread().getName() + " Sill transfer " + i);
            helper.setDaemon(true);
            helper.start();
            helpers.add(helper);
        }
        work.run();
        helpers.forEach(Transfers::join);
        if (failure.get() != null) {
            ExceptionUtils.rethrowIOException(failure.get());
        }
    }

    /** Flink cancels a transfer by closing its streams, so the wait is short. */
    private static void join(Thread thread) {
        boolean interrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    static void copy(InputStream in, OutputStream out) throws IOException {
        IOUtils.copyBytes(in, out, BUFFER_BYTES, false);
    }

    /** Reads a handle through a stream that {@code cancellation} can close. */
    static <T> T read(
            StreamStateHandle handle,
            CloseableRegistry cancellation,
            FunctionWithException<InputStream, T, IOException> reader)
            throws IOException {
        try (InputStream in = handle.openInputStream()) {
            cancellation.registerCloseable(in);
            try {
                return reader.apply(in);
            } finally {
                cancellation.unregisterCloseable(in);
            }
        }
    }
}
