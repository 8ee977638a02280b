package io.sill.kafka;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.streams.errors.ProcessorStateException;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * One entry of any kind of store.
 *
 * @param time a window's start or a session's end; 0 in a key-value store
 * @param tag a session's start, or the number that tells duplicates apart; else 0
 */
record Row(byte[] key, long time, long tag, byte[] value) {
    static Row ofChangelog(Layout layout, ConsumerRecord<byte[], byte[]> record) {
        byte[] whole = record.key();
        int keySize = whole == null ? -1 : whole.length - layout.kind().suffixBytes;
        if (keySize < 0) {
            throw new ProcessorStateException(
                    "The key at offset %d of %s-%d is too short to be one of store %s"
                            .formatted(
                                    record.offset(),
                                    record.topic(),
                                    record.partition(),
                                    layout.name()));
        }
        if (!layout.isTimed()) {
            return new Row(whole, 0, 0, record.value());
        }
        ByteBuffer bytes = ByteBuffer.wrap(whole);
        long tag = layout.kind() == Layout.Kind.SESSIONS ? bytes.getLong(keySize + Long.BYTES) : 0;
        return new Row(Arrays.copyOf(whole, keySize), bytes.getLong(keySize), tag, record.value());
    }
}
