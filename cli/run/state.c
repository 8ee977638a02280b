#include "state.h"

#include "common/scratch.h"

/* Mapped pages count as RSS. Of the 24 MiB that the command may take beyond --memory, the pool's
 * own allowance is 8, and code and buffers need most of the rest. */
#define MAPPED_BYTES_MAX ((uint64_t)4 << 20)

static enum outcome open_store(struct state *state, const struct settings *settings, uint32_t flags)
{
    sill_store_options options = SILL_STORE_OPTIONS_INIT;
    options.flags = flags;
    if (settings->rewinds) {
        options.flags |= SILL_STORE_AT_CHECKPOINT | SILL_STORE_MUST_EXIST;
        options.checkpoint_id = settings->rewind_id;
    }
    const char *folder =
        settings->state != NULL ? settings->state : text_string(&state->temporary_folder);
    sill_error error = {0};
    return outcome_of(sill_store_open(state->pool, folder, &options, &state->store, &error),
                      &error);
}

static enum outcome find_checkpoint(struct state *state, const struct settings *settings)
{
    sill_checkpoint_info info = SILL_CHECKPOINT_INFO_INIT;
    sill_error error = {0};
    const int64_t id = settings->rewinds ? settings->rewind_id : SILL_CHECKPOINT_CURRENT;
    const sill_status status =
        sill_store_find_checkpoint(state->store, id, 0, &info, &state->metadata, &error);
    state->has_checkpoint = status == SILL_OK;
    state->checkpoint_id = state->has_checkpoint ? info.id : 0;
    return status == SILL_NOT_FOUND ? SUCCESS : outcome_of(status, &error);
}

enum outcome state_open(struct state *state, const struct settings *settings)
{
    if (settings->state == NULL) {
        TRY(scratch_make(settings->temporary_parent, "sill", "make a folder in the --temp-dir",
                         &state->temporary_folder));
    }
    sill_pool_options options = SILL_POOL_OPTIONS_INIT;
    options.memory_bytes = settings->memory_bytes;
    options.mapped_bytes_max = MAPPED_BYTES_MAX;
    sill_error error = {0};
    TRY(outcome_of(sill_pool_open(&options, &state->pool, &error), &error));
    TRY(open_store(state, settings, settings->rewinds ? SILL_STORE_READ_ONLY : 0));
    return find_checkpoint(state, settings);
}

/* Each open bucket takes memory that cannot spill, so they must stay few however short the windows
 * are. Without a delay, nothing is freed before the end anyway. The span is stored, and a run
 * resumes only with the same, so this rule is part of the format. */
static int64_t bucket_span_us(const struct query *query)
{
    enum {
        OPEN_BUCKETS = 100
    };
    if (!query->has_delay) {
        return INT64_MAX;
    }
    /* Local windows share no slices, so all that overlap are open at once. */
    const int64_t overlap_us = query_has_local_windows(query) ? query->grid.size_us : 0;
    return query->delay_us / OPEN_BUCKETS + query->lateness_us / OPEN_BUCKETS +
           overlap_us / OPEN_BUCKETS;
}

static sill_windows_options windows_options(const struct query *query,
                                            const sill_aggregate *aggregate)
{
    sill_windows_options options = SILL_WINDOWS_OPTIONS_INIT;
    if (query_has_local_windows(query)) {
        options.kind = SILL_WINDOW_GIVEN;
    } else {
        options.kind = query->window_kind;
        options.size = query->grid.size_us;
        options.slide = query->window_kind == SILL_WINDOW_SLIDING ? query->grid.slide_us : 0;
        options.offset = query->grid.offset_us;
        options.gap = query->gap_us;
    }
    options.lateness = query->lateness_us;
    options.early = (sill_trigger){.count = query->early.rows, .period = query->early.interval_us};
    options.mode = query->mode;
    options.bucket_span = bucket_span_us(query);
    options.aggregate = aggregate;
    return options;
}

enum outcome state_start(struct state *state, const struct settings *settings)
{
    if (settings->rewinds) {
        sill_store_close(state->store);
        state->store = NULL;
        TRY(open_store(state, settings, 0));
    }
    const struct query *query = &settings->query;
    sill_error error = {0};
    TRY(outcome_of(
        sill_measures_open(query->measures, query->measure_count, &state->aggregate, &error),
        &error));
    const sill_windows_options options = windows_options(query, state->aggregate);
    return outcome_of(sill_windows_open(state->store, "run", &options, &state->windows, &error),
                      &error);
}

enum outcome state_clear(struct state *state)
{
    sill_windows_close(state->windows);
    state->windows = NULL;
    const sill_range everything = SILL_RANGE_ALL;
    sill_error error = {0};
    for (size_t i = 0;; i++) {
        sill_table *table = NULL;
        const sill_status status = sill_store_table_at(state->store, i, &table, &error);
        if (status == SILL_NOT_FOUND) {
            return SUCCESS;
        }
        TRY(outcome_of(status, &error));
        TRY(outcome_of(sill_table_delete_range(table, &everything, &error), &error));
    }
}

void state_close(struct state *state)
{
    sill_windows_close(state->windows);
    sill_store_close(state->store);
    sill_pool_close(state->pool);
    sill_measures_close(state->aggregate);
    sill_buffer_free(&state->metadata);
    if (state->temporary_folder.size > 0) {
        (void)scratch_remove(text_string(&state->temporary_folder));
    }
    text_free(&state->temporary_folder);
}
