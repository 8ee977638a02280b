package io.sill.kafka;

import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.SessionBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;

import java.time.Duration;

/**
 * Suppliers of single stores, for the Processor API and for {@code Materialized.as}. Each stands in
 * for the method of Kafka's {@code Stores} that has the same name after "persistent".
 */
public final class SillStores {
    private SillStores() {}

    public static KeyValueBytesStoreSupplier keyValueStore(String name) {
        return Suppliers.keyValue(Layout.keyValue(name, DslStoreFormat.PLAIN));
    }

    public static KeyValueBytesStoreSupplier timestampedKeyValueStore(String name) {
        return Suppliers.keyValue(Layout.keyValue(name, DslStoreFormat.TIMESTAMPED));
    }

    public static KeyValueBytesStoreSupplier timestampedKeyValueStoreWithHeaders(String name) {
        return Suppliers.keyValue(Layout.keyValue(name, DslStoreFormat.HEADERS));
    }

    public static WindowBytesStoreSupplier windowStore(
            String name, Duration retention, Duration windowSize, boolean retainDuplicates) {
        return Suppliers.window(
                Layout.window(
                        name,
                        DslStoreFormat.PLAIN,
                        retention,
                        windowSize,
                        retainDuplicates,
                        false));
    }

    public static WindowBytesStoreSupplier timestampedWindowStore(
            String name, Duration retention, Duration windowSize, boolean retainDuplicates) {
        return Suppliers.window(
                Layout.window(
                        name,
                        DslStoreFormat.TIMESTAMPED,
                        retention,
                        windowSize,
                        retainDuplicates,
                        false));
    }

    public static WindowBytesStoreSupplier timestampedWindowStoreWithHeaders(
            String name, Duration retention, Duration windowSize, boolean retainDuplicates) {
        return Suppliers.window(
                Layout.window(
                        name,
                        DslStoreFormat.HEADERS,
                        retention,
                        windowSize,
                        retainDuplicates,
                        false));
    }

    public static SessionBytesStoreSupplier sessionStore(String name, Duration retention) {
        return Suppliers.session(Layout.session(name, DslStoreFormat.PLAIN, retention, false));
    }

    public static SessionBytesStoreSupplier sessionStoreWithHeaders(
            String name, Duration retention) {
        return Suppliers.session(Layout.session(name, DslStoreFormat.HEADERS, retention, false));
    }
}
