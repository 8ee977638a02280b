/**
 * The plumbing under {@link io.sill} and under the adapters for Flink and Kafka Streams. <b>None of
 * it is kept:</b> any release may change or remove it, whatever is marked public.
 *
 * <p>A {@code Native...} class is the C handle or struct of that name, and a {@link
 * io.sill.internal.Batch} reads and writes a table without copies on the Java heap. Of {@link
 * io.sill} they use only the exception.
 *
 * <p>Any thread may use or close a pool, store, table, view, checkpoint or export at any time.
 * Batches, scans and buffers serve one thread at a time; sharing one gives wrong data or an
 * exception, but cannot crash the JVM. Only {@link io.sill.internal.Buffers} needs a lock for that.
 */
package io.sill.internal;
