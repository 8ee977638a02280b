package io.sill.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.sill.internal.NativeStore;

import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.StoreSupplier;
import org.apache.kafka.streams.state.WindowStore;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Runs one of Kafka's test bases in a pool of a given size. Their few rows fit any budget, so under
 * the least one every write is also spilled at once, and the class fails unless that wrote runs.
 */
public final class Budget implements BeforeAllCallback, AfterAllCallback {
    private final boolean spills;
    private final List<StateStore> stores = new ArrayList<>();
    private SharedPool pool;
    private long spilledWrites;

    private Budget(boolean spills) {
        this.spills = spills;
    }

    public static Budget normal() {
        return new Budget(false);
    }

    public static Budget spilling() {
        return new Budget(true);
    }

    @Override
    public void beforeAll(ExtensionContext context) {
        pool =
                SharedPool.join(
                        Settings.of(spills ? Map.of(SillConfig.MEMORY_BYTES, 1 << 20) : Map.of()));
        assertThat(pool.options.memoryBytes()).isEqualTo(spills ? 1 << 20 : 256 << 20);
    }

    @Override
    public void afterAll(ExtensionContext context) {
        stores.forEach(StateStore::close);
        pool.leave();
        if (spills) {
            assertThat(spilledWrites).as("writes that were spilled").isGreaterThan(50);
        }
    }

    /** The bases open second stores beside their first, so each needs a directory of its own. */
    public String nextName() {
        return "store-" + stores.size();
    }

    /** The supplier, with its stores under this budget. */
    public <S extends StoreSupplier<?>> S apply(Class<S> type, S supplier) {
        return intercept(
                type,
                supplier,
                result -> result instanceof SillStore store ? watch(store) : result);
    }

    private StateStore watch(SillStore store) {
        stores.add(store);
        Class<? extends StateStore> type =
                switch (store.layout.kind()) {
                    case KEY_VALUES -> KeyValueStore.class;
                    case WINDOWS, DUPLICATES -> WindowStore.class;
                    case SESSIONS -> SessionStore.class;
                };
        return !spills
                ? store
                : intercept(
                        type,
                        store,
                        result -> {
                            spilledWrites += store.isOpen() && spill(store) ? 1 : 0;
                            return result;
                        });
    }

    /** Returns whether there was anything to spill. */
    static boolean spill(SillStore store) {
        NativeStore files = store.state().store();
        long before = files.stats().spills();
        store.state()
                .read(
                        entries -> {
                            entries.flush();
                            files.spill();
                            return null;
                        });
        return files.stats().spills() > before;
    }

    private static <T> T intercept(Class<T> type, Object target, Function<Object, Object> after) {
        return type.cast(
                Proxy.newProxyInstance(
                        type.getClassLoader(),
                        new Class<?>[] {type},
                        (proxy, method, arguments) -> {
                            try {
                                return after.apply(method.invoke(target, arguments));
                            } catch (InvocationTargetException e) {
                                throw e.getCause();
                            }
                        }));
    }
}
