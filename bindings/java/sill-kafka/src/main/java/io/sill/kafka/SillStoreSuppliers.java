package io.sill.kafka;

import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.state.DslKeyValueParams;
import org.apache.kafka.streams.state.DslSessionParams;
import org.apache.kafka.streams.state.DslStoreSuppliers;
import org.apache.kafka.streams.state.DslWindowParams;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.SessionBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;

import java.util.Map;

/** Makes Sill the store of the DSL's operators: the value for {@code dsl.store.suppliers.class}. */
public final class SillStoreSuppliers implements DslStoreSuppliers {
    public SillStoreSuppliers() {}

    /** Only checks the settings, so that a wrong one shows before the application starts. */
    @Override
    public void configure(Map<String, ?> config) {
        Settings.of(config);
    }

    @Override
    public KeyValueBytesStoreSupplier keyValueStore(DslKeyValueParams params) {
        return Suppliers.keyValue(Layout.keyValue(params.name(), params.dslStoreFormat()));
    }

    @Override
    public WindowBytesStoreSupplier windowStore(DslWindowParams params) {
        boolean emitsOnClose = emitsOnClose(params.emitStrategy());
        DslStoreFormat format = params.dslStoreFormat();
        // A closed window is emitted with the timestamp that is stored with it.
        boolean needsTimestamps =
                format == null || (emitsOnClose && format == DslStoreFormat.PLAIN);
        return Suppliers.window(
                Layout.window(
                        params.name(),
                        needsTimestamps ? DslStoreFormat.TIMESTAMPED : format,
                        params.retentionPeriod(),
                        params.windowSize(),
                        params.retainDuplicates(),
                        emitsOnClose));
    }

    @Override
    public SessionBytesStoreSupplier sessionStore(DslSessionParams params) {
        boolean hasHeaders = params.storeFormat() == DslStoreFormat.HEADERS;
        return Suppliers.session(
                Layout.session(
                        params.name(),
                        hasHeaders ? DslStoreFormat.HEADERS : DslStoreFormat.PLAIN,
                        params.retentionPeriod(),
                        emitsOnClose(params.emitStrategy())));
    }

    private static boolean emitsOnClose(EmitStrategy strategy) {
        return strategy != null && strategy.type() == EmitStrategy.StrategyType.ON_WINDOW_CLOSE;
    }
}
