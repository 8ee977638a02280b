package io.sill.apps.harness;

import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers;

import java.nio.file.Path;
import java.util.Locale;
import java.util.Properties;

/** Whose stores an application runs on. It knows them only by a class's name, as a user's does. */
public enum Backend {
    SILL("io.sill.kafka.SillStoreSuppliers"),
    ROCKSDB(BuiltInDslStoreSuppliers.RocksDBDslStoreSuppliers.class.getName());

    private final String suppliersClass;

    Backend(String suppliersClass) {
        this.suppliersClass = suppliersClass;
    }

    public Properties config(String applicationId, Path stateDirectory) {
        Properties config = new Properties();
        config.put(StreamsConfig.APPLICATION_ID_CONFIG, applicationId);
        config.put(StreamsConfig.STATE_DIR_CONFIG, stateDirectory.toString());
        config.put(StreamsConfig.DSL_STORE_SUPPLIERS_CLASS_CONFIG, suppliersClass);
        // Events have fixed times, which the broker must not take for reason to delete them.
        config.put(
                StreamsConfig.WINDOW_STORE_CHANGE_LOG_ADDITIONAL_RETENTION_MS_CONFIG,
                Long.MAX_VALUE / 2);
        return config;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
