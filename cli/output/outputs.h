/* All that a run writes. A checkpoint covers them all, so they start, flush and sync as one. */
#ifndef CLI_OUTPUTS_H
#define CLI_OUTPUTS_H

#include "output.h"

enum output_kind {
    OUTPUT_RESULTS,
    OUTPUT_LATE_ROWS,
    OUTPUT_BAD_ROWS,
    OUTPUT_KINDS
};

struct outputs {
    struct output of[OUTPUT_KINDS];
};

/* The option that names such an output, such as "--output", and what it holds: "results". */
const char *output_option(enum output_kind kind);
const char *output_contents(enum output_kind kind);

/* Takes a path for each kind, as output_init() does. */
void outputs_init(struct outputs *outputs, const char *const *paths);
void outputs_free(struct outputs *outputs);

/* Opens or makes the files, and only if all is well cuts off what was not adopted. With `durable`,
 * their names will survive a power loss. */
enum outcome outputs_start(struct outputs *outputs, bool durable);

static inline bool outputs_have_started(const struct outputs *outputs)
{
    return outputs->of[OUTPUT_RESULTS].fd >= 0;
}

enum outcome outputs_flush(struct outputs *outputs);
enum outcome outputs_sync(const struct outputs *outputs);

#endif
