package io.sill.flink;

import io.sill.internal.Batch;
import io.sill.internal.NativeRange;
import io.sill.internal.Rows;
import io.sill.internal.Scan;

import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.state.CompositeKeySerializationUtils;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyValueStateIterator;
import org.apache.flink.runtime.state.StateSnapshotTransformer;

import java.io.IOException;
import java.util.List;

/** All entries in their canonical form, by key group and then by state. */
final class SavepointIterator implements KeyValueStateIterator {
    /** One state in a view. The filter gives null for an entry that is to be left out. */
    record Source(
            Batch<OutputView> batch, Layout layout, StateSnapshotTransformer<byte[]> filter) {}

    private final List<Source> sources;
    private final int lastGroup;
    private final int groupBytes;
    private final Rows<InputView> rows = InputView.newRows();
    private final DataOutputSerializer out = new DataOutputSerializer(256);
    private int group;
    private int state = -1;
    private RowCursor cursor;
    private boolean hasRow;
    private boolean isNewGroup;
    private boolean isNewState;
    private byte[] key;
    private byte[] value;

    /** It stands before the first entry. */
    SavepointIterator(List<Source> sources, KeyGroupRange keyGroups, int groupCount) {
        this.sources = sources;
        this.group = keyGroups.getStartKeyGroup();
        this.lastGroup = keyGroups.getEndKeyGroup();
        this.groupBytes =
                CompositeKeySerializationUtils.computeRequiredBytesInKeyGroupPrefix(groupCount);
    }

    @Override
    public void next() throws IOException {
        isNewGroup = cursor == null;
        isNewState = false;
        value = null;
        while (value == null && findRow()) {
            readEntry(sources.get(state));
        }
    }

    private boolean findRow() {
        while (!hasRow) {
            if (++state >= sources.size()) {
                if (group == lastGroup || sources.isEmpty()) {
                    return false;
                }
                group++;
                state = 0;
                isNewGroup = true;
            }
            isNewState = true;
            cursor =
                    new RowCursor(
                            sources.get(state).batch(),
                            new Scan(NativeRange.ALL.inGroup(group)),
                            rows);
            hasRow = cursor.next();
        }
        return true;
    }

    private void readEntry(Source source) throws IOException {
        out.clear();
        CompositeKeySerializationUtils.writeKeyGroup(group, groupBytes, out);
        source.layout().writeKey(rows, cursor.row, out);
        key = out.getCopyOfBuffer();
        out.clear();
        do {
            if (!rows.startsEntry(cursor.row)) {
                out.write(ListItems.COMMA);
            }
            out.write(rows.value(cursor.row).readRemaining());
            hasRow = cursor.next();
        } while (hasRow && !rows.startsEntry(cursor.row));
        value = source.filter().filterOrTransform(out.getCopyOfBuffer());
    }

    @Override
    public boolean isValid() {
        return value != null;
    }

    @Override
    public int keyGroup() {
        return group;
    }

    @Override
    public int kvStateId() {
        return state;
    }

    @Override
    public byte[] key() {
        return key;
    }

    @Override
    public byte[] value() {
        return value;
    }

    @Override
    public boolean isNewKeyGroup() {
        return isNewGroup;
    }

    @Override
    public boolean isNewKeyValueState() {
        return isNewState;
    }

    @Override
    public void close() {}
}
