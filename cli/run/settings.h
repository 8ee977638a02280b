/* The command line of `sill run`, checked and converted. */
#ifndef CLI_SETTINGS_H
#define CLI_SETTINGS_H

#include "output/format.h"
#include "output/outputs.h"
#include "query/query.h"

struct settings {
    struct query query;
    const char *const *inputs;
    size_t input_count;
    const char *outputs[OUTPUT_KINDS]; /* As output_init() takes them. */
    enum format format;
    uint64_t memory_bytes;
    int64_t idle_timeout_us; /* 0 if there is none. */

    const char *state; /* NULL for a temporary folder, and no checkpoints. */
    const char *temporary_parent;
    struct pace checkpoint_pace;
    uint64_t checkpoints_kept;
    bool rewinds;
    int64_t rewind_id;
};

#endif
