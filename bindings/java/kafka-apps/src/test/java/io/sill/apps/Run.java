package io.sill.apps;

import io.sill.apps.harness.Settings;
import io.sill.apps.harness.SillMetrics;
import io.sill.apps.query.Event;
import io.sill.apps.query.Query;
import io.sill.apps.query.Result;
import io.sill.apps.query.Shape;

import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TestInputTopic;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.processor.api.InternalFixedKeyRecordFactory;
import org.apache.kafka.streams.processor.api.Record;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Properties;

/** What a query did in Kafka's test driver. */
record Run(List<Output> outputs, int stores, SillMetrics sill) {
    record Output(Result result, long timeMs) {}

    private static final String TOPIC = "bursts";
    private static final int BURST_EVENTS = 250;
    private static final int CACHE_BYTES = 400_000;

    List<Output> outputsByWindow() {
        return outputs.stream()
                .sorted(Comparator.comparing(output -> output.result().name()))
                .toList();
    }

    static Run of(Query query, Shape shape, List<Event> events, Properties config) {
        List<Output> outputs = new ArrayList<>();
        StreamsBuilder builder = new StreamsBuilder();
        KStream<Bytes, byte[]> input =
                builder.stream(TOPIC, Consumed.with(Query.KEYS, Serdes.Integer()))
                        .processValues(() -> new Bursts(events));
        query.apply(input, shape)
                .process(() -> out -> outputs.add(new Output(out.value(), out.timestamp())));

        config.putAll(Settings.EMIT_AT_ONCE);
        config.put(
                StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, shape.caching() ? CACHE_BYTES : 0);
        try (TopologyTestDriver driver = new TopologyTestDriver(builder.build(), config)) {
            TestInputTopic<Bytes, Integer> bursts =
                    driver.createInputTopic(
                            TOPIC, Query.KEYS.serializer(), Serdes.Integer().serializer());
            for (int first = 0; first < events.size(); first += BURST_EVENTS) {
                bursts.pipeInput(null, first, 0);
            }
            int stores = driver.getAllStateStores().size();
            return new Run(outputs, stores, SillMetrics.of(driver.metrics()));
        }
    }

    /**
     * The driver commits after each record, which would leave the cache nothing to hold back. So
     * one record stands for many events. They get their keys behind the DSL's back, or it would
     * send them through a topic and commit after each again.
     */
    private static final class Bursts extends ContextualFixedKeyProcessor<Bytes, Integer, byte[]> {
        private final List<Event> events;

        Bursts(List<Event> events) {
            this.events = events;
        }

        @Override
        public void process(FixedKeyRecord<Bytes, Integer> first) {
            events.stream()
                    .skip(first.value())
                    .limit(BURST_EVENTS)
                    .map(event -> new Record<>(event.key(), event.value(), event.timeMs()))
                    .forEach(
                            event ->
                                    context().forward(InternalFixedKeyRecordFactory.create(event)));
        }
    }
}
