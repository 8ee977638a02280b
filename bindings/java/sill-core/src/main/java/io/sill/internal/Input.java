package io.sill.internal;

import java.io.DataInput;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * A buffer outside the heap that a read fills. It shows one key, field or value at a time, and ends
 * where that does. A host may extend it to add its own interfaces.
 */
public class Input extends BlockOwner implements DataInput {
    private int position;
    private int limit;

    public Input() {
        this(false);
    }

    Input(boolean isLocked) {
        super(isLocked);
    }

    final void grow(long capacity) {
        moveTo(block().grow(capacity, 0));
    }

    final void show(int offset, int size) {
        position = offset;
        limit = offset + size;
    }

    final void drainTo(ByteBuffer target, int at, int count) {
        target.put(at, block().bytes(), position, count);
        position += count;
    }

    public final int remaining() {
        return limit - position;
    }

    /** Takes all that is left. */
    public final byte[] readRemaining() {
        byte[] bytes = new byte[remaining()];
        block().bytes().get(position, bytes);
        position = limit;
        return bytes;
    }

    private int take(int count) throws EOFException {
        int at = position;
        if (count < 0 || count > limit - at) {
            throw new EOFException("wanted " + count + " bytes, but " + (limit - at) + " are left");
        }
        position = at + count;
        return at;
    }

    @Override
    public final void readFully(byte[] bytes) throws IOException {
        readFully(bytes, 0, bytes.length);
    }

    @Override
    public final void readFully(byte[] bytes, int offset, int length) throws IOException {
        block().bytes().get(take(length), bytes, offset, length);
    }

    @Override
    public final int skipBytes(int count) {
        int skipped = Math.max(0, Math.min(count, remaining()));
        position += skipped;
        return skipped;
    }

    @Override
    public final boolean readBoolean() throws IOException {
        return readByte() != 0;
    }

    @Override
    public final byte readByte() throws IOException {
        return block().bytes().get(take(Byte.BYTES));
    }

    @Override
    public final int readUnsignedByte() throws IOException {
        return Byte.toUnsignedInt(readByte());
    }

    @Override
    public final short readShort() throws IOException {
        return block().bytes().getShort(take(Short.BYTES));
    }

    @Override
    public final int readUnsignedShort() throws IOException {
        return Short.toUnsignedInt(readShort());
    }

    @Override
    public final char readChar() throws IOException {
        return (char) readShort();
    }

    @Override
    public final int readInt() throws IOException {
        return block().bytes().getInt(take(Integer.BYTES));
    }

    @Override
    public final long readLong() throws IOException {
        return block().bytes().getLong(take(Long.BYTES));
    }

    @Override
    public final float readFloat() throws IOException {
        return Float.intBitsToFloat(readInt());
    }

    @Override
    public final double readDouble() throws IOException {
        return Double.longBitsToDouble(readLong());
    }

    @Override
    public final String readLine() throws IOException {
        if (remaining() == 0) {
            return null;
        }
        StringBuilder line = new StringBuilder();
        for (int next; remaining() > 0 && (next = readUnsignedByte()) != '\n'; ) {
            if (next != '\r') {
                line.append((char) next);
            }
        }
        return line.toString();
    }

    @Override
    public final String readUTF() throws IOException {
        return DataInputStream.readUTF(this);
    }
}
