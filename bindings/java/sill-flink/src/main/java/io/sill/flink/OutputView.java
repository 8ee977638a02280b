package io.sill.flink;

import io.sill.internal.Batch;
import io.sill.internal.NativeTable;
import io.sill.internal.Output;

import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

import java.io.IOException;

/** Lets Flink's serializers write Sill's requests in place. */
final class OutputView extends Output implements DataOutputView {
    static Batch<OutputView> newBatch(NativeTable table) {
        return new Batch<>(table, new OutputView());
    }

    @Override
    public void skipBytesToWrite(int count) {
        write(new byte[count]);
    }

    @Override
    public void write(DataInputView source, int count) throws IOException {
        byte[] bytes = new byte[count];
        source.readFully(bytes);
        write(bytes);
    }
}
