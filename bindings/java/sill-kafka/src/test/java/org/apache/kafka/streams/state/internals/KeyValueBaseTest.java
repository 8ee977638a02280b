package org.apache.kafka.streams.state.internals;

import io.sill.kafka.Budget;
import io.sill.kafka.SillStores;

import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Kafka's own tests. They are open only to subclasses in Kafka's package. */
abstract class KeyValueBaseTest extends AbstractKeyValueStoreTest {
    abstract Budget budget();

    @Override
    @SuppressWarnings("unchecked")
    protected <K, V> KeyValueStore<K, V> createKeyValueStore(StateStoreContext context) {
        KeyValueBytesStoreSupplier supplier =
                budget().apply(
                                KeyValueBytesStoreSupplier.class,
                                SillStores.keyValueStore(budget().nextName()));
        KeyValueStore<K, V> built =
                Stores.keyValueStoreBuilder(
                                supplier,
                                (Serde<K>) context.keySerde(),
                                (Serde<V>) context.valueSerde())
                        .build();
        built.init(context, built);
        return built;
    }

    static class Normal extends KeyValueBaseTest {
        @RegisterExtension static final Budget BUDGET = Budget.normal();

        @Override
        Budget budget() {
            return BUDGET;
        }
    }

    static class Spilling extends KeyValueBaseTest {
        @RegisterExtension static final Budget BUDGET = Budget.spilling();

        @Override
        Budget budget() {
            return BUDGET;
        }
    }
}
