package org.apache.kafka.streams.state.internals;

import io.sill.kafka.Budget;
import io.sill.kafka.SillStoreSuppliers;

import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.state.DslSessionParams;
import org.apache.kafka.streams.state.SessionBytesStoreSupplier;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import java.time.Duration;

/** The base takes its expectations from a store type, of which Sill has the two like RocksDB's. */
abstract class SessionBaseTest extends AbstractSessionBytesStoreTest {
    abstract Budget budget();

    @Override
    StoreType storeType() {
        return StoreType.RocksDBSessionStore;
    }

    @Override
    <K, V> SessionStore<K, V> buildSessionStore(long retentionMs, Serde<K> keys, Serde<V> values) {
        EmitStrategy emit =
                storeType() == StoreType.RocksDBSessionStore
                        ? EmitStrategy.onWindowUpdate()
                        : EmitStrategy.onWindowClose();
        SessionBytesStoreSupplier supplier =
                new SillStoreSuppliers()
                        .sessionStore(
                                new DslSessionParams(
                                        budget().nextName(),
                                        Duration.ofMillis(retentionMs),
                                        emit,
                                        DslStoreFormat.PLAIN));
        return Stores.sessionStoreBuilder(
                        budget().apply(SessionBytesStoreSupplier.class, supplier), keys, values)
                .build();
    }

    @Test
    @Override
    @Disabled(
            "It reads and restores a store that is closed. TimedModelTest restores one that is open")
    public void shouldRestore() {}

    static class Normal extends SessionBaseTest {
        @RegisterExtension static final Budget BUDGET = Budget.normal();

        @Override
        Budget budget() {
            return BUDGET;
        }
    }

    static class Spilling extends SessionBaseTest {
        @RegisterExtension static final Budget BUDGET = Budget.spilling();

        @Override
        Budget budget() {
            return BUDGET;
        }
    }

    static class NormalOnClose extends Normal {
        @Override
        StoreType storeType() {
            return StoreType.RocksDBTimeOrderedSessionStoreWithIndex;
        }
    }

    static class SpillingOnClose extends SessionBaseTest {
        @RegisterExtension static final Budget BUDGET = Budget.spilling();

        @Override
        Budget budget() {
            return BUDGET;
        }

        @Override
        StoreType storeType() {
            return StoreType.RocksDBTimeOrderedSessionStoreWithIndex;
        }
    }
}
