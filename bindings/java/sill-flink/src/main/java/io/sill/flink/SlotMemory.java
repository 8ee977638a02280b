package io.sill.flink;

import io.sill.internal.NativePool;

import org.apache.flink.configuration.IllegalConfigurationException;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.memory.MemoryManager;
import org.apache.flink.runtime.memory.OpaqueMemoryResource;
import org.apache.flink.runtime.state.StateBackend.KeyedStateBackendParameters;

/** The pool that all the backends in one slot share. Flink closes it after the last of them. */
record SlotMemory(NativePool pool, long budgetBytes) implements AutoCloseable {
    /** A pool's jobs take this much beside its budget, for each worker and for the callers. */
    private static final long JOB_BYTES = 4 << 20;

    static OpaqueMemoryResource<SlotMemory> lease(
            KeyedStateBackendParameters<?> parameters, ReadableConfig options) throws Exception {
        MemoryManager manager = parameters.getEnv().getMemoryManager();
        MemorySize fixed = options.get(SillOptions.FIXED_MEMORY_PER_SLOT);
        if (fixed != null) {
            return manager.getExternalSharedMemoryResource(
                    "sill-fixed-memory", bytes -> open(bytes, options), fixed.getBytes());
        }
        if (manager.getMemorySize() == 0 || parameters.getManagedMemoryFraction() == 0) {
            throw new IllegalConfigurationException(
                    "the slot has no managed memory for state. Set %s or %s",
                    TaskManagerOptions.MANAGED_MEMORY_SIZE.key(),
                    SillOptions.FIXED_MEMORY_PER_SLOT.key());
        }
        return manager.getSharedMemoryResourceForManagedMemory(
                "sill-managed-memory",
                bytes -> open(bytes, options),
                parameters.getManagedMemoryFraction());
    }

    private static SlotMemory open(long bytes, ReadableConfig options) {
        int workers = options.get(SillOptions.WORKERS);
        long budgetBytes = Math.max(bytes - (workers + 1) * JOB_BYTES, NativePool.MEMORY_BYTES_MIN);
        long mappedBytesMax =
                options.getOptional(SillOptions.MAPPED_MEMORY_PER_SLOT)
                        .orElse(MemorySize.ZERO)
                        .getBytes();
        return new SlotMemory(
                new NativePool(new NativePool.Options(budgetBytes, mappedBytesMax, workers)),
                budgetBytes);
    }

    @Override
    public void close() {
        pool.close();
    }
}
