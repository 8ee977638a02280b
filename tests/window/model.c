/* Seeded random streams against a naive model. The operator must give the model's panes in the
 * model's order, whatever its budget, its batch and page sizes, and its spills and crashes. */
#include <stdlib.h>

#include "stream.h"

enum {
    GROUPS = 3
};

/* A reading of the clock, which comes before an event. */
struct tick {
    size_t event;
    int64_t clock;
};

/* A stream, and what the reference made of it. */
struct model {
    struct reference reference;
    struct stream stream;
    sill_event judged[EVENTS_MAX];
    struct tick ticks[EVENTS_MAX + 1]; /* The last lies at the end, and is never read. */
};

static struct model *model_run(sill_windows_options options, size_t event_count, uint64_t *random)
{
    struct model *model = calloc(1, sizeof *model);
    REQUIRE(model != NULL, "no memory");
    model->reference = (struct reference){.options = options, .watermark = INT64_MIN};
    model->stream.count = event_count;
    stream_fill(&model->stream, options.kind, GROUPS, random);
    struct tick *tick = model->ticks;
    for (size_t i = 0; i < event_count; i++) {
        if (random_below(random, 20) == 0) { /* Now and then the clock is set back. */
            *tick = (struct tick){i, model->reference.clock + random_below(random, 20) - 2};
            reference_advance_clock(&model->reference, tick++->clock);
        }
        model->judged[i] = model->stream.events[i];
        reference_add(&model->reference, &model->judged[i]);
    }
    tick->event = event_count;
    return model;
}

/* How to run the operator. A list of them ends with zeros. */
struct manner {
    uint64_t memory_bytes;
    uint32_t pool_flags;
    int64_t bucket_span;
    int64_t batch_max;
    int64_t panes_max;
    size_t mishaps; /* About how many. */
};

/* How many events and ticks have gone in, and how many panes have come out. */
struct position {
    size_t events;
    size_t ticks;
    size_t panes;
};

struct run {
    struct model *model;
    struct manner manner;
    uint64_t *random;
    struct job job;
    struct position now;
    struct position saved;
    size_t next_mishap; /* In events and panes together. */
};

static void add_some(struct run *run, size_t left)
{
    const size_t wanted = 1 + (size_t)random_below(run->random, run->manner.batch_max);
    size_t taken;
    OK(sill_windows_add(run->job.windows, run->model->stream.events + run->now.events,
                        wanted < left ? wanted : left, &taken, &test_error));
    for (; taken > 0; taken--, run->now.events++) {
        const sill_event *event = &run->model->stream.events[run->now.events];
        const sill_event *judged = &run->model->judged[run->now.events];
        REQUIRE(event->outcome == judged->outcome && event->session == judged->session,
                "event %zu has the wrong outcome or session", run->now.events);
    }
}

static void feed(struct run *run)
{
    const struct tick *tick = &run->model->ticks[run->now.ticks];
    if (run->now.events < tick->event) {
        add_some(run, tick->event - run->now.events);
    } else if (tick->event < run->model->stream.count && !job_is_firing(&run->job)) {
        OK(sill_windows_advance_clock(run->job.windows, tick->clock, &test_error));
        run->now.ticks++;
    }
}

static void fire_some(struct run *run)
{
    const uint32_t panes_max = 1 + (uint32_t)random_below(run->random, run->manner.panes_max);
    const sill_pane_page *page = &run->job.page;
    OK(sill_windows_fire(run->job.windows, panes_max, &run->job.page, &test_error));
    REQUIRE(page->count <= panes_max, "a page has too many panes");
    for (size_t i = 0; i < page->count; i++) {
        reference_check(&run->model->reference, run->now.panes++, &page->panes[i]);
    }
}

static void plan_mishap(struct run *run)
{
    const size_t work = run->model->stream.count + run->model->reference.fired.count;
    const size_t mishaps = run->manner.mishaps;
    run->next_mishap +=
        mishaps > 0 ? 1 + test_random_below(run->random, 2 * work / mishaps) : work + 1;
}

static void suffer_mishap(struct run *run)
{
    plan_mishap(run);
    switch (random_below(run->random, 6)) {
    case 0:
        job_crash(&run->job);
        run->now = run->saved;
        break;
    case 1:
        OK(sill_store_restore(run->job.store, SILL_CHECKPOINT_CURRENT, 0, &test_error));
        run->now = run->saved;
        break;
    case 2:
    case 3:
        OK(sill_store_spill(run->job.store, &test_error));
        break;
    default:
        job_checkpoint(&run->job);
        run->saved = run->now;
    }
}

