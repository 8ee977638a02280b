/* A sweep that has at least one run, for people and for programs. */
#ifndef CLI_BENCH_VIEWS_H
#define CLI_BENCH_VIEWS_H

#include "sweep.h"

void view_as_table(struct text *out, const struct sweep *sweep);
void view_as_json(struct text *out, const struct sweep *sweep);
void view_as_page(struct text *out, const struct sweep *sweep);

#endif
