package io.sill.internal;

import java.io.ByteArrayOutputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Objects;

/**
 * A growing buffer outside the heap, which a {@link Batch} serializes into. A host may extend it to
 * add its own interfaces.
 */
public class Output extends BlockOwner implements DataOutput {
    private int size;

    public Output() {
        this(false);
    }

    Output(boolean isLocked) {
        super(isLocked);
    }

    /** Bytes written so far, those of earlier operations included. */
    public final int size() {
        return size;
    }

    final void truncate(int newSize) {
        size = newSize;
    }

    /** Makes room for {@code count} more bytes, and returns where they start. */
    final int claim(int count) {
        int at = size;
        if (count > block().capacity() - at) {
            moveTo(block().grow((long) at + count, at));
        }
        size = at + count;
        return at;
    }

    final void writeSized(byte[] bytes) {
        writeInt(bytes.length);
        write(bytes);
    }

    /** Takes all that {@code input} has left. */
    public final void write(Input input) {
        int count = input.remaining();
        int at = claim(count);
        input.drainTo(block().bytes(), at, count);
    }

    @Override
    public final void write(byte[] bytes) {
        write(bytes, 0, bytes.length);
    }

    @Override
    public final void write(byte[] bytes, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        int at = claim(length);
        block().bytes().put(at, bytes, offset, length);
    }

    @Override
    public final void write(int value) {
        int at = claim(Byte.BYTES);
        block().bytes().put(at, (byte) value);
    }

    @Override
    public final void writeByte(int value) {
        write(value);
    }

    @Override
    public final void writeBoolean(boolean value) {
        write(value ? 1 : 0);
    }

    @Override
    public final void writeShort(int value) {
        int at = claim(Short.BYTES);
        block().bytes().putShort(at, (short) value);
    }

    @Override
    public final void writeChar(int value) {
        writeShort(value);
    }

    @Override
    public final void writeInt(int value) {
        int at = claim(Integer.BYTES);
        block().bytes().putInt(at, value);
    }

    @Override
    public final void writeLong(long value) {
        int at = claim(Long.BYTES);
        block().bytes().putLong(at, value);
    }

    @Override
    public final void writeFloat(float value) {
        writeInt(Float.floatToIntBits(value));
    }

    @Override
    public final void writeDouble(double value) {
        writeLong(Double.doubleToLongBits(value));
    }

    @Override
    public final void writeBytes(String text) {
        for (int i = 0; i < text.length(); i++) {
            write(text.charAt(i));
        }
    }

    @Override
    public final void writeChars(String text) {
        for (int i = 0; i < text.length(); i++) {
            writeChar(text.charAt(i));
        }
    }

    @Override
    public final void writeUTF(String text) throws IOException {
        ByteArrayOutputStream encoded = new ByteArrayOutputStream(Short.BYTES + text.length());
        new DataOutputStream(encoded).writeUTF(text);
        write(encoded.toByteArray());
    }
}
