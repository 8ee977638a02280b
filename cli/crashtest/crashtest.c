#include "crashtest.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/scratch.h"
#include "common/signals.h"
#include "crashtest_audit.h"
#include "crashtest_victim.h"

enum {
    ROUNDS_PER_STORE = 40 /* So that some kills strike while a store is being made. */
};

/* What one round hands to the next. */
struct history {
    bool has_store;
    struct model model;
    struct model next;
};

/* Takes the model through the steps that returned, and gives the kind of the one in flight. */
static enum step_kind replay(struct crashtest *test, struct history *history,
                             const struct plan *plan, uint64_t step_count)
{
    uint64_t random = plan->steps_seed;
    struct step step = {.kind = STEP_OPEN};
    for (uint64_t i = 0; i < step_count; i++) {
        test->steps[step.kind]++;
        model_take(&history->model, &step);
        model_choose(&history->model, &random, &step);
    }
    history->next = history->model;
    model_take(&history->next, &step);
    return step.kind;
}

static enum outcome run_round(struct crashtest *test, struct history *history, uint64_t seed)
{
    const char *folder = text_string(&test->folder);
    if (test->kills % ROUNDS_PER_STORE == 0) {
        TRY(scratch_empty(folder));
        model_reset(&history->model);
        history->has_store = false;
    }
    const struct plan plan = plan_of(seed);
    struct last_words words;
    TRY(victim_run(folder, &history->model, &plan, &words));
    const enum step_kind in_flight = replay(test, history, &plan, words.steps);
    history->has_store |= words.steps > 0;

    struct audit audit = {folder, !history->has_store, .sure = &history->model,
                          .next = &history->next};
    const enum outcome outcome = audit_run(&audit);
    if (outcome != SUCCESS) {
        return FAIL(outcome, "that was after a kill in step %" PRIu64 " (%s)", words.steps,
                    step_names[in_flight]);
    }
    if (audit.found == &history->next) {
        history->model = history->next;
    }
    test->kills++;
    test->kills_in[in_flight]++;
    test->spills += words.spills;
    test->merges += words.merges;
    test->checked_checkpoints += history->model.kept_count;
    test->checked_entries += audit.entries;
    return SUCCESS;
}

static enum outcome run_rounds(struct crashtest *test)
{
    struct history *history = allocate(1, sizeof *history);
    uint64_t random = test->seed;
    enum outcome outcome = SUCCESS;
    while (outcome == SUCCESS && test->kills < test->rounds) {
        outcome = signals_stop_requested() ? FAIL(FAILURE, "stopped on request")
                                           : run_round(test, history, random_next(&random));
    }
    free(history);
    return outcome;
}

static enum outcome run_in_new_folder(struct crashtest *test)
{
    TRY(scratch_make(test->parent, "sill-crashtest", "make a folder in", &test->folder));
    const char *folder = text_string(&test->folder);
    const enum outcome outcome = run_rounds(test);
    if (outcome == DAMAGED_STORE) {
        return FAIL(outcome, "round %" PRIu64 " of --seed %" PRIu64 " failed; its store is in %s",
                    test->kills + 1, test->seed, folder);
    }
    TRY(scratch_remove(folder));
    return outcome;
}

enum outcome crashtest_run(struct crashtest *test)
{
    signals_catch_stop_requests();
    const bool made_parent = mkdir(test->parent, 0700) == 0;
    if (!made_parent && errno != EEXIST) {
        return FAIL_ERRNO("make the folder", test->parent);
    }
    const enum outcome outcome = run_in_new_folder(test);
    if (made_parent) {
        rmdir(test->parent); /* It stays if it holds evidence, or another's files. */
    }
    return outcome;
}
