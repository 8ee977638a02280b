package io.sill.apps.bench;

import io.sill.apps.bench.Setup.Guarantee;
import io.sill.apps.bench.Setup.Level;
import io.sill.apps.harness.Arguments;
import io.sill.apps.harness.Backend;
import io.sill.apps.query.Query;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The benchmark's command line. */
record Options(
        List<Query> queries,
        List<Level> levels,
        List<Integer> partitions,
        List<Guarantee> guarantees,
        List<Backend> backends,
        int runs,
        double scale,
        int memoryMib,
        Map<String, String> settings,
        String json) {
    private static final double SCALE_MAX = 100;
    private static final String USAGE =
            """
            Usage: ./dev kafka bench [OPTIONS]

            Times Kafka Streams topologies, and their stores alone, on Sill and on RocksDB.

              --only NAME...        some of: tumbling hopping sliding session join
              --level NAME...       stores, for the stores alone; streams, for all of Kafka
              --partitions N...     default: 1 64
              --guarantee NAME...   at-least-once, exactly-once
              --backend NAME...     sill, rocksdb
              --runs N              of each, for a median (default 1)
              --scale X             multiplies events and state, up to 100 (default 1)
              --memory MIB          Sill's budget (default 16)
              --set KEY=VALUE...    for Kafka Streams
              --json FILE           also write the figures of every run there
            """;

    static Options parse(String[] words) {
        Arguments arguments = new Arguments(USAGE, words);
        Map<String, String> settings = new LinkedHashMap<>();
        for (String setting : arguments.list("--set", word -> word, List.of())) {
            String[] halves = setting.split("=", 2);
            arguments.require(halves.length == 2, "--set takes KEY=VALUE");
            settings.put(halves[0], halves[1]);
        }
        Options options =
                new Options(
                        arguments.some("--only", Load.QUERIES),
                        arguments.some("--level", Level.values()),
                        arguments.list("--partitions", Arguments::positive, List.of(1, 64)),
                        arguments.some("--guarantee", Guarantee.values()),
                        arguments.some("--backend", Backend.values()),
                        arguments.one("--runs", Arguments::positive, 1),
                        arguments.one("--scale", Double::valueOf, 1.0),
                        arguments.one("--memory", Arguments::positive, 16),
                        settings,
                        arguments.one("--json", word -> word, null));
        arguments.require(
                0 < options.scale && options.scale <= SCALE_MAX, "--scale is out of range");
        arguments.require(
                options.json == null
                        || Files.isWritable(Path.of(options.json).toAbsolutePath().getParent()),
                "cannot write " + options.json);
        arguments.requireNoMore();
        return options;
    }

    int heapMib() {
        return 256 + (int) Math.ceil(64 * scale);
    }
}
