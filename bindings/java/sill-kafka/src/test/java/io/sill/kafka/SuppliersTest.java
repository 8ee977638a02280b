package io.sill.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers;
import org.apache.kafka.streams.state.DslKeyValueParams;
import org.apache.kafka.streams.state.DslSessionParams;
import org.apache.kafka.streams.state.DslStoreSuppliers;
import org.apache.kafka.streams.state.DslWindowParams;
import org.apache.kafka.streams.state.HeadersBytesStore;
import org.apache.kafka.streams.state.HeadersBytesStoreSupplier;
import org.apache.kafka.streams.state.SessionBytesStoreSupplier;
import org.apache.kafka.streams.state.StoreSupplier;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.TimestampedBytesStore;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;
import org.apache.kafka.streams.state.internals.WithRetentionPeriod;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Kafka wraps a store, and converts its changelog, by what the supplier and the store say. */
class SuppliersTest {
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Duration DAY = Duration.ofDays(1);

    @ParameterizedTest
    @EnumSource(DslStoreFormat.class)
    void theDslsStoresSayWhatRocksDbsDo(DslStoreFormat format) {
        DslStoreSuppliers sill = new SillStoreSuppliers();
        DslStoreSuppliers rocksDb = BuiltInDslStoreSuppliers.ROCKS_DB;
        DslKeyValueParams keyValues = new DslKeyValueParams("name", format);
        expectAlike(sill.keyValueStore(keyValues), rocksDb.keyValueStore(keyValues));
        for (EmitStrategy emit :
                List.of(EmitStrategy.onWindowUpdate(), EmitStrategy.onWindowClose())) {
            DslWindowParams windows =
                    new DslWindowParams("name", DAY, HOUR, false, emit, false, format);
            expectAlike(sill.windowStore(windows), rocksDb.windowStore(windows));
            DslSessionParams sessions = new DslSessionParams("name", DAY, emit, format);
            // Kafka 4.4's store that emits sessions on close lacks the marker for headers.
            DslSessionParams onUpdate =
                    new DslSessionParams("name", DAY, EmitStrategy.onWindowUpdate(), format);
            expectAlike(sill.sessionStore(sessions), rocksDb.sessionStore(onUpdate));
        }
    }

    @Test
    void singleStoresSayWhatRocksDbsDo() {
        expectAlike(SillStores.keyValueStore("a"), Stores.persistentKeyValueStore("a"));
        expectAlike(
                SillStores.timestampedKeyValueStore("a"),
                Stores.persistentTimestampedKeyValueStore("a"));
        expectAlike(
                SillStores.timestampedKeyValueStoreWithHeaders("a"),
                Stores.persistentTimestampedKeyValueStoreWithHeaders("a"));
        expectAlike(
                SillStores.windowStore("a", DAY, HOUR, true),
                Stores.persistentWindowStore("a", DAY, HOUR, true));
        expectAlike(
                SillStores.timestampedWindowStore("a", DAY, HOUR, false),
                Stores.persistentTimestampedWindowStore("a", DAY, HOUR, false));
        expectAlike(
                SillStores.timestampedWindowStoreWithHeaders("a", DAY, HOUR, false),
                Stores.persistentTimestampedWindowStoreWithHeaders("a", DAY, HOUR, false));
        expectAlike(SillStores.sessionStore("a", DAY), Stores.persistentSessionStore("a", DAY));
        expectAlike(
                SillStores.sessionStoreWithHeaders("a", DAY),
                Stores.persistentSessionStoreWithHeaders("a", DAY));
    }

    @Test
    void wrongDurationsAreNamed() {
        assertThatThrownBy(() -> SillStores.windowStore("a", HOUR, DAY, false))
                .hasMessageContaining("shorter than its windows");
        assertThatThrownBy(() -> SillStores.sessionStore("a", HOUR.negated()))
                .hasMessageContaining("retention of store a");
    }

    private static void expectAlike(StoreSupplier<?> sill, StoreSupplier<?> rocksDb) {
        assertThat(describe(sill)).isEqualTo(describe(rocksDb));
    }

    private static List<Object> describe(StoreSupplier<?> supplier) {
        StateStore store = supplier.get();
        List<Object> facts =
                new ArrayList<>(
                        List.of(
                                store.name(),
                                store.persistent(),
                                supplier instanceof HeadersBytesStoreSupplier,
                                store instanceof HeadersBytesStore,
                                store instanceof TimestampedBytesStore,
                                WithRetentionPeriod.resolveRetentionPeriod(store)));
        if (supplier instanceof WindowBytesStoreSupplier windows) {
            facts.addAll(
                    List.of(
                            windows.retentionPeriod(),
                            windows.segmentIntervalMs(),
                            windows.windowSize(),
                            windows.retainDuplicates()));
        } else if (supplier instanceof SessionBytesStoreSupplier sessions) {
            facts.addAll(List.of(sessions.retentionPeriod(), sessions.segmentIntervalMs()));
        }
        return facts;
    }
}
