package io.sill.apps.bench;

import io.sill.apps.harness.Backend;
import io.sill.apps.harness.Failure;

import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** Every run of one setup. */
record Row(Setup setup, long stateBytes, Map<Backend, List<Figures>> runs) {
    double median(Backend backend, ToDoubleFunction<Meter.Reading> figure) {
        double[] sorted =
                runs.get(backend).stream()
                        .map(Figures::reading)
                        .mapToDouble(figure)
                        .sorted()
                        .toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    double speedUp() {
        return median(Backend.SILL, Meter.Reading::eventsPerSecond)
                / median(Backend.ROCKSDB, Meter.Reading::eventsPerSecond);
    }

    long poolBytesPeak() {
        return runs.values().stream()
                .flatMap(List::stream)
                .mapToLong(figures -> figures.sill().poolBytesPeak())
                .max()
                .orElseThrow();
    }

    boolean outgrows(int memoryMib) {
        return stateBytes > 1.5 * ((long) memoryMib << 20);
    }

    void check(int memoryMib) {
        List<Long> digests =
                runs.values().stream()
                        .flatMap(List::stream)
                        .map(Figures::digest)
                        .distinct()
                        .toList();
        Failure.unless(
                digests.size() == 1 && digests.get(0) != 0,
                setup + ": the results differ or are empty");
        for (Figures figures : runs.getOrDefault(Backend.SILL, List.of())) {
            Failure.unless(
                    figures.sill().spilledBytes() > 0 || !outgrows(memoryMib),
                    setup + ": the state is well over the budget, and Sill reports no spill");
        }
    }
}
