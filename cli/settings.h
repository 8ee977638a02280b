/* The command line of `sill run`, checked and converted. */
#ifndef CLI_SETTINGS_H
#define CLI_SETTINGS_H

#include "query.h"

struct settings {
    struct query query;
    const char *const *inputs;
    size_t input_count;
    const char *output; /* NULL for standard output. */
    uint64_t memory_bytes;

    const char *state; /* NULL for a temporary folder, and no checkpoints. */
    const char *temporary_parent;
    uint64_t checkpoint_rows; /* 0 if checkpoints go by the clock. */
    int64_t checkpoint_interval_us;
    uint64_t checkpoints_kept;
    bool rewinds;
    int64_t rewind_id;
};

#endif
