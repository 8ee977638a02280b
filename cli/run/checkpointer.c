#include "checkpointer.h"

#include "common/clock.h"

void checkpointer_start(struct checkpointer *checkpointer)
{
    checkpointer->tally = checkpointer->progress->tally;
    checkpointer->began_us = clock_steady_us();
}

uint64_t checkpointer_rows_allowed(const struct settings *settings, uint64_t rows_read)
{
    const uint64_t every = settings->checkpoint_pace.rows;
    return settings->state == NULL || every == 0 ? UINT64_MAX : every - rows_read % every;
}

enum outcome checkpointer_drop_old(const struct checkpointer *checkpointer)
{
    /* Ids count up from 1 without gaps, after a rewind too. */
    const uint64_t kept = checkpointer->settings->checkpoints_kept;
    if ((uint64_t)checkpointer->id <= kept) {
        return SUCCESS;
    }
    const int64_t oldest_kept = checkpointer->id - (int64_t)kept + 1;
    sill_error error = {0};
    return outcome_of(sill_store_commit(checkpointer->store, oldest_kept, &error), &error);
}

static enum outcome finish(const struct checkpointer *checkpointer)
{
    if (outputs_sync(checkpointer->outputs) != SUCCESS) {
        sill_checkpoint_cancel(checkpointer->checkpoint);
        return FAILURE;
    }
    sill_error error = {0};
    TRY(outcome_of(sill_checkpoint_finish(checkpointer->checkpoint, NULL, &error), &error));
    return checkpointer_drop_old(checkpointer);
}

static void *finish_on_thread(void *argument)
{
    struct checkpointer *checkpointer = argument;
    checkpointer->outcome = finish(checkpointer);
    checkpointer->thread_is_done = true;
    return NULL;
}

enum outcome checkpointer_wait(struct checkpointer *checkpointer)
{
    if (!checkpointer->is_under_way) {
        return SUCCESS;
    }
    pthread_join(checkpointer->thread, NULL);
    checkpointer->is_under_way = false;
    return checkpointer->outcome;
}

static enum outcome begin(struct checkpointer *checkpointer)
{
    TRY(checkpointer_wait(checkpointer));
    TRY(outputs_flush(checkpointer->outputs));
    for (size_t i = 0; i < OUTPUT_KINDS; i++) {
        checkpointer->progress->outputs[i] =
            hasher_fingerprint(checkpointer->outputs->of[i].hasher);
        checkpointer->progress->output_is_file[i] = checkpointer->outputs->of[i].is_file;
    }
    checkpointer->id++;
    checkpointer_start(checkpointer);

    struct text metadata = {0};
    progress_encode(checkpointer->progress, &metadata);
    sill_error error = {0};
    const sill_status status = sill_checkpoint_begin(checkpointer->store, checkpointer->id,
                                                     (sill_bytes){metadata.data, metadata.size},
                                                     &checkpointer->checkpoint, &error);
    text_free(&metadata);
    return outcome_of(status, &error);
}

enum outcome checkpointer_save(struct checkpointer *checkpointer)
{
    TRY(begin(checkpointer));
    return finish(checkpointer);
}

/* By rows, a long firing counts the rows that it writes. By the clock, a quiet pipe gets no
 * checkpoints, and a slow disk gets fewer rather than hold up the run. */
static bool is_due(const struct checkpointer *checkpointer, bool is_firing)
{
    if (checkpointer->settings->state == NULL) {
        return false;
    }
    const struct tally *then = &checkpointer->tally;
    const struct tally *now = &checkpointer->progress->tally;
    const uint64_t every = checkpointer->settings->checkpoint_pace.rows;
    if (every > 0) {
        return tally_rows(now) / every != tally_rows(then) / every ||
               (is_firing && now->results - then->results >= every);
    }
    const bool has_moved = tally_rows(now) != tally_rows(then) || now->results != then->results;
    return has_moved && !checkpointer->is_under_way &&
           clock_steady_us() - checkpointer->began_us >=
               checkpointer->settings->checkpoint_pace.interval_us;
}

static bool has_ended_unseen(const struct checkpointer *checkpointer)
{
    return checkpointer->is_under_way && checkpointer->thread_is_done;
}

bool checkpointer_needs_poll(const struct checkpointer *checkpointer, bool is_firing)
{
    return has_ended_unseen(checkpointer) || is_due(checkpointer, is_firing);
}

enum outcome checkpointer_poll(struct checkpointer *checkpointer, bool is_firing)
{
    if (has_ended_unseen(checkpointer)) {
        TRY(checkpointer_wait(checkpointer));
    }
    if (!is_due(checkpointer, is_firing)) {
        return SUCCESS;
    }
    TRY(begin(checkpointer));
    checkpointer->thread_is_done = false;
    checkpointer->is_under_way =
        pthread_create(&checkpointer->thread, NULL, finish_on_thread, checkpointer) == 0;
    return checkpointer->is_under_way ? SUCCESS : finish(checkpointer);
}
