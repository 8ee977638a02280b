package io.sill.apps.bench;

import io.sill.apps.harness.SillMetrics;
import io.sill.apps.query.Event;
import io.sill.apps.query.Query;
import io.sill.apps.query.Result;

import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.state.DslStoreSuppliers;
import org.apache.kafka.streams.state.StoreBuilder;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/**
 * Calls the stores themselves, without Kafka's operators, metering, cache or changelog. Kafka's
 * test driver only opens them, and the whole run is the handling of one record.
 */
final class StoresTrial {
    /** About a second's worth in Kafka Streams. */
    private static final int EMIT_INTERVAL_EVENTS = 50_000;

    private static final int CLOCK_INTERVAL_EVENTS = 64;
    private static final String NODE = "trial";

    private final Setup setup;
    private final String applicationId;
    private final List<Partition> partitions = new ArrayList<>();
    private final List<StateStore> stores = new ArrayList<>();
    private long digest;

    private StoresTrial(Setup setup, StreamsConfig config) {
        this.setup = setup;
        applicationId = config.getString(StreamsConfig.APPLICATION_ID_CONFIG);
        DslStoreSuppliers suppliers =
                config.getConfiguredInstance(
                        StreamsConfig.DSL_STORE_SUPPLIERS_CLASS_CONFIG, DslStoreSuppliers.class);
        for (int number = 0; number < setup.partitions(); number++) {
            Partition partition = Partition.of(setup.load(), suppliers, "p" + number, this::add);
            partitions.add(partition);
            stores.addAll(partition.stores());
        }
    }

    static Figures run(Setup setup, Properties config) throws Exception {
        StoresTrial trial = new StoresTrial(setup, new StreamsConfig(config));
        Meter meter = new Meter(setup.load());
        Processor<Bytes, byte[], Void, Void> processor = signal -> trial.drive(meter);
        Topology topology =
                new Topology()
                        .addSource(
                                "signal",
                                Query.KEYS.deserializer(),
                                Query.VALUES.deserializer(),
                                NODE)
                        .addProcessor(NODE, () -> processor::process, "signal");
        trial.stores.forEach(store -> topology.addStateStore(new Bare(store), NODE));
        try (TopologyTestDriver driver = new TopologyTestDriver(topology, config)) {
            driver.createInputTopic(NODE, Query.KEYS.serializer(), Query.VALUES.serializer())
                    .pipeInput(new byte[0]);
            SillMetrics sill = SillMetrics.of(driver.metrics());
            return new Figures(meter.reading(), sill, trial.digest);
        }
    }

    private void drive(Meter meter) {
        long committedMs = System.currentTimeMillis();
        for (int index = 0; index < setup.load().events(); index++) {
            Event event = setup.load().event(index);
            partitions.get(Load.partition(event, partitions.size())).process(event);
            if (index % EMIT_INTERVAL_EVENTS == 0) {
                partitions.forEach(partition -> partition.emitClosed(event.timeMs()));
            }
            if (index % CLOCK_INTERVAL_EVENTS == 0
                    && System.currentTimeMillis() - committedMs
                            >= setup.guarantee().commitIntervalMs) {
                commit(index);
                committedMs = System.currentTimeMillis();
            }
            meter.count();
        }
    }

    private void commit(long offset) {
        for (StateStore store : stores) {
            String changelog = applicationId + "-" + store.name() + "-changelog";
            store.commit(Map.of(new TopicPartition(changelog, 0), offset));
        }
    }

    private void add(Result result) {
        digest += Digest.name(result) * result.digest();
    }

    /** Gives Kafka a store with no wrappers. It counts as logged, and nothing logs it. */
    private record Bare(StateStore build) implements StoreBuilder<StateStore> {
        @Override
        public String name() {
            return build.name();
        }

        @Override
        public boolean loggingEnabled() {
            return true;
        }

        @Override
        public Map<String, String> logConfig() {
            return Map.of();
        }

        @Override
        public StoreBuilder<StateStore> withCachingEnabled() {
            throw new UnsupportedOperationException();
        }

        @Override
        public StoreBuilder<StateStore> withCachingDisabled() {
            return this;
        }

        @Override
        public StoreBuilder<StateStore> withLoggingEnabled(Map<String, String> config) {
            return this;
        }

        @Override
        public StoreBuilder<StateStore> withLoggingDisabled() {
            throw new UnsupportedOperationException();
        }
    }
}
