#include "run.h"

#include <inttypes.h>

#include "common/signals.h"
#include "common/units.h"
#include "inputs.h"
#include "pipeline.h"
#include "query/description.h"
#include "resume.h"
#include "state.h"

struct run {
    const struct settings *settings;
    struct progress progress;
    struct outputs outputs;
    struct state state;
    struct checkpointer checkpointer;
};

/* Everything that can refuse the command comes here, before the output or a checkpoint changes. */
static enum outcome prepare(struct run *run)
{
    const struct settings *settings = run->settings;
    struct progress *progress = &run->progress;
    description_add_query(&progress->query, &settings->query);
    text_printf(&progress->query, "--format \"%s\"\n", format_name(settings->format));
    progress->input_count = settings->input_count;
    progress->inputs = allocate(settings->input_count, sizeof *progress->inputs);
    progress->place = PLACE_START;
    progress->newest_us = INT64_MIN;
    TRY(inputs_identify(settings, progress->inputs));
    TRY(state_open(&run->state, settings));
    if (!run->state.has_checkpoint) {
        return SUCCESS;
    }
    const struct slice metadata = {run->state.metadata.data, run->state.metadata.size};
    return resume_adopt(settings, metadata, progress, &run->outputs);
}

static enum outcome resume(struct run *run)
{
    sill_windows_info info = SILL_WINDOWS_INFO_INIT;
    sill_error error = {0};
    TRY(outcome_of(sill_windows_get_info(run->state.windows, &info, &error), &error));
    resume_announce(run->settings, &run->progress, run->state.checkpoint_id, info.firing);
    return outputs_start(&run->outputs, true);
}

static void warn_if_results_must_wait(const struct run *run)
{
    const struct query *query = &run->settings->query;
    const struct progress *progress = &run->progress;
    if (query->has_delay || query_fires_early(query) || query->window_kind == SILL_WINDOW_GLOBAL ||
        run->settings->idle_timeout_us > 0) {
        return;
    }
    for (uint64_t i = progress->inputs_done; i < progress->input_count; i++) {
        if (progress->inputs[i].is_pipe) {
            report("without --delay, no window fires until %s ends",
                   source_label(run->settings->inputs[i]));
            return;
        }
    }
}

static enum outcome compute(struct run *run)
{
    warn_if_results_must_wait(run);
    struct pipeline pipeline = {
        .settings = run->settings,
        .windows = run->state.windows,
        .progress = &run->progress,
        .outputs = &run->outputs,
        .checkpointer = &run->checkpointer,
        .gauge = gauge_start(run->settings, &run->progress, &run->state),
    };
    /* After a bad row too, the results so far are written and a begun checkpoint is kept. */
    const enum outcome computed = pipeline_run(&pipeline);
    const enum outcome flushed = outputs_flush(&run->outputs);
    const enum outcome saved = checkpointer_wait(&run->checkpointer);
    TRY(computed);
    TRY(flushed);
    TRY(saved);
    if (run->settings->state == NULL) {
        return SUCCESS;
    }
    TRY(state_clear(&run->state));
    run->progress.finished = true;
    return checkpointer_save(&run->checkpointer);
}

static enum outcome summarise(const struct run *run)
{
    const struct tally *tally = &run->progress.tally;
    const uint64_t rows = tally_rows(tally);
    jump_conclude(&run->progress.jump, run->settings, rows);
    report("%" PRIu64 " row%s read = %" PRIu64 " counted + %" PRIu64 " late + %" PRIu64
           " in no window + %" PRIu64 " set aside",
           rows, plural(rows), tally->counted, tally->late, tally->in_no_window, tally->set_aside);
    if (tally->partly_late > 0) {
        report("%" PRIu64 " of those counted came late for some of their windows",
               tally->partly_late);
    }
    sill_store_stats stats = SILL_STORE_STATS_INIT;
    sill_error error = {0};
    TRY(outcome_of(sill_store_get_stats(run->state.store, &stats, &error), &error));
    report("%" PRIu64 " result%s written; %s of state %s", tally->results, plural(tally->results),
           size_label(stats.spilled_bytes).string,
           run->settings->state != NULL ? "spilled or checkpointed" : "spilled");
    return SUCCESS;
}

static enum outcome execute(struct run *run)
{
    TRY(prepare(run));
    TRY(state_start(&run->state, run->settings));
    run->checkpointer = (struct checkpointer){
        .settings = run->settings,
        .store = run->state.store,
        .outputs = &run->outputs,
        .progress = &run->progress,
        .id = run->state.checkpoint_id,
    };
    checkpointer_start(&run->checkpointer);
    if (run->state.has_checkpoint) {
        TRY(resume(run));
    }
    /* A crash just after the last checkpoint leaves only the older ones to be dropped. */
    TRY(run->progress.finished ? checkpointer_drop_old(&run->checkpointer) : compute(run));
    return summarise(run);
}

enum outcome run_with(const struct settings *settings)
{
    signals_catch_stop_requests();
    struct run run = {.settings = settings};
    outputs_init(&run.outputs, settings->outputs);
    const enum outcome outcome = execute(&run);
    state_close(&run.state);
    outputs_free(&run.outputs);
    progress_free(&run.progress);
    return outcome;
}
