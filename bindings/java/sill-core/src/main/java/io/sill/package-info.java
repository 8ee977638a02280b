/**
 * Sill for Java: state for a stream operator, which spills under a memory budget and is
 * checkpointed. A {@link io.sill.Pool} is the budget, a {@link io.sill.Store} a directory, and a
 * {@link io.sill.Table} holds its entries.
 *
 * <p><b>Ownership.</b> A call borrows its arrays until it returns, and each array that it gives is
 * the caller's own. An {@link io.sill.Address} holds the arrays that it was made of, so do not
 * change them while it is in use.
 *
 * <p><b>Lifetime.</b> Close pools, stores and begun checkpoints: the garbage collector does not.
 * They may be closed in any order, and more than once. Closing a store saves nothing.
 *
 * <p><b>Threads.</b> Any thread may use or close anything at any time, except that an iterator
 * serves one thread. Calls on the tables of one store take turns. No call can be interrupted.
 *
 * <p><b>Errors.</b> Any call may throw {@link io.sill.SillException}, also for a wrong argument.
 * Using what is closed throws {@link java.lang.IllegalStateException}, and a null argument {@link
 * java.lang.NullPointerException}. No order of calls can crash the JVM.
 */
package io.sill;
