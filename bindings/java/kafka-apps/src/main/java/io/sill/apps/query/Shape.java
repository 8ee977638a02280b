package io.sill.apps.query;

import java.time.Duration;

/**
 * The settings of a {@link Query}.
 *
 * @param window a window's size, a session's gap, or how far a join looks each way
 * @param retention for aggregations; that of a join follows from its window
 */
public record Shape(
        Duration window, Duration grace, Duration retention, boolean emitOnClose, boolean caching) {
    /** How many hopping windows an event is in. */
    public static final int HOPS = 4;

    public Duration hop() {
        return window.dividedBy(HOPS);
    }
}
