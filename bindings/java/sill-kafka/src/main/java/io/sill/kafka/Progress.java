package io.sill.kafka;

import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.query.Position;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;

/**
 * What a checkpoint says about its rows: the metadata that Sill stores atomically with them.
 *
 * <pre>
 * u8 version, text encoding, u8 logged, i64 bucket span, i64 stream time, i64 last sequence number,
 * offsets, position
 * offsets, position:  i32 count, and for each: text topic, i32 partition, i64 offset
 * </pre>
 *
 * Numbers and text are as {@link DataOutputStream} writes them.
 */
record Progress(
        String encoding,
        boolean logged,
        long bucketMs,
        long streamTime,
        long sequence,
        Map<TopicPartition, Long> offsets,
        Position position) {
    private static final int VERSION = 1;

    static Progress none(Layout layout) {
        return new Progress(
                layout.encoding(),
                false,
                layout.bucketMs(),
                -1,
                0,
                Map.of(),
                Position.emptyPosition());
    }

    byte[] toBytes() {
        Map<TopicPartition, Long> components = new HashMap<>();
        for (String topic : position.getTopics()) {
            position.getPartitionPositions(topic)
                    .forEach(
                            (partition, offset) ->
                                    components.put(new TopicPartition(topic, partition), offset));
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeByte(VERSION);
            out.writeUTF(encoding);
            out.writeBoolean(logged);
            out.writeLong(bucketMs);
            out.writeLong(streamTime);
            out.writeLong(sequence);
            writeOffsets(out, offsets);
            writeOffsets(out, components);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    static Progress of(byte[] bytes) throws IOException {
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
        int version = in.read();
        if (version > VERSION) {
            throw new IOException(
                    "it has format %d, and this sill-kafka reads up to %d. Use a later release"
                            .formatted(version, VERSION));
        }
        if (version < 1) {
            throw new IOException("its checkpoint was not written by sill-kafka");
        }
        Progress progress =
                new Progress(
                        in.readUTF(),
                        in.readBoolean(),
                        in.readLong(),
                        in.readLong(),
                        in.readLong(),
                        readOffsets(in),
                        Position.emptyPosition());
        readOffsets(in)
                .forEach(
                        (at, offset) ->
                                progress.position.withComponent(
                                        at.topic(), at.partition(), offset));
        return progress;
    }

    private static void writeOffsets(DataOutputStream out, Map<TopicPartition, Long> offsets)
            throws IOException {
        out.writeInt(offsets.size());
        for (Map.Entry<TopicPartition, Long> entry : offsets.entrySet()) {
            out.writeUTF(entry.getKey().topic());
            out.writeInt(entry.getKey().partition());
            out.writeLong(entry.getValue());
        }
    }

    private static Map<TopicPartition, Long> readOffsets(DataInputStream in) throws IOException {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        for (int left = in.readInt(); left > 0; left--) {
            offsets.put(new TopicPartition(in.readUTF(), in.readInt()), in.readLong());
        }
        return offsets;
    }
}