static void run_operator(struct model *model, struct manner manner, uint64_t *random)
{
    struct run run = {.model = model, .manner = manner, .random = random};
    run.job = (struct job){.options = model->reference.options,
                           .memory_bytes = manner.memory_bytes,
                           .pool_flags = manner.pool_flags,
                           .group_count = GROUPS};
    run.job.options.bucket_span = manner.bucket_span;
    job_start(&run.job);
    if (manner.mishaps > 0) {
        job_checkpoint(&run.job);
    }
    plan_mishap(&run);
    while (run.now.events < model->stream.count || job_is_firing(&run.job)) {
        if (random_below(random, 2) == 0) {
            feed(&run);
        } else {
            fire_some(&run);
        }
        if (run.now.events + run.now.panes >= run.next_mishap) {
            suffer_mishap(&run);
        }
    }
    REQUIRE(run.now.panes == model->reference.fired.count, "%zu panes came, not %zu", run.now.panes,
            model->reference.fired.count);
    REQUIRE(job_all_entries(&run.job) == 0, "entries are left after the end of the input");
    job_end(&run.job);
}

static void compare_with_model(sill_windows_options options, size_t event_count,
                               const struct manner *manners, uint64_t seed, uint64_t *random)
{
    struct model *model = model_run(options, event_count, random);
    for (size_t i = 0; manners[i].memory_bytes > 0; i++) {
        test_context("SILL_SEED=%" PRIu64 ", kind %" PRIu32 ", mode %" PRIu32 ", manner %zu", seed,
                     options.kind, options.mode, i);
        run_operator(model, manners[i], random);
    }
    reference_free(&model->reference);
    free(model);
}

static const struct manner slice_manners[] = {
    {256 * MIB, 0, 0, EVENTS_MAX, 5000, 0},
    {1 * MIB, SILL_POOL_NO_WORKERS, 0, 1, 40, 0},
    {1 * MIB, 0, 0, 400, 300, 16},
    {1 * MIB, 0, INT64_MAX, 400, 300, 8},
    {16 * MIB, SILL_POOL_NO_WORKERS, 50, 30, 4, 8},
    {0},
};

START_TEST(windows_without_tracks_match_the_model)
{
    uint64_t random = test_seed(_i);
    const int64_t shape = random_below(&random, 10);
    const sill_window_kind kind = shape == 0  ? SILL_WINDOW_GLOBAL
                                  : shape < 3 ? SILL_WINDOW_TUMBLING
                                  : shape < 5 ? SILL_WINDOW_GIVEN
                                              : SILL_WINDOW_SLIDING;
    sill_windows_options options = random_options(kind, &random);
    options.lateness = kind == SILL_WINDOW_GIVEN ? 0 : options.lateness;
    compare_with_model(options, EVENTS_MAX, slice_manners, test_seed(_i), &random);
}
END_TEST

START_TEST(long_slides_match_the_model)
{
    uint64_t random = test_seed(_i);
    const sill_windows_options options = random_long_slide(&random);
    compare_with_model(options, 400, slice_manners, test_seed(_i), &random);
}
END_TEST

START_TEST(every_window_trigger_and_mode_matches_the_model)
{
    static const struct manner manners[] = {
        {256 * MIB, SILL_POOL_NO_WORKERS, 0, EVENTS_MAX, 5000, 0},
        {1 * MIB, 0, 0, 30, 4, 5},
        {0},
    };
    const uint64_t seed = test_seed(_i / KINDS);
    const sill_window_kind kind = (sill_window_kind)(_i % KINDS);
    uint64_t random = seed + kind;
    for (uint32_t mode = 0; mode < MODES; mode++) {
        for (enum trigger_kind early = 0; early < TRIGGER_KINDS; early++) {
            sill_windows_options options = random_options(kind, &random);
            options.mode = mode;
            options.early = random_trigger(early, &random);
            options.late =
                random_trigger((enum trigger_kind)random_below(&random, TRIGGER_KINDS), &random);
            compare_with_model(options, TEST_SANITIZED ? 100 : 200, manners, seed, &random);
        }
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("window model");
    tcase_add_loop_test(test_case(suite, "slices"), windows_without_tracks_match_the_model, 0,
                        test_rounds(TEST_SANITIZED ? 6 : 12));
    tcase_add_loop_test(test_case(suite, "slides"), long_slides_match_the_model, 0,
                        test_rounds(TEST_SANITIZED ? 2 : 4));
    tcase_add_loop_test(test_case(suite, "mixes"), every_window_trigger_and_mode_matches_the_model,
                        0, test_rounds(1) * KINDS);
    return suite;
}
