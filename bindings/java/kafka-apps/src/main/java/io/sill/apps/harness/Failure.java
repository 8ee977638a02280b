package io.sill.apps.harness;

/** A check that did not hold. Its message is all that the user needs. */
public final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;

    public Failure(String message) {
        super(message);
    }

    public static void unless(boolean holds, String message) {
        if (!holds) {
            throw new Failure(message);
        }
    }
}
