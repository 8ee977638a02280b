/* Enters each row in the run's progress once its fate is known, and copies it where that says. */
#ifndef CLI_ACCOUNTS_H
#define CLI_ACCOUNTS_H

#include "input/batch.h"
#include "progress.h"

/* All borrowed. */
struct accounts {
    const struct settings *settings;
    struct progress *progress;
    struct outputs *outputs;
};

/* For the batch's rows from `first` to before `end`, which the windows have just taken. */
enum outcome accounts_enter_rows(struct accounts accounts, const struct batch *batch, size_t first,
                                 size_t end);

/* For what follows the last of its rows. */
enum outcome accounts_close_batch(struct accounts accounts, const struct batch *batch);

#endif
