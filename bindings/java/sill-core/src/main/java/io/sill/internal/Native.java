package io.sill.internal;

import io.sill.SillException;

import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystems;
import java.nio.file.Path;

/** The C side. Nothing here checks a handle: callers hold the {@link Guard} of its owner. */
final class Native {
    static final long LAST_WRITE_EXPIRED = -2;

    private Native() {}

    /** A name as C takes it. UTF-8 would turn half a surrogate pair into another name's "?". */
    static byte[] text(String name) {
        if (name.indexOf('\0') >= 0 || !StandardCharsets.UTF_8.newEncoder().canEncode(name)) {
            throw new SillException(
                    SillException.Status.INVALID,
                    "a name cannot hold a NUL or half a surrogate pair: " + name);
        }
        return (name + '\0').getBytes(StandardCharsets.UTF_8);
    }

    /** The path's own bytes. Its string depends on the locale, and only its URI has them all. */
    static byte[] path(Path path) {
        if (path.getFileSystem() != FileSystems.getDefault() || path.toString().isEmpty()) {
            throw new SillException(
                    SillException.Status.INVALID,
                    "the path \"" + path + "\" is empty, or not of the default file system");
        }
        String escaped = Path.of("/").resolve(path).toUri().getRawPath().replace("+", "%2B");
        String bytes = URLDecoder.decode(escaped, StandardCharsets.ISO_8859_1);
        return (bytes.substring(path.isAbsolute() ? 0 : 1) + '\0')
                .getBytes(StandardCharsets.ISO_8859_1);
    }

    static native ByteBuffer allocate(int size);

    static native long addressOf(ByteBuffer buffer);

    static native void release(long address);

    static native long poolOpen(long memoryBytes, long mappedBytesMax, int workers);

    static native void poolClose(long pool);

    static native long[] poolStats(long pool);

    static native long storeOpen(long pool, byte[] directory, int groupCount, int first, int end);

    static native void storeClose(long store);

    static native void storeSpill(long store);

    static native void storeSettle(long store);

    static native long[] storeStats(long store);

    static native long storeGeneration(long store);

    static native long viewOpen(long store);

    static native void viewClose(long view);

    /** Returns 0 if there is no such table. */
    static native long viewTable(long view, byte[] name);

    static native long tableOpen(long store, byte[] name, int rule, int flags, long bucketSpan);

    static native byte[] tableMetadata(long table);

    static native void tableSetMetadata(long table, byte[] metadata);

    static native void tableHintTime(long table, long time);

    static native void tablePurge(long table, long horizon);

    /** Returns null if there is no such bucket. */
    static native long[] tableFindBucket(long table, long time);

    /**
     * Returns the size of the reply, which is written only if it fits. Without one it is -1, or
     * {@link #LAST_WRITE_EXPIRED}.
     */
    static native long tableCall(
            long store, long table, long request, int requestSize, long reply, int replyCapacity);

    static native long checkpointBegin(long store, long id, byte[] metadata);

    /** Returns null if that checkpoint is not kept. */
    static native byte[] checkpointMetadata(long store, long id);

    static native void checkpointFinish(long checkpoint);

    static native long checkpointExport(long checkpoint);

    static native void checkpointDrop(long store, long id);

    static native void checkpointCancel(long checkpoint);

    /** Returns an id, 1 if it is the current one, and its disk bytes; or null past the last. */
    static native long[] checkpointAt(long store, int index);

    /** The same of the current checkpoint, or null if there is none. */
    static native long[] checkpointCurrent(long store);

    static native void restore(long store, long id);

    static native void commit(long store, long id);

    static native long exportOpen(long store, long id);

    static native byte[] exportManifest(long export);

    /** Returns null past the last file. */
    static native byte[] exportFile(long export, int index);

    static native void exportClose(long export);

    static native void importStore(long pool, long request, int requestSize, int sourceCount);
}
