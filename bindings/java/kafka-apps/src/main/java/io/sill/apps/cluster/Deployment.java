package io.sill.apps.cluster;

import io.sill.apps.harness.Backend;
import io.sill.apps.harness.Broker;
import io.sill.apps.harness.Failure;
import io.sill.apps.harness.Settings;
import io.sill.apps.harness.Wait;

import org.apache.kafka.streams.StreamsConfig;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/** One application with its topics and instances, and the steps that scenarios are made of. */
final class Deployment {
    private static final int STEP_EVENTS = 2_000;
    private static final int CHECKPOINT_INTERVAL_MS = 500;
    private static final Map<String, String> CONFIG =
            Map.of(
                    Settings.MEMORY_BYTES,
                    Integer.toString(2 << 20),
                    Settings.CHECKPOINT_INTERVAL_MS,
                    Integer.toString(CHECKPOINT_INTERVAL_MS),
                    StreamsConfig.COMMIT_INTERVAL_MS_CONFIG,
                    "100",
                    // On any store, Kafka can miss a sliding window that it evicts while it scans.
                    StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG,
                    Integer.toString(256 << 20),
                    // Tasks move at once, however much their new owner has to restore.
                    StreamsConfig.ACCEPTABLE_RECOVERY_LAG_CONFIG,
                    Long.toString(Long.MAX_VALUE),
                    "session.timeout.ms",
                    "5000",
                    "heartbeat.interval.ms",
                    "500");

    private final Broker broker;
    private final Path folder;
    private final String id;
    private final Map<String, String> settings;
    private final Topics topics;
    private final List<Instance> running = new ArrayList<>();

    Deployment(Broker broker, Path parent, Scenario scenario, long seed) throws Exception {
        this.broker = broker;
        id = scenario.toString();
        settings = new HashMap<>(scenario.settings);
        folder = Files.createDirectory(parent.resolve(id));
        topics = new Topics(broker, id, seed);
    }

    void set(String key, String value) {
        settings.put(key, value);
    }

    /** Starts an instance on the state directory {@code name}, and waits for its share of tasks. */
    Instance start(String name, Backend backend) throws Exception {
        Properties config = backend.config(id, folder.resolve(name));
        config.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, broker.address());
        // A static member that comes back need not wait for its old session to time out.
        config.put("group.instance.id", name);
        config.putAll(CONFIG);
        config.putAll(Settings.EMIT_AT_ONCE);
        config.putAll(settings);
        Instance instance = new Instance(folder.resolve(name + ".log"), config);
        running.add(instance);
        Status status = instance.awaitTasks(Topics.PARTITIONS / running.size());
        Failure.unless(
                (status.sill().stores() > 0) == (backend == Backend.SILL),
                name + " should be on " + backend + ", but has " + status.sill());
        say("%s started on %s%s", name, backend, describeRestore(status));
        return instance;
    }

    Status awaitAllTasks(Instance instance) throws Exception {
        Status status = instance.awaitTasks(Topics.PARTITIONS);
        say("one instance has all tasks%s", describeRestore(status));
        return status;
    }

    void send(int steps) throws Exception {
        topics.send(steps * STEP_EVENTS);
    }

    /** Sends more events, and waits until their results are committed. */
    void process(int steps) throws Exception {
        send(steps);
        awaitCommit();
    }

    /** Waits until what is committed must be on the stores' own disk. */
    void outlastCheckpointInterval() throws InterruptedException {
        Thread.sleep(2 * CHECKPOINT_INTERVAL_MS);
    }

    /** Sends more events, and kills the instance when it is partly through them. */
    void killAtWork(Instance instance) throws Exception {
        long enough = instance.status().events() + STEP_EVENTS / 2;
        send(2);
        instance.await("an instance is at work", status -> status.events() >= enough);
        instance.kill();
        running.remove(instance);
        long uncommitted = topics.uncommittedEvents();
        Failure.unless(uncommitted > 0, "the kill came after the last commit, so it shows nothing");
        say("kill -9, with %,d events not committed", uncommitted);
    }

    void stop(Instance instance) throws Exception {
        instance.stop();
        running.remove(instance);
        say("clean stop");
    }

    /** Lets the instances that are left finish, and holds all output to the model. */
    void finish() throws Exception {
        topics.closeWindows();
        awaitCommit();
        for (Instance instance : running) {
            instance.stop();
        }
        say("%s", topics.requireModelResults());
    }

    private void awaitCommit() throws Exception {
        Wait.until(
                "all events are committed",
                () -> {
                    running.forEach(Instance::status);
                    return topics.uncommittedEvents() == 0;
                });
    }

    private static String describeRestore(Status status) {
        if (status.changelogOffsets() == 0) {
            return "";
        }
        return ": replayed %,d records, %.0f%% of %,d changelog offsets; %d of %d stores from 0"
                .formatted(
                        status.replayedRecords(),
                        100.0 * status.replayedOffsets() / status.changelogOffsets(),
                        status.changelogOffsets(),
                        status.restoresFromZero(),
                        status.restores().size());
    }

    private static void say(String format, Object... arguments) {
        System.out.println("  " + format.formatted(arguments));
    }
}
