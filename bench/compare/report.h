/* Cells and findings as tables for people, and as JSON for programs. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "harness/cell.h"
#include "measures/findings.h"

#include <stdio.h>

/* The cells of a workload are adjacent, and ratios are to the first of them. `count` is not 0. */
void report_table(FILE *file, const struct cell *cells, size_t count);
/* `resized` says that they were not taken at the size that the targets are meant for. */
void report_findings(FILE *file, const struct findings *findings, bool resized);
/* A list with a record for each cell, which has a "workload", and then one for each finding, which
 * has a "measure". */
void report_json(FILE *file, const struct cell *cells, size_t count,
                 const struct findings *findings);

#endif
