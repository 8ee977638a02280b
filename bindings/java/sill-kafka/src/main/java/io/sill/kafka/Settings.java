package io.sill.kafka;

import io.sill.internal.NativePool;

import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.streams.StreamsConfig;

import java.util.Map;
import java.util.regex.Pattern;

/** What a store takes from the application's configuration, checked. */
record Settings(
        NativePool.Options pool,
        long checkpointIntervalMs,
        boolean exactlyOnce,
        boolean transactional,
        boolean readsCommittedByDefault,
        boolean logsPositions) {
    private static final ConfigDef KEYS =
            new ConfigDef()
                    .defineInternal(
                            SillConfig.MEMORY_BYTES,
                            ConfigDef.Type.LONG,
                            256L << 20,
                            ConfigDef.Range.atLeast(NativePool.MEMORY_BYTES_MIN),
                            ConfigDef.Importance.HIGH,
                            "")
                    .defineInternal(
                            SillConfig.MAPPED_BYTES,
                            ConfigDef.Type.LONG,
                            0L,
                            ConfigDef.Range.atLeast(0),
                            ConfigDef.Importance.LOW,
                            "")
                    .defineInternal(
                            SillConfig.WORKERS,
                            ConfigDef.Type.INT,
                            1,
                            ConfigDef.Range.between(1, NativePool.WORKERS_MAX),
                            ConfigDef.Importance.LOW,
                            "")
                    .defineInternal(
                            SillConfig.CHECKPOINT_INTERVAL_MS,
                            ConfigDef.Type.LONG,
                            10_000L,
                            ConfigDef.Range.atLeast(0),
                            ConfigDef.Importance.MEDIUM,
                            "");

    private static final Pattern BEFORE_4_3 = Pattern.compile("[0-3]\\..*|4\\.[0-2]");

    static Settings of(Map<String, ?> config) {
        refuseUnknownKeys(config);
        refuseLegacyOffsets(config);
        Map<String, Object> values = KEYS.parse(config);
        return new Settings(
                new NativePool.Options(
                        (Long) values.get(SillConfig.MEMORY_BYTES),
                        (Long) values.get(SillConfig.MAPPED_BYTES),
                        (Integer) values.get(SillConfig.WORKERS)),
                (Long) values.get(SillConfig.CHECKPOINT_INTERVAL_MS),
                has(
                        config,
                        StreamsConfig.PROCESSING_GUARANTEE_CONFIG,
                        StreamsConfig.EXACTLY_ONCE_V2),
                has(config, StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG, "true"),
                has(
                        config,
                        StreamsConfig.DEFAULT_INTERACTIVE_QUERY_ISOLATION_LEVEL_CONFIG,
                        IsolationLevel.READ_COMMITTED.name()),
                has(
                        config,
                        StreamsConfig.InternalConfig.IQ_CONSISTENCY_OFFSET_VECTOR_ENABLED,
                        "true"));
    }

    private static boolean has(Map<String, ?> config, String key, String value) {
        return value.equalsIgnoreCase(String.valueOf(config.get(key)).trim());
    }

    private static void refuseUnknownKeys(Map<String, ?> config) {
        for (String key : config.keySet()) {
            if (key.startsWith("sill.") && !KEYS.names().contains(key)) {
                throw new ConfigException(key + " is not one of Sill's settings: " + KEYS.names());
            }
        }
    }

    private static void refuseLegacyOffsets(Map<String, ?> config) {
        Object version = config.get(StreamsConfig.UPGRADE_FROM_CONFIG);
        if (version != null && BEFORE_4_3.matcher(version.toString().trim()).matches()) {
            throw new ConfigException(
                    StreamsConfig.UPGRADE_FROM_CONFIG,
                    version,
                    "Kafka would copy Sill's offsets to a .checkpoint file, and an empty RocksDB"
                            + " store would trust them after a rollback. Finish the upgrade and"
                            + " remove this setting before you switch to Sill");
        }
    }
}
