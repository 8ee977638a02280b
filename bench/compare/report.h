/* Cells as a table for people, and as JSON for programs. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "harness/cell.h"

#include <stdio.h>

/* The cells of a workload are adjacent, and ratios are to the first of them. `count` is not 0. */
void report_table(FILE *file, const struct cell *cells, size_t count);
/* A list with one record for each cell. */
void report_json(FILE *file, const struct cell *cells, size_t count);

#endif
