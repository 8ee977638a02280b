package io.sill.internal;

/** The key groups from {@code first} up to, but not including, {@code end}. */
public record Groups(int first, int end) {
    public Groups {
        if (first < 0 || end <= first) {
            throw new IllegalArgumentException("[" + first + ", " + end + ") holds no key groups");
        }
    }

    public boolean contains(int group) {
        return group >= first && group < end;
    }
}
