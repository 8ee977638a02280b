package io.sill.jobs.harness;

import io.sill.jobs.source.Gate;

/**
 * Asks for a checkpoint every so many events, and holds the source until the barrier has left. So
 * every backend checkpoints the same state, however fast it runs.
 */
final class CheckpointGate implements Gate {
    // Flink copies the gate into its task, so the two meet in static fields: one job at a time.
    static volatile Runnable trigger;
    static volatile Moment start;

    private static final long serialVersionUID = 1;

    private final long eventsApart;
    private long limit;
    private boolean asked;

    CheckpointGate(long eventsApart) {
        this.eventsApart = eventsApart;
        this.limit = eventsApart;
    }

    @Override
    public void started(long next) {
        start = Moment.now();
    }

    @Override
    public long limit(long next) {
        if (next == limit && !asked) {
            asked = true;
            trigger.run();
        }
        return limit;
    }

    @Override
    public void checkpointed() {
        if (asked) {
            asked = false;
            limit += eventsApart;
        }
    }
}
