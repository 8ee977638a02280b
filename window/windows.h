/* The window operator's handle. Between calls nothing in it matters but the options: the rest is
 * working memory, which a few pages and one batch bound. */
#ifndef WINDOW_WINDOWS_H
#define WINDOW_WINDOWS_H

#include <pthread.h>

#include "window/batch.h"
#include "window/progress.h"
#include "window/storage.h"

struct sill_windows {
    pthread_mutex_t lock;
    struct grid grid;
    sill_aggregate aggregate;
    uint32_t group_count;

    struct storage storage;
    sill_table *progress_table;
    struct progress progress;

    struct batch batch;
    sill_page rows;
    sill_buffer scratch;
};

/* The calls' own work, which runs between loading and saving the progress. */

/* A refused event is no failure of the operator's: it is left in `refusal`. */
sill_status windows_add(sill_windows *windows, sill_event *events, size_t count, size_t *taken,
                        sill_status *refusal, sill_error *error);
sill_status windows_fire(sill_windows *windows, uint32_t panes_max, sill_pane_page *page,
                         sill_error *error);

#endif
