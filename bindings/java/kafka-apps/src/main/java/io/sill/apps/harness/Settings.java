package io.sill.apps.harness;

import java.util.Map;

/** Names of settings that Kafka's public API has no constants for. */
public final class Settings {
    public static final String MEMORY_BYTES = "sill.memory.bytes";
    public static final String CHECKPOINT_INTERVAL_MS = "sill.checkpoint.interval.ms";

    /** Kafka looks for closed windows once a second. With these, output does not hang on clocks. */
    public static final Map<String, String> EMIT_AT_ONCE =
            Map.of(
                    "__emit.interval.ms.kstreams.windowed.aggregation__", "0",
                    "__emit.interval.ms.kstreams.outer.join.spurious.results.fix__", "0");

    private Settings() {}
}
