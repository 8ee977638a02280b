package io.sill.flink;

import io.sill.internal.Batch;
import io.sill.internal.NativeRange;
import io.sill.internal.NativeStore;
import io.sill.internal.Rows;
import io.sill.internal.Scan;
import io.sill.internal.View;

import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.MapSerializer;
import org.apache.flink.api.common.typeutils.base.MapSerializerSnapshot;
import org.apache.flink.runtime.state.RegisteredKeyValueStateBackendMetaInfo;
import org.apache.flink.runtime.state.ttl.TtlAwareSerializer;
import org.apache.flink.runtime.state.ttl.TtlAwareSerializer.TtlAwareListSerializer;
import org.apache.flink.runtime.state.ttl.TtlAwareSerializer.TtlAwareMapSerializer;
import org.apache.flink.runtime.state.ttl.TtlTimeProvider;
import org.apache.flink.runtime.state.ttl.TtlValue;
import org.apache.flink.util.StateMigrationException;

import java.io.IOException;

/** Rewrites every value of a state for its new serializer, which may add or remove a TTL. */
final class Migration {
    private final StateTable table;
    private final TtlTimeProvider clock;
    private final TtlAwareSerializer<Object, ?> from;
    private final TtlAwareSerializer<Object, ?> to;

    Migration(StateTable table, TtlTimeProvider clock) throws StateMigrationException {
        this.table = table;
        this.clock = clock;
        RegisteredKeyValueStateBackendMetaInfo<?, ?> meta = table.stateMeta();
        if (meta.getPreviousStateSerializerSnapshot() instanceof MapSerializerSnapshot<?, ?> old
                && table.isMap()) {
            checkMapKeys(old, (MapSerializer<?, ?>) meta.getStateSerializer());
        }
        from = storedPart(meta.getPreviousStateSerializer());
        to = storedPart(meta.getStateSerializer());
    }

    @SuppressWarnings("unchecked")
    private <T> void checkMapKeys(MapSerializerSnapshot<T, ?> old, MapSerializer<?, ?> current)
            throws StateMigrationException {
        TypeSerializer<T> keys = (TypeSerializer<T>) current.getKeySerializer();
        Catalog.requireSameBytes(
                keys.snapshotConfiguration()
                        .resolveSchemaCompatibility(old.getKeySerializerSnapshot()),
                "serializer of the keys of the map \"" + table.meta.getName() + '"');
    }

    /** The serializer of what Sill stores one of: a value, a list's element or a map's value. */
    @SuppressWarnings("unchecked")
    private TtlAwareSerializer<Object, ?> storedPart(TypeSerializer<?> serializer) {
        TtlAwareSerializer<?, ?> part = TtlAwareSerializer.wrapTtlAwareSerializer(serializer);
        if (table.isList()) {
            part = ((TtlAwareListSerializer<?>) part).getElementSerializer();
        } else if (table.isMap()) {
            part = ((TtlAwareMapSerializer<?, ?>) part).getValueSerializer();
        }
        return (TtlAwareSerializer<Object, ?>) part;
    }

    void run(NativeStore store) throws StateMigrationException {
        table.settled().flush();
        try (View view = store.view()) {
            RowCursor cursor =
                    new RowCursor(
                            OutputView.newBatch(view.table(table.batch.table())),
                            new Scan(NativeRange.ALL));
            while (cursor.next()) {
                rewrite(cursor.rows, cursor.row);
            }
        } catch (IOException | RuntimeException e) {
            throw new StateMigrationException(
                    "Cannot migrate state \"" + table.meta.getName() + '"', e);
        }
    }

    private void rewrite(Rows<InputView> rows, int row) throws IOException {
        Batch<OutputView> batch = table.batch;
        batch.key(rows.group(row), rows.time(row)).write(rows.key(row));
        batch.field().write(rows.field(row));
        InputView in = rows.value(row);
        OutputView out = batch.value();
        if (table.isMap()) {
            rewriteMapValue(in, out);
        } else {
            convert(in, out);
            while (table.isList() && ListItems.skipComma(in)) {
                out.write(ListItems.COMMA);
                convert(in, out);
            }
        }
        if (rows.startsEntry(row)) {
            batch.put();
        } else {
            batch.append();
        }
    }

    private void rewriteMapValue(InputView in, OutputView out) throws IOException {
        boolean wasNull = in.readBoolean();
        Object value = wasNull ? null : from.deserialize(in);
        if (from.isTtlEnabled() && !to.isTtlEnabled() && value != null) {
            wasNull = ((TtlValue<?>) value).getUserValue() == null;
        }
        // Under a TTL even a null has a timestamp, and so is stored as a value.
        boolean isNull = wasNull && (from.isTtlEnabled() || !to.isTtlEnabled());
        out.writeBoolean(isNull);
        if (!isNull) {
            to.migrateValueFromPriorSerializer(from, () -> value, out, clock);
        }
    }

    private void convert(InputView in, OutputView out) throws IOException {
        to.migrateValueFromPriorSerializer(from, () -> from.deserialize(in), out, clock);
    }
}
