/**
 * Sill for Java: a {@link io.sill.Pool} is a memory budget, a {@link io.sill.Store} a directory,
 * and a {@link io.sill.Batch} reads and writes one of its tables. The headers in {@code
 * include/sill/} define what the calls do.
 *
 * <p>Any thread may use or close a pool, store, table, view, checkpoint or export at any time.
 * Closing twice does nothing, and using what is closed throws {@link IllegalStateException}.
 * Batches, scans and buffers serve one thread at a time; sharing one gives wrong data or an
 * exception, but cannot crash the JVM.
 */
package io.sill;
