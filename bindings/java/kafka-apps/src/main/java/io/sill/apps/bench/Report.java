package io.sill.apps.bench;

import io.sill.apps.bench.Meter.Reading;
import io.sill.apps.bench.Setup.Level;
import io.sill.apps.harness.Backend;

import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** A Markdown table for each level. */
final class Report {
    private static final double MIB = 1 << 20;
    private static final String LINE = "| %-8s | %9s | %10s | %-13s | %19s | %5s | %11s | %13s |%n";

    private Report() {}

    static void print(List<Row> rows, Options options) {
        String backends =
                options.backends().stream()
                        .map(Backend::toString)
                        .collect(Collectors.joining(" / "));
        for (Level level : options.levels()) {
            System.out.printf(
                    "%n%s, as %s. Sill's budget is %d MiB, and the Java heap %d MiB.%n%n",
                    level == Level.STORES ? "The stores alone" : "End to end",
                    backends,
                    options.memoryMib(),
                    options.heapMib());
            table(rows.stream().filter(row -> row.setup().level() == level).toList(), options);
        }
    }

    private static void table(List<Row> rows, Options options) {
        boolean compared = options.backends().size() == Backend.values().length;
        String heading =
                LINE.formatted(
                        "Query",
                        "State MiB",
                        "Partitions",
                        "Guarantee",
                        "Thousand events a s",
                        "Ratio",
                        "RSS MiB",
                        "Anonymous MiB");
        System.out.print(heading + heading.replaceAll("[^|\\n]", "-"));
        for (Row row : rows) {
            System.out.printf(
                    LINE,
                    row.setup().load().query(),
                    Math.round(row.stateBytes() / MIB),
                    row.setup().partitions(),
                    row.setup().guarantee(),
                    cell(row, options, reading -> reading.eventsPerSecond() / 1e3),
                    compared ? "%.1fx".formatted(row.speedUp()) : "",
                    cell(row, options, reading -> reading.residentBytes() / MIB),
                    cell(row, options, reading -> reading.anonymousBytes() / MIB));
        }
        if (compared) {
            double logs = rows.stream().mapToDouble(row -> Math.log(row.speedUp())).sum();
            System.out.printf(
                    "%nThe geometric mean of the ratios is %.2fx.%n", Math.exp(logs / rows.size()));
        }
        if (options.backends().contains(Backend.SILL)) {
            long peak = rows.stream().mapToLong(Row::poolBytesPeak).max().orElseThrow();
            System.out.printf("Sill's pool held at most %.1f MiB.%n", peak / MIB);
        }
        if (!rows.stream().allMatch(row -> row.outgrows(options.memoryMib()))) {
            System.out.println("Some state is under 1.5 times Sill's budget, so it spills little.");
        }
    }

    private static String cell(Row row, Options options, ToDoubleFunction<Reading> figure) {
        return options.backends().stream()
                .map(backend -> "%.0f".formatted(row.median(backend, figure)))
                .collect(Collectors.joining(" / "));
    }
}
