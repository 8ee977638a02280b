package io.sill.flink;

import org.apache.flink.runtime.state.CheckpointStorage;
import org.apache.flink.runtime.state.ConfigurableStateBackend;
import org.apache.flink.runtime.state.StateBackendTestBase;
import org.apache.flink.runtime.state.storage.FileSystemCheckpointStorage;
import org.apache.flink.testutils.junit.extensions.parameterized.Parameter;
import org.apache.flink.testutils.junit.extensions.parameterized.ParameterizedTestExtension;
import org.apache.flink.testutils.junit.extensions.parameterized.Parameters;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

import java.nio.file.Path;
import java.util.List;

@ExtendWith(ParameterizedTestExtension.class)
abstract class StateBackendTest extends StateBackendTestBase<SillStateBackend> {
    static final class Normal extends StateBackendTest {
        @RegisterExtension static final Budget BUDGET = Budget.normal();

        @Override
        protected ConfigurableStateBackend getStateBackend() {
            return BUDGET.backend();
        }
    }

    static final class Spilling extends StateBackendTest {
        @RegisterExtension static final Budget BUDGET = Budget.tight();

        @Override
        protected ConfigurableStateBackend getStateBackend() {
            return BUDGET.backend();
        }
    }

    @TempDir static Path checkpoints;

    /** The base class runs only as a template, which needs a parameter. */
    @Parameter public String storage;

    @Parameters(name = "{0}")
    public static List<String> storages() {
        return List.of("files");
    }

    @Override
    protected CheckpointStorage getCheckpointStorage() {
        return new FileSystemCheckpointStorage(checkpoints.toUri(), 0);
    }

    @Override
    protected boolean isSerializerPresenceRequiredOnRestore() {
        return false;
    }

    @Override
    protected boolean supportsAsynchronousSnapshots() {
        return true;
    }

    @Override
    protected boolean isSafeToReuseKVState() {
        return true;
    }
}
