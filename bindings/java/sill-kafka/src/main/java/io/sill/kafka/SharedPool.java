package io.sill.kafka;

import io.sill.internal.NativePool;

import org.apache.kafka.streams.StreamsConfig;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ScheduledThreadPoolExecutor;

/**
 * The process's one memory budget, and its one thread for checkpoints. It ends with its last user.
 */
final class SharedPool {
    private static final Logger LOG = LoggerFactory.getLogger(SharedPool.class);

    private static SharedPool current;

    final NativePool pool;
    final NativePool.Options options;
    final ScheduledThreadPoolExecutor checkpointThread;
    private final Set<Settings> seen = new HashSet<>();
    private int users;

    private SharedPool(NativePool.Options options) {
        this.options = options;
        this.pool = new NativePool(options);
        this.checkpointThread = new ScheduledThreadPoolExecutor(1, SharedPool::newThread);
        checkpointThread.setRemoveOnCancelPolicy(true);
    }

    private static Thread newThread(Runnable work) {
        Thread thread = new Thread(work, "sill-checkpoints");
        thread.setDaemon(true);
        return thread;
    }

    static synchronized SharedPool join(Settings settings) {
        if (current == null) {
            current = new SharedPool(settings.pool());
        }
        current.users++;
        if (current.seen.add(settings)) {
            current.warnAbout(settings);
        }
        return current;
    }

    void leave() {
        synchronized (SharedPool.class) {
            if (--users == 0) {
                current = null;
                checkpointThread.shutdown();
                pool.close();
            }
        }
    }

    private void warnAbout(Settings settings) {
        if (!settings.pool().equals(options)) {
            LOG.warn(
                    "A process has one pool for Sill's stores. It has {}, so {} is not used",
                    options,
                    settings.pool());
        }
        if (settings.exactlyOnce() && !settings.transactional()) {
            LOG.warn(
                    "Set {}=true. Without it Kafka does not commit the stores of a running"
                            + " exactly-once task, so a crash replays all changes since the task started",
                    StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG);
        }
    }
}
