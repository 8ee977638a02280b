/* What the commands of a script share. script.c says how a script is written. */
#ifndef TESTS_WINDOW_SCRIPT_H
#define TESTS_WINDOW_SCRIPT_H

#include <stdio.h>

#include "job.h"
#include "window/cluster.h"

enum way {
    AS_IT_IS,
    SPILLING,
    RESTORING,
    WAY_COUNT,
};

struct script {
    enum way way;
    struct job job;
    struct cluster cluster;
    sill_checkpoint *begun;
    FILE *output;
    char *words; /* What is left of the command. */
};

struct command {
    const char *name;
    void (*run)(struct script *script);
};

/* Each list ends with a NULL name. */
extern const struct command window_commands[];
extern const struct command store_commands[];
extern const struct command rescale_commands[];

#define PRINT(script, ...) REQUIRE(fprintf((script)->output, __VA_ARGS__) >= 0, "cannot print")

/* NULL after the last. */
static inline char *next_word(struct script *script)
{
    return strsep(&script->words, " ");
}

/* A number, "min" or "max". */
int64_t parse_number(const char *word);

#endif
