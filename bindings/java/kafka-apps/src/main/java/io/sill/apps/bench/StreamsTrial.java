package io.sill.apps.bench;

import io.sill.apps.harness.Failure;
import io.sill.apps.harness.SillMetrics;
import io.sill.apps.harness.Wait;
import io.sill.apps.query.Query;
import io.sill.apps.query.Values;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorContext;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;

import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicInteger;

/** Runs a query in Kafka Streams, from a topic that already holds its input. */
final class StreamsTrial {
    /** Kafka looks for a join's unmatched events only this often. */
    private static final long EMIT_INTERVAL_MS = 1_000;

    private final Setup setup;
    private final Digest digest;
    private final Meter meter;
    private final AtomicInteger openTasks = new AtomicInteger();
    private volatile boolean closing;

    private StreamsTrial(Setup setup) throws Exception {
        this.setup = setup;
        digest = new Digest(setup.load());
        meter = new Meter(setup.load());
    }

    static Figures run(Setup setup, Properties config) throws Exception {
        return new StreamsTrial(setup).run(config);
    }

    private Figures run(Properties config) throws Exception {
        StreamsBuilder builder = new StreamsBuilder();
        KStream<Bytes, byte[]> events =
                builder.stream(setup.topic(), Consumed.with(Query.KEYS, Query.VALUES))
                        .processValues(Entrance::new);
        Query query = setup.load().query();
        query.apply(events, Load.SHAPE).foreach((key, result) -> digest.add(result));

        SillMetrics sill;
        try (KafkaStreams streams = new KafkaStreams(builder.build(), config)) {
            streams.start();
            Wait.until("the last event", () -> running(streams) && meter.reading() != null);
            sill = SillMetrics.of(streams.metrics());
            if (query == Query.JOIN) {
                Thread.sleep(EMIT_INTERVAL_MS);
                closing = true;
                Wait.until("the join is closed", () -> running(streams) && openTasks.get() == 0);
            }
        }
        return new Figures(meter.reading(), sill, digest.value());
    }

    private static boolean running(KafkaStreams streams) {
        Failure.unless(streams.state() != KafkaStreams.State.ERROR, "Kafka Streams has failed");
        return true;
    }

    /** Counts events, and afterwards sends one that makes a join give up its unmatched ones. */
    private final class Entrance extends ContextualFixedKeyProcessor<Bytes, byte[], byte[]> {
        private FixedKeyRecord<Bytes, byte[]> last;

        @Override
        public void init(FixedKeyProcessorContext<Bytes, byte[]> context) {
            super.init(context);
            context.schedule(Duration.ofMillis(200), PunctuationType.WALL_CLOCK_TIME, this::tick);
        }

        @Override
        public void process(FixedKeyRecord<Bytes, byte[]> event) {
            if (last == null) {
                openTasks.incrementAndGet();
            }
            last = event;
            context().forward(event);
            meter.count();
        }

        private void tick(long nowMs) {
            if (closing && last != null) {
                byte[] value = Values.ofEvent(-1, Load.AFTER_MS, last.value().length);
                context().forward(last.withValue(value).withTimestamp(Load.AFTER_MS));
                last = null;
                openTasks.decrementAndGet();
            }
        }
    }
}
