package io.sill.flink;

import org.apache.flink.runtime.state.StateBackend;
import org.apache.flink.runtime.state.StateBackendMigrationTestBase;
import org.apache.flink.testutils.junit.extensions.parameterized.Parameter;
import org.apache.flink.testutils.junit.extensions.parameterized.ParameterizedTestExtension;
import org.apache.flink.testutils.junit.extensions.parameterized.Parameters;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;

import java.util.List;

@ExtendWith(ParameterizedTestExtension.class)
abstract class MigrationTest extends StateBackendMigrationTestBase<StateBackend> {
    static final class Normal extends MigrationTest {
        @RegisterExtension static final Budget BUDGET = Budget.normal();

        @Override
        protected StateBackend getStateBackend() {
            return BUDGET.backend();
        }
    }

    static final class Spilling extends MigrationTest {
        @RegisterExtension static final Budget BUDGET = Budget.tight();

        @Override
        protected StateBackend getStateBackend() {
            return BUDGET.backend();
        }
    }

    /** The base class runs only as a template, which needs a parameter. */
    @Parameter public String storage;

    @Parameters(name = "{0}")
    public static List<String> storages() {
        return List.of("memory");
    }
}
