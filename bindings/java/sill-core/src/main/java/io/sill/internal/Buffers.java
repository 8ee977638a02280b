package io.sill.internal;

/**
 * The buffers that one store's tables share in {@link io.sill}. They free memory as soon as they
 * are done with it, since the collector does not see its size and may not run for gigabytes.
 *
 * <p>So they are safe only for the holder of this object's monitor, who must leave no write waiting
 * in them.
 */
public final class Buffers {
    private final Output request = new Output(true);
    private final Input reply = new Input(true);
    private final Rows<Input> rows = new Rows<>(reply);

    public Batch<Output> batchFor(NativeTable table) {
        return new Batch<>(table, request);
    }

    /** It shares its memory with {@link #rows}. */
    public Input reply() {
        return reply;
    }

    public Rows<Input> rows() {
        return rows;
    }

    /** Frees all but a few hundred bytes, which keep them fit to use. */
    public synchronized void shrink() {
        request.moveTo(Block.allocate());
        reply.moveTo(Block.allocate());
    }
}
