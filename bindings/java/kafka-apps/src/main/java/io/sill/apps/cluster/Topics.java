package io.sill.apps.cluster;

import io.sill.apps.harness.Broker;
import io.sill.apps.harness.Failure;
import io.sill.apps.query.Event;
import io.sill.apps.query.Query;
import io.sill.apps.query.Values;

import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.LongDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.utils.Bytes;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/** The two ends of one application: seeded events go in, and results are held to the model. */
final class Topics {
    static final int PARTITIONS = 2;
    private static final long START_MS = 1_700_000_000_000L;
    private static final int STEP_MS = 10;
    private static final int DISORDER_MS = 2_000;
    private static final int KEYS = 1_500;
    private static final int VALUE_BYTES = 400;
    private static final String CLOSING_KEY = "closing";

    private final Broker broker;
    private final String id;
    private final Random random;
    private final List<Event> events = new ArrayList<>();
    private long sent;

    Topics(Broker broker, String id, long seed) throws Exception {
        this.broker = broker;
        this.id = id;
        random = new Random(seed);
        broker.createTopic(Application.inputTopic(id), PARTITIONS);
        broker.createTopic(Application.outputTopic(id), 1);
    }

    /** Events come out of order, but never late: after a restart Kafka forgets what is late. */
    void send(int count) throws Exception {
        List<ProducerRecord<Bytes, byte[]>> records = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            long timeMs = nowMs() - (random.nextInt(4) == 0 ? random.nextInt(DISORDER_MS) : 0);
            Bytes key = key(Integer.toString(random.nextInt(KEYS)));
            Event event =
                    new Event(key, timeMs, Values.ofEvent(events.size(), timeMs, VALUE_BYTES));
            events.add(event);
            records.add(record(null, event));
        }
        produce(records);
    }

    /**
     * Moves time far on, so that the join gives up its unmatched events. It takes two steps, since
     * a join that has restarted looks for them only once it has stored another.
     */
    void closeWindows() throws Exception {
        List<ProducerRecord<Bytes, byte[]>> records = new ArrayList<>();
        for (int hours = 1; hours <= 2; hours++) {
            long timeMs = nowMs() + Duration.ofHours(hours).toMillis();
            Event event =
                    new Event(key(CLOSING_KEY), timeMs, Values.ofEvent(0, timeMs, VALUE_BYTES));
            for (int partition = 0; partition < PARTITIONS; partition++) {
                records.add(record(partition, event));
            }
        }
        produce(records);
    }

    long uncommittedEvents() throws ExecutionException, InterruptedException {
        Map<TopicPartition, OffsetAndMetadata> offsets =
                broker.admin().listConsumerGroupOffsets(id).partitionsToOffsetAndMetadata().get();
        return sent
                - offsets.values().stream()
                        .filter(Objects::nonNull)
                        .mapToLong(OffsetAndMetadata::offset)
                        .sum();
    }

    /** Returns a summary of what was compared. */
    String requireModelResults() {
        Map<String, Long> expected = Model.of(events, Application.SHAPE);
        Map<String, Long> found = committedResults();
        List<String> wrong =
                Stream.concat(expected.keySet().stream(), found.keySet().stream())
                        .filter(name -> !Objects.equals(expected.get(name), found.get(name)))
                        .distinct()
                        .toList();
        if (!wrong.isEmpty()) {
            String name = wrong.get(0);
            throw new Failure(
                    "%,d of %,d results differ from the model's; [%s] is %x and should be %x"
                            .formatted(
                                    wrong.size(),
                                    expected.size(),
                                    name,
                                    found.get(name),
                                    expected.get(name)));
        }
        return "%,d results of %,d events equal the model's".formatted(found.size(), events.size());
    }

    private Map<String, Long> committedResults() {
        TopicPartition output = new TopicPartition(Application.outputTopic(id), 0);
        Map<String, Object> config =
                Map.of("bootstrap.servers", broker.address(), "isolation.level", "read_committed");
        Map<String, Long> results = new HashMap<>();
        try (Consumer<String, Long> consumer =
                new KafkaConsumer<>(config, new StringDeserializer(), new LongDeserializer())) {
            consumer.assign(List.of(output));
            consumer.seek(output, 0);
            long end = consumer.endOffsets(List.of(output)).get(output);
            while (consumer.position(output) < end) {
                for (ConsumerRecord<String, Long> result : consumer.poll(Duration.ofMillis(100))) {
                    boolean repeated = results.put(result.key(), result.value()) != null;
                    if (repeated && result.key().startsWith(Query.JOIN.toString())) {
                        Failure.unless(
                                result.key().contains(CLOSING_KEY),
                                "[" + result.key() + "] was committed twice");
                    }
                }
            }
        }
        results.entrySet().removeIf(r -> r.getValue() == 0 || r.getKey().contains(CLOSING_KEY));
        return results;
    }

    private void produce(List<ProducerRecord<Bytes, byte[]>> records) throws Exception {
        try (Producer<Bytes, byte[]> producer = broker.producer()) {
            for (Future<?> receipt : records.stream().map(producer::send).toList()) {
                receipt.get();
            }
        }
        sent += records.size();
    }

    private ProducerRecord<Bytes, byte[]> record(Integer partition, Event event) {
        return new ProducerRecord<>(
                Application.inputTopic(id), partition, event.timeMs(), event.key(), event.value());
    }

    private long nowMs() {
        return START_MS + (long) events.size() * STEP_MS;
    }

    private static Bytes key(String text) {
        return Bytes.wrap(text.getBytes(StandardCharsets.UTF_8));
    }
}
