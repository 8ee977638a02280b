package io.sill.flink;

import io.sill.internal.Batch;
import io.sill.internal.Rows;
import io.sill.internal.Scan;

import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.MapSerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.queryablestate.client.state.serialization.KvStateSerializer;
import org.apache.flink.runtime.state.internal.InternalMapState;

import java.io.IOException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/** Each of a map's entries is one in Sill, with its key as the field and a flag for null. */
final class SillMapState<K, N, UK, UV> extends SillState<K, N, Map<UK, UV>>
        implements InternalMapState<K, N, UK, UV> {
    private final InputView in = new InputView();
    private final Rows<InputView> rows = InputView.newRows();
    private TypeSerializer<UK> userKeySerializer;
    private TypeSerializer<UV> userValueSerializer;

    SillMapState(SillKeyedStateBackend<K> backend, StateTable table) {
        super(backend, table);
    }

    @Override
    void configure(StateDescriptor<?, Map<UK, UV>> descriptor) {
        super.configure(descriptor);
        userKeySerializer = ((MapSerializer<UK, UV>) valueSerializer).getKeySerializer();
        userValueSerializer = ((MapSerializer<UK, UV>) valueSerializer).getValueSerializer();
    }

    @Override
    public UV get(UK userKey) throws IOException {
        return contains(userKey) ? readValue(in, userValueSerializer) : null;
    }

    @Override
    public boolean contains(UK userKey) throws IOException {
        startField(userKey);
        return batch.get(in);
    }

    @Override
    public void put(UK userKey, UV value) throws IOException {
        startField(userKey);
        putValue(value);
    }

    @Override
    public void putAll(Map<UK, UV> map) throws IOException {
        if (map != null) {
            for (Map.Entry<UK, UV> entry : map.entrySet()) {
                put(entry.getKey(), entry.getValue());
            }
        }
    }

    @Override
    public void remove(UK userKey) throws IOException {
        startField(userKey);
        batch.delete();
        afterWrite();
    }

    @Override
    public void clear() {
        batch.deleteRange(address().fields());
    }

    @Override
    public boolean isEmpty() {
        batch.scan(new Scan(address().fields(), Scan.Option.ADDRESSES_ONLY), 1, rows);
        return rows.count() == 0;
    }

    @Override
    public Iterator<Map.Entry<UK, UV>> iterator() {
        return new MapIterator<>(this, address(), entry -> entry);
    }

    @Override
    public Iterable<Map.Entry<UK, UV>> entries() {
        return this::iterator;
    }

    @Override
    public Iterable<UK> keys() {
        Address address = address();
        return () -> new MapIterator<>(this, address, Map.Entry::getKey);
    }

    @Override
    public Iterable<UV> values() {
        Address address = address();
        return () -> new MapIterator<>(this, address, Map.Entry::getValue);
    }

    @Override
    byte[] query(
            Batch<OutputView> safeBatch,
            Address address,
            TypeSerializer<Map<UK, UV>> safeSerializer)
            throws IOException {
        TypeSerializer<UK> keys = ((MapSerializer<UK, UV>) safeSerializer).getKeySerializer();
        TypeSerializer<UV> values = ((MapSerializer<UK, UV>) safeSerializer).getValueSerializer();
        Map<UK, UV> map = new LinkedHashMap<>();
        RowCursor cursor = new RowCursor(safeBatch, new Scan(address.fields()));
        while (cursor.next()) {
            map.put(
                    keys.deserialize(cursor.rows.field(cursor.row)),
                    readValue(cursor.rows.value(cursor.row), values));
        }
        return map.isEmpty() ? null : KvStateSerializer.serializeMap(map.entrySet(), keys, values);
    }

    private void startField(UK userKey) throws IOException {
        // A map is cleared as a range, so its table is never being drained.
        selectToWrite();
        key.start(batch);
        userKeySerializer.serialize(userKey, batch.field());
    }

    /** Ends an operation whose address has been written. */
    void putValue(UV value) throws IOException {
        batch.value().writeBoolean(value == null);
        if (value != null) {
            userValueSerializer.serialize(value, batch.value());
        }
        batch.put();
        afterWrite();
    }

    /** Good until the state's next read. */
    Rows<InputView> readPage(Scan scan, int rowsMax) {
        batch.scan(scan, rowsMax, rows);
        return rows;
    }

    UK readKey(DataInputView field) throws IOException {
        return userKeySerializer.deserialize(field);
    }

    UV readValue(DataInputView value) throws IOException {
        return readValue(value, userValueSerializer);
    }

    private static <T> T readValue(DataInputView value, TypeSerializer<T> serializer)
            throws IOException {
        return value.readBoolean() ? null : serializer.deserialize(value);
    }
}
