package io.sill.jobs.source;

import java.io.Serializable;

/** Holds a {@link GatedSequence} back, so that checkpoints and failures fall at known events. */
public interface Gate extends Serializable {
    /** The source has got this far, and may go on up to the number returned, which it excludes. */
    long limit(long next);

    /** The source starts at this number, which is above zero after a restore. */
    default void started(long next) {}

    /** A checkpoint's barrier has left the source. */
    default void checkpointed() {}
}
