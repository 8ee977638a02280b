package io.sill.apps.harness;

import java.time.Duration;
import java.util.concurrent.Callable;

/** Polls for what other threads and processes bring about. */
public final class Wait {
    public static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final long PAUSE_MS = 50;

    private Wait() {}

    public static void until(String what, Callable<Boolean> condition) throws Exception {
        for (long waitedMs = 0; !condition.call(); waitedMs += PAUSE_MS) {
            Failure.unless(waitedMs < PATIENCE.toMillis(), "gave up waiting until " + what);
            Thread.sleep(PAUSE_MS);
        }
    }
}
