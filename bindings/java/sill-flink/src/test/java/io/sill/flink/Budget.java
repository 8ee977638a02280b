package io.sill.flink;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.runtime.state.AbstractKeyedStateBackend;
import org.apache.flink.runtime.state.ConfigurableStateBackend;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.OperatorStateBackend;
import org.apache.flink.runtime.state.StateBackend;
import org.apache.flink.runtime.state.StateBackend.KeyedStateBackendParameters;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Makes the backends of a test class, and checks afterwards that those on a tight budget spilled.
 *
 * <p>Flink's tests hold a few kilobytes, which fit even the least budget. So a tight budget also
 * moves everything to disk when a key is selected: every time at first, and then now and again.
 */
final class Budget implements AfterEachCallback, AfterAllCallback {
    private static final int FIRST_SELECTIONS = 40;
    private static final int SELECTIONS_PER_LATER_SPILL = 97;

    private final boolean isTight;
    private final List<KeyedStateBackend<?>> backends = new ArrayList<>();

    /** Without those that checkpoints cause. */
    private final AtomicLong spills = new AtomicLong();

    private Budget(boolean isTight) {
        this.isTight = isTight;
    }

    static Budget normal() {
        return new Budget(false);
    }

    static Budget tight() {
        return new Budget(true);
    }

    ConfigurableStateBackend backend() {
        MemorySize size = MemorySize.ofMebiBytes(isTight ? 1 : 256);
        return new Watched(Slot.sill(SillOptions.FIXED_MEMORY_PER_SLOT.key(), size.toString()));
    }

    /** Sill's backend, whose keyed backends this class hears of. */
    private final class Watched implements ConfigurableStateBackend {
        private static final long serialVersionUID = 1L;

        private final SillStateBackend sill;

        Watched(SillStateBackend sill) {
            this.sill = sill;
        }

        @Override
        public StateBackend configure(ReadableConfig config, ClassLoader classLoader) {
            return new Watched(sill.configure(config, classLoader));
        }

        @Override
        public <K> AbstractKeyedStateBackend<K> createKeyedStateBackend(
                KeyedStateBackendParameters<K> parameters) throws IOException {
            var backend = (SillKeyedStateBackend<K>) sill.createKeyedStateBackend(parameters);
            backends.add(backend);
            if (isTight) {
                AtomicInteger selections = new AtomicInteger();
                backend.registerKeySelectionListener(
                        key -> spillIfDue(backend.catalog(), selections.incrementAndGet()));
            }
            return backend;
        }

        @Override
        public OperatorStateBackend createOperatorStateBackend(
                OperatorStateBackendParameters parameters) throws Exception {
            return sill.createOperatorStateBackend(parameters);
        }
    }

    private void spillIfDue(Catalog catalog, int selections) {
        if (selections <= FIRST_SELECTIONS || selections % SELECTIONS_PER_LATER_SPILL == 0) {
            long before = catalog.store().stats().spills();
            catalog.flush();
            catalog.store().spill();
            spills.addAndGet(catalog.store().stats().spills() - before);
        }
    }

    @Override
    public void afterEach(ExtensionContext context) {
        backends.forEach(KeyedStateBackend::dispose);
        backends.clear();
    }

    @Override
    public void afterAll(ExtensionContext context) {
        if (isTight) {
            assertThat(spills).as("spills").hasValueGreaterThan(FIRST_SELECTIONS);
        }
    }
}
