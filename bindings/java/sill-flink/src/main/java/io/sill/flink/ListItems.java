package io.sill.flink;

import io.sill.internal.Batch;
import io.sill.internal.NativeTable;
import io.sill.internal.Rows;

import org.apache.flink.api.common.typeutils.TypeSerializer;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/**
 * Reads and writes lists. Each item in Sill is one or more elements with commas between them, which
 * is how a canonical savepoint holds a whole list. In a table of values a list is one such item,
 * which makes it quicker to read and slower to add to.
 *
 * <p>An {@code entry} starts an operation on the list in question.
 */
final class ListItems {
    static final int COMMA = ',';
    private static final int ITEM_BYTES = 64 << 10;

    private final Batch<OutputView> batch;
    private final boolean isOneItem;
    private final InputView value = new InputView();
    private final Rows<InputView> rows = InputView.newRows();

    ListItems(Batch<OutputView> batch) {
        this.batch = batch;
        this.isOneItem = batch.table().kind() != NativeTable.Kind.LISTS;
    }

    /** After an element: whether the item has another. */
    static boolean skipComma(InputView item) {
        return item.skipBytes(1) == 1;
    }

    static <T> List<T> readItem(InputView item, TypeSerializer<T> serializer, List<T> elements)
            throws IOException {
        do {
            elements.add(serializer.deserialize(item));
        } while (skipComma(item));
        return elements;
    }

    /** Null if the list is empty. */
    <T> List<T> read(Runnable entry, TypeSerializer<T> serializer) throws IOException {
        if (isOneItem) {
            entry.run();
            return batch.get(value) ? readItem(value, serializer, new ArrayList<>(1)) : null;
        }
        List<T> elements = null;
        long items = 0;
        do {
            entry.run();
            batch.readList(items, rows);
            if (elements == null && rows.count() > 0) {
                elements = new ArrayList<>(rows.count());
            }
            for (int row = 0; row < rows.count(); row++) {
                readItem(rows.value(row), serializer, elements);
            }
            items += rows.count();
        } while (rows.hasMore());
        return elements;
    }

    <T> void add(Runnable entry, T element, TypeSerializer<T> serializer) throws IOException {
        serializer.serialize(element, startAdding(entry));
        endAdding();
    }

    <T> void addAll(Runnable entry, List<T> elements, TypeSerializer<T> serializer)
            throws IOException {
        addRest(entry, elements.iterator(), serializer);
    }

    <T> void replace(Runnable entry, List<T> elements, TypeSerializer<T> serializer)
            throws IOException {
        entry.run();
        if (elements.isEmpty()) {
            batch.delete();
            return;
        }
        Iterator<T> rest = elements.iterator();
        writeItem(batch.value(), rest, serializer);
        batch.put();
        addRest(entry, rest, serializer);
    }

    /** Copies one list to the end of another, and says whether it had anything. */
    boolean copy(Address from, Address to) {
        Runnable target = () -> to.start(batch);
        if (isOneItem) {
            from.start(batch);
            if (!batch.get(value)) {
                return false;
            }
            byte[] item = value.readRemaining();
            startAdding(target).write(item);
            endAdding();
            return true;
        }
        long items = 0;
        do {
            from.start(batch);
            batch.readList(items, rows);
            for (int row = 0; row < rows.count(); row++) {
                startAdding(target).write(rows.value(row));
                endAdding();
            }
            items += rows.count();
        } while (rows.hasMore());
        return items > 0;
    }

    private <T> void addRest(Runnable entry, Iterator<T> rest, TypeSerializer<T> serializer)
            throws IOException {
        while (rest.hasNext()) {
            writeItem(startAdding(entry), rest, serializer);
            endAdding();
        }
    }

    private <T> void writeItem(OutputView out, Iterator<T> rest, TypeSerializer<T> serializer)
            throws IOException {
        int start = out.size();
        serializer.serialize(rest.next(), out);
        while (rest.hasNext() && (isOneItem || out.size() - start < ITEM_BYTES)) {
            out.write(COMMA);
            serializer.serialize(rest.next(), out);
        }
    }

    private OutputView startAdding(Runnable entry) {
        entry.run();
        if (isOneItem) {
            boolean hasElements = batch.get(value);
            entry.run();
            if (hasElements) {
                batch.value().write(value);
                batch.value().write(COMMA);
            }
        }
        return batch.value();
    }

    private void endAdding() {
        if (isOneItem) {
            batch.put();
        } else {
            batch.append();
        }
    }
}
