package io.sill.flink;

import org.apache.flink.runtime.state.InternalPriorityQueue;
import org.apache.flink.runtime.state.InternalPriorityQueueTestBase;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.junit.jupiter.api.extension.RegisterExtension;

import java.lang.reflect.Proxy;
import java.util.List;

abstract class PriorityQueueTest extends InternalPriorityQueueTestBase {
    static final class Normal extends PriorityQueueTest {
        @RegisterExtension static final Budget BUDGET = Budget.normal();

        @Override
        Budget budget() {
            return BUDGET;
        }
    }

    static final class Spilling extends PriorityQueueTest {
        @RegisterExtension static final Budget BUDGET = Budget.tight();

        @Override
        Budget budget() {
            return BUDGET;
        }
    }

    @RegisterExtension final Slot slot = new Slot();

    abstract Budget budget();

    @Override
    protected InternalPriorityQueue<TestElement> newPriorityQueue(int initialCapacity) {
        try {
            var backend =
                    slot.open(
                            budget().backend(),
                            KEY_GROUP_RANGE.getNumberOfKeyGroups(),
                            KEY_GROUP_RANGE,
                            List.of());
            return selectingKeys(backend, backend.create("queue", TestElementSerializer.INSTANCE));
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    /**
     * Selects a key before each call, as an operator would, which is when a tight budget spills.
     */
    @SuppressWarnings("unchecked")
    private static <T> InternalPriorityQueue<T> selectingKeys(
            KeyedStateBackend<String> backend, InternalPriorityQueue<T> queue) {
        return (InternalPriorityQueue<T>)
                Proxy.newProxyInstance(
                        PriorityQueueTest.class.getClassLoader(),
                        new Class<?>[] {InternalPriorityQueue.class},
                        (proxy, method, arguments) -> {
                            backend.setCurrentKey("any");
                            return method.invoke(queue, arguments);
                        });
    }

    @Override
    protected boolean testSetSemanticsAgainstDuplicateElements() {
        return true;
    }
}
