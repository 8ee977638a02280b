package io.sill.apps.bench;

/** What one backend did in one run. The digest is of the results, in whatever order they came. */
record Figures(Meter.Reading reading, long spilledBytes, long digest) {}
