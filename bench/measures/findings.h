/* Single figures, each with the target that it is held to if it has one. */
#ifndef BENCH_FINDINGS_H
#define BENCH_FINDINGS_H

#include <stdbool.h>
#include <stddef.h>

enum {
    FINDINGS_MAX = 256,
};

enum bound {
    BOUND_NONE,
    BOUND_AT_LEAST,
    BOUND_AT_MOST,
};

/* Its strings are static. */
struct finding {
    const char *subject; /* A workload or a measure. */
    const char *label;
    double value;
    const char *unit;
    enum bound bound;
    double target;
};

struct findings {
    size_t count;
    struct finding list[FINDINGS_MAX];
    const char *subject; /* Of those that are added next. */
};

void findings_note(struct findings *findings, const char *label, double value, const char *unit);
void findings_hold(struct findings *findings, const char *label, double value, const char *unit,
                   enum bound bound, double target);

static inline bool finding_is_met(const struct finding *finding)
{
    return finding->bound == BOUND_AT_LEAST ? finding->value >= finding->target
                                            : finding->value <= finding->target;
}

#endif
