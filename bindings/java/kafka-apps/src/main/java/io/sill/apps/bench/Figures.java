package io.sill.apps.bench;

import io.sill.apps.harness.SillMetrics;

/** What one backend did in one run. The digest is of the results, in whatever order they came. */
record Figures(Meter.Reading reading, SillMetrics sill, long digest) {}
