package io.sill.flink;

import io.sill.internal.NativePool;

import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.IllegalConfigurationException;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.ReadableConfig;

import java.util.List;

/** The settings of {@link SillStateBackend}. */
public final class SillOptions {
    public static final ConfigOption<String> LOCAL_DIRECTORIES =
            ConfigOptions.key("state.backend.sill.localdir")
                    .stringType()
                    .noDefaultValue()
                    .withDescription(
                            "Local directories for spilled state, split by commas. By default, the"
                                    + " TaskManager's temporary working directory.");

    public static final ConfigOption<MemorySize> FIXED_MEMORY_PER_SLOT =
            ConfigOptions.key("state.backend.sill.memory.fixed-per-slot")
                    .memoryType()
                    .noDefaultValue()
                    .withDescription(
                            "A budget for each slot, to use instead of its managed memory.");

    public static final ConfigOption<MemorySize> MAPPED_MEMORY_PER_SLOT =
            ConfigOptions.key("state.backend.sill.memory.mapped-per-slot")
                    .memoryType()
                    .noDefaultValue()
                    .withDescription(
                            "A cap on the spilled files that a slot maps. Their pages are page"
                                    + " cache, but show in the resident size. 1b maps nothing.");

    public static final ConfigOption<Integer> WORKERS =
            ConfigOptions.key("state.backend.sill.workers")
                    .intType()
                    .defaultValue(1)
                    .withDescription("The threads in each slot that spill and merge.");

    public static final ConfigOption<Integer> TRANSFER_THREADS =
            ConfigOptions.key("state.backend.sill.transfer-threads")
                    .intType()
                    .defaultValue(4)
                    .withDescription("The files that one subtask uploads or downloads at once.");

    public static final ConfigOption<Boolean> KEEP_LOCAL_CHECKPOINT =
            ConfigOptions.key("state.backend.sill.keep-local-checkpoint")
                    .booleanType()
                    .defaultValue(false)
                    .withDescription(
                            "Also keep the latest checkpoint in the local directory, where sill"
                                    + " inspect and sill scan can read it.");

    private static final int THREADS_MAX = NativePool.WORKERS_MAX;

    private SillOptions() {}

    /** Sill's options in {@code preferred}, and for the rest those in {@code fallback}. */
    static Configuration merge(ReadableConfig preferred, ReadableConfig fallback) {
        Configuration merged = new Configuration();
        for (ConfigOption<?> option :
                List.of(
                        LOCAL_DIRECTORIES,
                        FIXED_MEMORY_PER_SLOT,
                        MAPPED_MEMORY_PER_SLOT,
                        WORKERS,
                        TRANSFER_THREADS,
                        KEEP_LOCAL_CHECKPOINT)) {
            copy(option, fallback, merged);
            copy(option, preferred, merged);
        }
        checkThreads(merged, WORKERS);
        checkThreads(merged, TRANSFER_THREADS);
        checkSize(merged, FIXED_MEMORY_PER_SLOT, NativePool.MEMORY_BYTES_MIN);
        checkSize(merged, MAPPED_MEMORY_PER_SLOT, 1);
        return merged;
    }

    private static <T> void copy(ConfigOption<T> option, ReadableConfig from, Configuration to) {
        from.getOptional(option).ifPresent(value -> to.set(option, value));
    }

    private static void checkThreads(Configuration options, ConfigOption<Integer> option) {
        int threads = options.get(option);
        if (threads < 1 || threads > THREADS_MAX) {
            throw new IllegalConfigurationException(
                    "%s must be from 1 to %d, not %d", option.key(), THREADS_MAX, threads);
        }
    }

    private static void checkSize(
            Configuration options, ConfigOption<MemorySize> option, long bytesMin) {
        MemorySize size = options.get(option);
        if (size != null && size.getBytes() < bytesMin) {
            throw new IllegalConfigurationException(
                    "%s must be at least %s, not %s", option.key(), new MemorySize(bytesMin), size);
        }
    }
}
