package io.sill.apps.bench;

import java.util.Locale;

/** One row of the report, which every backend runs. */
record Setup(Level level, Load load, int partitions, Guarantee guarantee) {
    enum Level {
        /** The stores, called as the DSL calls them, with nothing else in the way. */
        STORES,
        /** Kafka Streams, with its cache and changelogs, on a broker. */
        STREAMS;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    enum Guarantee {
        AT_LEAST_ONCE(30_000),
        EXACTLY_ONCE(100);

        /** Kafka's default. */
        final int commitIntervalMs;

        Guarantee(int commitIntervalMs) {
            this.commitIntervalMs = commitIntervalMs;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    String topic() {
        return load.query() + "-" + load.events() + "-" + partitions;
    }

    @Override
    public String toString() {
        return "%s: %s, %d partitions, %s".formatted(level, load.query(), partitions, guarantee);
    }
}
