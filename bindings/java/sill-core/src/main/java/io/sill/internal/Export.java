package io.sill.internal;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** A checkpoint as files to copy. They never change, and their names are never used again. */
public final class Export implements AutoCloseable {
    private final Guard store;
    private final Owned export;

    Export(Guard store, long handle) {
        this.store = store;
        this.export = new Owned(store, "the export", handle);
    }

    public byte[] manifest() {
        synchronized (store) {
            return Native.exportManifest(export.handle());
        }
    }

    /** Names in the store's directory. */
    public List<String> files() {
        List<String> names = new ArrayList<>();
        synchronized (store) {
            byte[] name;
            while ((name = Native.exportFile(export.handle(), names.size())) != null) {
                names.add(new String(name, StandardCharsets.UTF_8));
            }
        }
        return names;
    }

    @Override
    public void close() {
        export.close(Native::exportClose);
    }
}
