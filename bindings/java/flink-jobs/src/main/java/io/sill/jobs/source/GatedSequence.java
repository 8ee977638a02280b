package io.sill.jobs.source;

import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource;
import org.apache.flink.api.connector.source.lib.util.IteratorSourceReader;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.util.NumberSequenceIterator;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Counts up from zero as far as a {@link Gate} lets it. Its parallelism must be 1. */
public final class GatedSequence extends NumberSequenceSource {
    private static final long serialVersionUID = 1;
    private static final long RETRY_MS = 5;

    private final Gate gate;

    public GatedSequence(long count, Gate gate) {
        super(0, count - 1);
        this.gate = gate;
    }

    @Override
    public SourceReader<Long, NumberSequenceSplit> createReader(SourceReaderContext context) {
        return new Reader(context);
    }

    @SuppressWarnings("try") // Flink declares close() to throw any exception.
    private final class Reader
            extends IteratorSourceReader<Long, NumberSequenceIterator, NumberSequenceSplit> {
        private boolean started;
        private long next;
        private long limit;

        Reader(SourceReaderContext context) {
            super(context);
        }

        @Override
        public void addSplits(List<NumberSequenceSplit> splits) {
            started = true;
            next = splits.get(0).from();
            gate.started(next);
            super.addSplits(splits);
        }

        @Override
        public InputStatus pollNext(ReaderOutput<Long> output) {
            if (isHeld()) {
                limit = gate.limit(next);
            }
            return isHeld() ? InputStatus.NOTHING_AVAILABLE : super.pollNext(output);
        }

        @Override
        public CompletableFuture<Void> isAvailable() {
            if (!isHeld()) {
                return super.isAvailable();
            }
            return new CompletableFuture<Void>()
                    .completeOnTimeout(null, RETRY_MS, TimeUnit.MILLISECONDS);
        }

        @Override
        public List<NumberSequenceSplit> snapshotState(long checkpointId) {
            gate.checkpointed();
            return super.snapshotState(checkpointId);
        }

        @Override
        protected Long convert(Long number) {
            next = number + 1;
            return number;
        }

        private boolean isHeld() {
            return started && next >= limit && next <= getTo();
        }
    }
}
