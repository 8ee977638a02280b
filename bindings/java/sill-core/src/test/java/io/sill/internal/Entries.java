package io.sill.internal;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Operations with text for keys and values. */
final class Entries {
    static final Groups GROUPS = new Groups(0, 4);

    final Batch<Output> batch;
    private final Input value = new Input();
    private final Rows<Input> rows = new Rows<>(new Input());

    Entries(NativeTable table) {
        batch = new Batch<>(table, new Output());
    }

    Entries(NativeStore store) {
        this(store.table("values", NativeTable.Kind.VALUES, 0));
    }

    static NativeStore open(NativePool pool, Path directory) {
        return pool.openStore(directory, GROUPS.end(), GROUPS);
    }

    static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    static String text(Input input) {
        return new String(input.readRemaining(), StandardCharsets.UTF_8);
    }

    Batch<Output> start(String key) {
        batch.key(0, 0).write(bytes(key));
        return batch;
    }

    void put(String key, String text) {
        start(key).value().write(bytes(text));
        batch.put();
    }

    String get(String key) {
        return start(key).get(value) ? text(value) : null;
    }

    /** As "key=value", read in pages of a few rows. */
    List<String> scan(Scan scan) {
        List<String> found = new ArrayList<>();
        while (!scan.isDone()) {
            batch.scan(scan, 37, rows);
            for (int row = 0; row < rows.count(); row++) {
                found.add(text(rows.key(row)) + "=" + text(rows.value(row)));
            }
        }
        return found;
    }
}
