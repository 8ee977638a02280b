package io.sill.flink;

import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.StateBackend;
import org.apache.flink.runtime.state.ttl.StateBackendTestContext;
import org.apache.flink.runtime.state.ttl.TtlStateTestBase;
import org.apache.flink.runtime.state.ttl.TtlTimeProvider;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;

@ExtendWith(TtlTest.SkipHeapInternals.class)
abstract class TtlTest extends TtlStateTestBase {
    static final class Normal extends TtlTest {
        @RegisterExtension static final Budget BUDGET = Budget.normal();

        @Override
        Budget budget() {
            return BUDGET;
        }
    }

    static final class Spilling extends TtlTest {
        @RegisterExtension static final Budget BUDGET = Budget.tight();

        @Override
        Budget budget() {
            return BUDGET;
        }
    }

    static final class SkipHeapInternals implements ExecutionCondition {
        @Override
        public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
            return context.getTestMethod()
                            .filter(
                                    test ->
                                            test.getName()
                                                    .equals("testIncrementalCleanupWholeState"))
                            .isPresent()
                    ? ConditionEvaluationResult.disabled("it casts the state to AbstractHeapState")
                    : ConditionEvaluationResult.enabled(null);
        }
    }

    abstract Budget budget();

    @Override
    protected boolean incrementalCleanupSupported() {
        return true;
    }

    /** Takes checkpoints, or canonical savepoints for a state that is cleaned in full snapshots. */
    @Override
    protected StateBackendTestContext createStateBackendTestContext(TtlTimeProvider clock) {
        return new StateBackendTestContext(clock) {
            private boolean isCleanedInFullSnapshots;

            @Override
            protected StateBackend createStateBackend() {
                return budget().backend();
            }

            @Override
            public <N, S extends State, V> S createState(
                    StateDescriptor<S, V> descriptor, N namespace) throws Exception {
                isCleanedInFullSnapshots =
                        descriptor.getTtlConfig().getCleanupStrategies().inFullSnapshot();
                return super.createState(descriptor, namespace);
            }

            @Override
            public KeyedStateHandle takeSnapshot() throws Exception {
                return isCleanedInFullSnapshots
                        ? Slot.canonicalSavepoint(getKeyedStateBackend())
                        : super.takeSnapshot();
            }
        };
    }
}
