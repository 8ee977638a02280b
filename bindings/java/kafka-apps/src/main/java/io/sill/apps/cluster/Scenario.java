package io.sill.apps.cluster;

import static org.apache.kafka.streams.StreamsConfig.AT_LEAST_ONCE;
import static org.apache.kafka.streams.StreamsConfig.EXACTLY_ONCE_V2;

import io.sill.apps.harness.Backend;
import io.sill.apps.harness.Failure;

import org.apache.kafka.streams.StreamsConfig;

import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * What happens to an application on its way. Whatever it is, the results must be the model's.
 *
 * <p>Under exactly-once, Kafka commits a running task's stores only if they are transactional,
 * which by default they are not. It also doubts a state directory by other rules in each mode.
 */
enum Scenario {
    KILL(EXACTLY_ONCE_V2, true, Scenario::killAndResume),
    KILL_DEFAULT(EXACTLY_ONCE_V2, false, Scenario::kill),
    SCALE(EXACTLY_ONCE_V2, true, Scenario::scale),
    STANDBY(EXACTLY_ONCE_V2, true, Scenario::failOver),
    SWITCH(EXACTLY_ONCE_V2, true, Scenario::switchAfterStopsAndKills),
    SWITCH_DEFAULT(EXACTLY_ONCE_V2, false, Scenario::switchAfterStopsAndKills),
    SWITCH_AT_LEAST_ONCE(AT_LEAST_ONCE, false, Scenario::switchAfterStops);

    interface Script {
        void play(Deployment deployment, Backend backend) throws Exception;
    }

    private static final int KILLS = 2;

    final Map<String, String> settings;
    final Script script;

    Scenario(String guarantee, boolean transactionalStores, Script script) {
        this.script = script;
        settings =
                Map.of(
                        StreamsConfig.PROCESSING_GUARANTEE_CONFIG,
                        guarantee,
                        StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG,
                        Boolean.toString(transactionalStores));
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    private static void killAndResume(Deployment deployment, Backend backend) throws Exception {
        Instance instance = deployment.start("a", backend);
        for (int kills = 0; kills < KILLS; kills++) {
            deployment.process(3);
            deployment.outlastCheckpointInterval();
            deployment.killAtWork(instance);
            instance = deployment.start("a", backend);
            if (backend == Backend.SILL) {
                requireResumed(instance.status());
            }
        }
    }

    private static void kill(Deployment deployment, Backend backend) throws Exception {
        Instance instance = deployment.start("a", backend);
        for (int kills = 0; kills < KILLS; kills++) {
            deployment.process(1);
            deployment.killAtWork(instance);
            instance = deployment.start("a", backend);
        }
    }

    /** A second instance takes a task, and later leaves it to the first one's outdated disk. */
    private static void scale(Deployment deployment, Backend backend) throws Exception {
        Instance first = deployment.start("a", backend);
        deployment.send(3);
        Instance second = deployment.start("b", backend);
        deployment.process(1);
        second.await("the second instance has worked", status -> status.events() > 0);
        deployment.send(1);
        deployment.stop(second);
        deployment.awaitAllTasks(first);
        deployment.process(1);
    }

    /** Each instance follows the other's task, and one is killed. */
    private static void failOver(Deployment deployment, Backend backend) throws Exception {
        deployment.set(StreamsConfig.NUM_STANDBY_REPLICAS_CONFIG, "1");
        Instance first = deployment.start("a", backend);
        Instance second = deployment.start("b", backend);
        deployment.process(3);
        deployment.killAtWork(first);
        requireResumed(deployment.awaitAllTasks(second));
        deployment.process(1);
    }

    private static void switchAfterStopsAndKills(Deployment deployment, Backend backend)
            throws Exception {
        Instance instance = switchAfterStops(deployment, backend);
        for (Backend next : List.of(backend, Backend.ROCKSDB)) {
            deployment.killAtWork(instance);
            instance = deployment.start("a", next);
            deployment.process(1);
        }
    }

    private static Instance switchAfterStops(Deployment deployment, Backend backend)
            throws Exception {
        Instance instance = deployment.start("a", Backend.ROCKSDB);
        deployment.process(1);
        for (Backend next : List.of(backend, Backend.ROCKSDB)) {
            deployment.stop(instance);
            instance = deployment.start("a", next);
            deployment.process(1);
        }
        return instance;
    }

    private static void requireResumed(Status status) {
        Failure.unless(
                status.changelogOffsets() > 0 && status.restoresFromZero() == 0,
                "some stores did not resume from their own disk: " + status.restores());
        Failure.unless(
                status.replayedOffsets() < status.changelogOffsets() / 2,
                "over half of the changelog was replayed: " + status.restores());
    }
}
