package io.sill.apps.bench;

import io.sill.apps.bench.Setup.Guarantee;
import io.sill.apps.bench.Setup.Level;
import io.sill.apps.harness.Backend;
import io.sill.apps.harness.Broker;
import io.sill.apps.harness.Command;
import io.sill.apps.harness.Json;
import io.sill.apps.harness.Settings;
import io.sill.apps.query.Event;
import io.sill.apps.query.Query;

import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.StreamsConfig;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;

/** Runs each setup on each backend in turn, checks that their results agree, and reports. */
public final class Benchmark {
    private static final double WARM_UP_SCALE = 0.4;
    private static final int FETCH_BYTES = 4 << 20;

    private final Options options;
    private final Path folder;
    private final Map<Backend, Worker> workers = new EnumMap<>(Backend.class);
    private final List<Row> rows = new ArrayList<>();
    private Broker broker;
    private int trials;

    private Benchmark(Options options, Path folder) {
        this.options = options;
        this.folder = folder;
    }

    public static void main(String[] words) throws IOException {
        Options options = Options.parse(words);
        Command.run(folder -> new Benchmark(options, folder).run());
    }

    private void run() throws Exception {
        for (Level level : options.levels()) {
            try (Broker started = level == Level.STREAMS ? new Broker(folder, 0) : null) {
                broker = started;
                measure(level);
            }
        }
        Report.print(rows, options);
        if (options.json() != null) {
            String json = Json.write(Map.of("options", options, "rows", rows));
            Files.writeString(Path.of(options.json()), json + "\n");
        }
    }

    private void measure(Level level) throws Exception {
        for (Backend backend : options.backends()) {
            workers.put(backend, new Worker(folder.resolve(backend + ".log"), options.heapMib()));
        }
        for (Query query : options.queries()) {
            Load small = Load.of(query, Math.min(options.scale(), WARM_UP_SCALE));
            Setup warmUp = new Setup(level, small, 1, Guarantee.EXACTLY_ONCE);
            for (Backend backend : options.backends()) {
                trial(warmUp, backend);
            }
        }
        for (Query query : options.queries()) {
            Load load = Load.of(query, options.scale());
            long stateBytes = StateSize.of(load);
            for (int partitions : options.partitions()) {
                for (Guarantee guarantee : options.guarantees()) {
                    rows.add(compare(new Setup(level, load, partitions, guarantee), stateBytes));
                }
            }
        }
        workers.values().forEach(Worker::close);
    }

    private Row compare(Setup setup, long stateBytes) throws Exception {
        Row row = new Row(setup, stateBytes, new EnumMap<>(Backend.class));
        for (int run = 0; run < options.runs(); run++) {
            for (Backend backend : options.backends()) {
                Figures figures = trial(setup, backend);
                row.runs().computeIfAbsent(backend, b -> new ArrayList<>()).add(figures);
                System.err.printf(
                        "%s on %s: %,.0f events/s, digest %016x%n",
                        setup, backend, figures.reading().eventsPerSecond(), figures.digest());
            }
        }
        row.check(options.memoryMib());
        return row;
    }

    private Figures trial(Setup setup, Backend backend) throws Exception {
        String id = "trial-" + ++trials;
        Path state = folder.resolve(id);
        if (broker != null) {
            prepareTopics(setup);
        }
        Figures figures = workers.get(backend).run(setup, config(setup, backend, id, state));
        Utils.delete(state.toFile());
        return figures;
    }

    private Properties config(Setup setup, Backend backend, String id, Path state) {
        Properties config = backend.config(id, state);
        config.put(
                StreamsConfig.BOOTSTRAP_SERVERS_CONFIG,
                broker == null ? "127.0.0.1:1" : broker.address());
        config.put(Settings.MEMORY_BYTES, Long.toString((long) options.memoryMib() << 20));
        // Partitions take short turns, as they do when an application keeps up with its input.
        config.put(
                "max.partition.fetch.bytes",
                Integer.toString(Math.min(1 << 20, FETCH_BYTES / setup.partitions())));
        // With one input there is nothing to wait for, and Kafka is slow to find that out.
        config.put(StreamsConfig.MAX_TASK_IDLE_MS_CONFIG, "-1");
        if (setup.guarantee() == Guarantee.EXACTLY_ONCE) {
            config.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
            // Sill runs as its manual advises, and RocksDB is spared the work.
            config.put(
                    StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG,
                    Boolean.toString(backend == Backend.SILL));
        }
        config.putAll(options.settings());
        return config;
    }

    /** Leaves only the setup's input on the broker. */
    private void prepareTopics(Setup setup) throws Exception {
        Set<String> others = new HashSet<>(broker.admin().listTopics().names().get());
        boolean filled = others.remove(setup.topic());
        broker.admin().deleteTopics(others).all().get();
        if (filled) {
            return;
        }
        broker.createTopic(setup.topic(), setup.partitions());
        try (Producer<Bytes, byte[]> producer = broker.producer()) {
            for (int index = 0; index < setup.load().events(); index++) {
                Event event = setup.load().event(index);
                int partition = Load.partition(event, setup.partitions());
                producer.send(
                        new ProducerRecord<>(
                                setup.topic(),
                                partition,
                                event.timeMs(),
                                event.key(),
                                event.value()));
            }
        }
    }
}
