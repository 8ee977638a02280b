package io.sill.apps.cluster;

import io.sill.apps.harness.Json;
import io.sill.apps.harness.SillMetrics;
import io.sill.apps.query.Query;
import io.sill.apps.query.Result;
import io.sill.apps.query.Shape;

import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.processor.StateRestoreListener;

import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Every query over one topic. Its argument is its configuration. It prints its {@link Status}, and
 * stops cleanly when its input is closed.
 */
public final class Application implements StateRestoreListener {
    static final Shape SHAPE =
            new Shape(
                    Duration.ofSeconds(10),
                    Duration.ofSeconds(5),
                    Duration.ofSeconds(60),
                    false,
                    true);

    private final AtomicLong events = new AtomicLong();
    private final Map<String, Status.Restore> restores = new ConcurrentHashMap<>();
    private final KafkaStreams streams;

    private Application(Properties config) {
        String id = config.getProperty(StreamsConfig.APPLICATION_ID_CONFIG);
        StreamsBuilder builder = new StreamsBuilder();
        KStream<Bytes, byte[]> input =
                builder.stream(inputTopic(id), Consumed.with(Query.KEYS, Query.VALUES))
                        .peek((key, event) -> events.incrementAndGet());
        for (Query query : Query.values()) {
            query.apply(input, SHAPE)
                    .map((key, result) -> encode(result))
                    .to(outputTopic(id), Produced.with(Serdes.String(), Serdes.Long()));
        }
        streams = new KafkaStreams(builder.build(), config);
        streams.setGlobalStateRestoreListener(this);
    }

    public static void main(String[] arguments) throws IOException {
        Application application = new Application(Json.read(arguments[0], Properties.class));
        application.streams.start();
        Thread reporter = new Thread(application::report);
        reporter.setDaemon(true);
        reporter.start();
        System.in.transferTo(OutputStream.nullOutputStream());
        application.streams.close();
    }

    static String inputTopic(String id) {
        return id + "-events";
    }

    static String outputTopic(String id) {
        return id + "-results";
    }

    private static KeyValue<String, Long> encode(Result result) {
        return KeyValue.pair(result.name(), result.digest());
    }

    private void report() {
        try {
            while (streams.state() != KafkaStreams.State.ERROR) {
                SillMetrics sill = SillMetrics.of(streams.metrics());
                System.out.println(Json.write(new Status(tasks(), events.get(), sill, restores)));
                Thread.sleep(100);
            }
        } catch (InterruptedException | RuntimeException e) {
            e.printStackTrace();
        }
        System.exit(1);
    }

    private int tasks() {
        if (streams.state() != KafkaStreams.State.RUNNING) {
            return 0;
        }
        return streams.metadataForLocalThreads().stream()
                .mapToInt(thread -> thread.activeTasks().size())
                .sum();
    }

    @Override
    public void onRestoreStart(TopicPartition changelog, String store, long from, long to) {
        if (to > 0) {
            restores.put(changelog.toString(), new Status.Restore(from, to, 0));
        }
    }

    @Override
    public void onBatchRestored(TopicPartition changelog, String store, long offset, long count) {}

    @Override
    public void onRestoreEnd(TopicPartition changelog, String store, long records) {
        restores.computeIfPresent(
                changelog.toString(),
                (name, begun) -> new Status.Restore(begun.from(), begun.to(), records));
    }
}
