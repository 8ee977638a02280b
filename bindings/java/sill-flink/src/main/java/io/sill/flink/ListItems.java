package io.sill.flink;

import io.sill.Batch;
import io.sill.Rows;

import org.apache.flink.api.common.typeutils.TypeSerializer;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/**
 * Reads and writes lists. Each item in Sill is one or more elements with commas between them, which
 * is how a canonical savepoint holds a whole list.
 */
final class ListItems {
    static final int COMMA = ',';
    private static final int ITEM_BYTES = 64 << 10;

    private ListItems() {}

    /** After an element: whether the item has another. */
    static boolean skipComma(InputView item) {
        return item.skipBytes(1) == 1;
    }

    /** Null if the list is empty. {@code entry} starts an operation on it. */
    static <T> List<T> read(
            Batch<OutputView> batch,
            Runnable entry,
            Rows<InputView> rows,
            TypeSerializer<T> serializer)
            throws IOException {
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

    static <T> void readItem(InputView item, TypeSerializer<T> serializer, List<T> elements)
            throws IOException {
        do {
            elements.add(serializer.deserialize(item));
        } while (skipComma(item));
    }

    /** Adds elements to a list, or replaces it with them. */
    static <T> void write(
            Batch<OutputView> batch,
            Runnable entry,
            List<T> elements,
            TypeSerializer<T> serializer,
            boolean replaces)
            throws IOException {
        if (replaces && elements.isEmpty()) {
            entry.run();
            batch.delete();
        }
        boolean puts = replaces;
        for (Iterator<T> rest = elements.iterator(); rest.hasNext(); puts = false) {
            entry.run();
            OutputView out = batch.value();
            int start = out.size();
            serializer.serialize(rest.next(), out);
            while (rest.hasNext() && out.size() - start < ITEM_BYTES) {
                out.write(COMMA);
                serializer.serialize(rest.next(), out);
            }
            if (puts) {
                batch.put();
            } else {
                batch.append();
            }
        }
    }

    /** Copies the items of one list to the end of another, and says whether there were any. */
    static boolean copy(Batch<OutputView> batch, Address from, Address to, Rows<InputView> rows) {
        long items = 0;
        do {
            from.start(batch);
            batch.readList(items, rows);
            for (int row = 0; row < rows.count(); row++) {
                to.start(batch);
                batch.value().write(rows.value(row));
                batch.append();
            }
            items += rows.count();
        } while (rows.hasMore());
        return items > 0;
    }
}
