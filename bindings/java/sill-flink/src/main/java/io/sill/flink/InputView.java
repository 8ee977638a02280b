package io.sill.flink;

import io.sill.internal.Input;
import io.sill.internal.Rows;

import org.apache.flink.core.memory.DataInputView;

import java.io.EOFException;
import java.io.IOException;

/** Lets Flink's serializers read Sill's replies in place. */
final class InputView extends Input implements DataInputView {
    static Rows<InputView> newRows() {
        return new Rows<>(new InputView());
    }

    @Override
    public void skipBytesToRead(int count) throws IOException {
        if (skipBytes(count) != count) {
            throw new EOFException("cannot skip " + count + " bytes");
        }
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        if (length > 0 && remaining() == 0) {
            return -1;
        }
        int count = Math.min(length, remaining());
        readFully(bytes, offset, count);
        return count;
    }

    @Override
    public int read(byte[] bytes) throws IOException {
        return read(bytes, 0, bytes.length);
    }
}
