package org.apache.kafka.streams.processor.internals;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.StateStore;

import java.util.List;

/** Opens a task's stores as Kafka does, with code that it keeps to this package. */
public final class StartUp {
    private StartUp() {}

    public static void open(
            ProcessorStateManager manager,
            StateDirectory directory,
            StateStore store,
            InternalProcessorContext<?, ?> context) {
        boolean wasEmpty = directory.directoryForTaskIsEmpty(manager.taskId());
        manager.registerStateStores(List.of(store), context);
        manager.initializeStoreOffsets(wasEmpty);
    }

    public static void restore(
            ProcessorStateManager manager,
            TopicPartition changelog,
            List<ConsumerRecord<byte[], byte[]>> records) {
        manager.restore(manager.storeMetadata(changelog), records, java.util.OptionalLong.empty());
    }
}
