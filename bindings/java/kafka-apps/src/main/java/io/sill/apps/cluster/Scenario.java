package io.sill.apps.cluster;

import io.sill.apps.harness.Backend;
import io.sill.apps.harness.Failure;

import org.apache.kafka.streams.StreamsConfig;

import java.util.Locale;
import java.util.Map;

/** What happens to an application on its way. Whatever it is, the results must be the model's. */
enum Scenario {
    /** Killed twice. Kafka tells the stores of every commit, so they resume from their disk. */
    KILL(StreamsConfig.EXACTLY_ONCE_V2, true) {
        @Override
        void play(Deployment deployment, Backend backend) throws Exception {
            Instance instance = deployment.start("a", backend);
            for (int kills = 0; kills < 2; kills++) {
                deployment.process(3);
                deployment.outlastCheckpointInterval();
                deployment.killAtWork(instance);
                instance = deployment.start("a", backend);
                if (backend == Backend.SILL) {
                    requireResumed(instance.status());
                }
            }
        }
    },

    /** Killed with Kafka's default, under which stores hear of commits only when tasks move. */
    KILL_DEFAULT(StreamsConfig.EXACTLY_ONCE_V2, false) {
        @Override
        void play(Deployment deployment, Backend backend) throws Exception {
            Instance instance = deployment.start("a", backend);
            for (int kills = 0; kills < 2; kills++) {
                deployment.process(1);
                deployment.killAtWork(instance);
                instance = deployment.start("a", backend);
            }
        }
    },

    /** A second instance takes a task, and later leaves it to the first one's outdated disk. */
    SCALE(StreamsConfig.EXACTLY_ONCE_V2, true) {
        @Override
        void play(Deployment deployment, Backend backend) throws Exception {
            Instance first = deployment.start("a", backend);
            deployment.process(2);
            Instance second = deployment.start("b", backend);
            deployment.process(2);
            Failure.unless(second.status().events() > 0, "the second instance did no work");
            deployment.stop(second);
            deployment.awaitAllTasks(first);
            deployment.process(1);
        }
    },

    /** One state directory goes from RocksDB and back, after clean stops and then after kills. */
    SWITCH(StreamsConfig.EXACTLY_ONCE_V2, true) {
        @Override
        void play(Deployment deployment, Backend backend) throws Exception {
            Instance instance = switchCleanly(deployment, backend);
            for (Backend next : new Backend[] {backend, Backend.ROCKSDB}) {
                deployment.killAtWork(instance);
                instance = deployment.start("a", next);
                deployment.process(1);
            }
        }
    },

    /** At least once, where Kafka would never wipe a directory that it has doubts about. */
    SWITCH_DEFAULT(StreamsConfig.AT_LEAST_ONCE, false) {
        @Override
        void play(Deployment deployment, Backend backend) throws Exception {
            deployment.stop(switchCleanly(deployment, backend));
            deployment.start("a", backend);
            deployment.process(1);
        }
    };

    private final String guarantee;
    private final boolean transactionalStores;

    Scenario(String guarantee, boolean transactionalStores) {
        this.guarantee = guarantee;
        this.transactionalStores = transactionalStores;
    }

    abstract void play(Deployment deployment, Backend backend) throws Exception;

    Map<String, String> settings() {
        return Map.of(
                StreamsConfig.PROCESSING_GUARANTEE_CONFIG,
                guarantee,
                StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG,
                Boolean.toString(transactionalStores));
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    private static Instance switchCleanly(Deployment deployment, Backend backend) throws Exception {
        Instance instance = deployment.start("a", Backend.ROCKSDB);
        deployment.process(1);
        for (Backend next : new Backend[] {backend, Backend.ROCKSDB}) {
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
