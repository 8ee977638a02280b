package org.apache.kafka.streams.state.internals;

import io.sill.kafka.Budget;
import io.sill.kafka.SillStores;

import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowStore;
import org.junit.jupiter.api.extension.RegisterExtension;

import java.time.Duration;

abstract class WindowBaseTest extends AbstractWindowBytesStoreTest {
    abstract Budget budget();

    @Override
    <K, V> WindowStore<K, V> buildWindowStore(
            long retentionMs, long windowMs, boolean duplicates, Serde<K> keys, Serde<V> values) {
        WindowBytesStoreSupplier supplier =
                SillStores.windowStore(
                        budget().nextName(),
                        Duration.ofMillis(retentionMs),
                        Duration.ofMillis(windowMs),
                        duplicates);
        return Stores.windowStoreBuilder(
                        budget().apply(WindowBytesStoreSupplier.class, supplier), keys, values)
                .build();
    }

    static class Normal extends WindowBaseTest {
        @RegisterExtension static final Budget BUDGET = Budget.normal();

        @Override
        Budget budget() {
            return BUDGET;
        }
    }

    static class Spilling extends WindowBaseTest {
        @RegisterExtension static final Budget BUDGET = Budget.spilling();

        @Override
        Budget budget() {
            return BUDGET;
        }
    }
}
