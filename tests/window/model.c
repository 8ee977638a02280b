/* Seeded random streams against a naive model. The operator must give the model's panes in the
 * model's order, whatever its budget, its batch and page sizes, and its spills and crashes. */
#include <stdlib.h>

#include "reference.h"

enum {
    EVENTS_MAX = 1500,
    KEYS_MAX = 300,
    GROUPS = 3,
    SIZE_LIMIT = 40,
    DAYS_MAX = 4,
    KINDS = SILL_WINDOW_GIVEN + 1,
    MODES = SILL_MODE_RETRACTING + 1,
};

enum trigger_kind {
    NO_TRIGGER,
    BY_COUNT,
    BY_DELAY,
    BY_PERIOD,
    BY_ALL,
    TRIGGER_KINDS,
};

/* A reading of the clock, which comes before an event. */
struct tick {
    size_t event;
    int64_t clock;
};

/* A stream, and what the reference made of it. */
struct model {
    struct reference reference;
    size_t event_count;
    sill_event events[EVENTS_MAX];
    sill_event judged[EVENTS_MAX];
    sill_value values[EVENTS_MAX];
    sill_window windows[EVENTS_MAX][DAYS_MAX + 1];
    struct tick ticks[EVENTS_MAX + 1]; /* The last lies at the end, and is never read. */
};

static int64_t random_below(uint64_t *random, int64_t bound)
{
    return (int64_t)test_random_below(random, (uint64_t)bound);
}

static sill_trigger random_trigger(enum trigger_kind kind, uint64_t *random)
{
    sill_trigger trigger = {0};
    trigger.count = kind == BY_COUNT || kind == BY_ALL ? 1 + test_random_below(random, 5) : 0;
    trigger.delay = kind == BY_DELAY || kind == BY_ALL ? 1 + random_below(random, 30) : 0;
    trigger.period = kind == BY_PERIOD || kind == BY_ALL ? 1 + random_below(random, 30) : 0;
    return trigger;
}

static sill_windows_options random_options(sill_window_kind kind, uint64_t *random)
{
    const int64_t latenesses[] = {0, 0, 1, 7, 40, SILL_TIME_END};
    sill_windows_options options = SILL_WINDOWS_OPTIONS_INIT;
    options.kind = kind;
    options.lateness = latenesses[random_below(random, 6)];
    options.aggregate = random_below(random, 3) == 0 ? &concatenation : NULL;
    if (kind == SILL_WINDOW_TUMBLING || kind == SILL_WINDOW_SLIDING) {
        options.size = 1 + random_below(random, SIZE_LIMIT);
        options.offset = (int64_t)test_random(random);
    }
    if (kind == SILL_WINDOW_SLIDING) {
        options.slide = 2 + random_below(random, random_below(random, 3) > 0 ? 6 : SIZE_LIMIT);
    }
    if (kind == SILL_WINDOW_SESSION) {
        options.gap = 1 + random_below(random, random_below(random, 2) ? 4 : SIZE_LIMIT);
        options.flags = (uint32_t)random_below(random, 8);
    }
    return options;
}

/* A calendar whose days have 7 to 9 units. */
static int64_t midnight(wide day)
{
    return saturate(8 * day + (day % 3 == 0));
}

static int compare_windows(const void *left, const void *right)
{
    const sill_window *a = left;
    const sill_window *b = right;
    return a->end != b->end ? (a->end > b->end) - (a->end < b->end)
                            : (a->start > b->start) - (a->start < b->start);
}

/* Lists the day of `time` and each run of `days` days that holds it, and returns how many. */
static size_t list_days(int64_t time, int64_t days, sill_window *windows)
{
    wide day = time / 8 - 2;
    while (midnight(day + 1) <= time && midnight(day + 1) < INT64_MAX) {
        day++;
    }
    size_t count = 0;
    windows[count++] = (sill_window){midnight(day), midnight(day + 1)};
    for (wide first = day - days + 1; first <= day; first++) {
        windows[count] = (sill_window){midnight(first), midnight(first + days)};
        count += compare_windows(&windows[count], &windows[0]) != 0;
    }
    qsort(windows, count, sizeof *windows, compare_windows);
    return count;
}

/* Times drift up from near one limit, zero or the other limit, with some disorder and some gaps.
 * Long keys make the state outgrow a small budget. */
static void make_events(struct model *model, uint64_t *random)
{
    const int64_t origins[] = {INT64_MIN, -200, INT64_MAX - (int64_t)model->event_count * 2 / 5};
    const int64_t key_count = 1 + random_below(random, random_below(random, 2) ? KEYS_MAX : 5);
    const int64_t disorder = 1 + random_below(random, 60);
    const int64_t delay = random_below(random, 40);
    const int64_t watermark_period = 1 + random_below(random, random_below(random, 2) ? 3 : 200);
    const int64_t days = 1 + random_below(random, DAYS_MAX);
    wide now = origins[random_below(random, 3)];
    for (size_t i = 0; i < model->event_count; i++) {
        now += random_below(random, 500) == 0 ? 100 : random_below(random, 4) == 0;
        const uint64_t key = (uint64_t)random_below(random, key_count);
        model->values[i].type = SILL_VALUE_INTEGER;
        model->values[i].integer = random_below(random, 2000000) - 1000000;
        sill_event *event = &model->events[i];
        event->key = test_noise(key, key % 2 == 0 ? key / 2 : 30 * key);
        event->group = (uint32_t)(key % GROUPS);
        event->input = (sill_bytes){&model->values[i], sizeof(sill_value)};
        event->time = saturate(now - random_below(random, disorder));
        event->watermark = saturate(now - delay - random_below(random, 3));
        event->flags = random_below(random, watermark_period) == 0 ? SILL_EVENT_WATERMARK : 0;
        event->flags |= random_below(random, 3) == 0 ? SILL_EVENT_BUNDLED : 0;
        if (model->reference.options.kind == SILL_WINDOW_GIVEN && random_below(random, 20) > 0) {
            event->windows = model->windows[i];
            event->window_count = list_days(event->time, days, model->windows[i]);
        }
    }
    model->events[model->event_count - 1].flags = SILL_EVENT_WATERMARK;
    model->events[model->event_count - 1].watermark = SILL_TIME_END;
}

static struct model *model_run(sill_windows_options options, size_t event_count, uint64_t *random)
{
    struct model *model = calloc(1, sizeof *model);
    REQUIRE(model != NULL, "no memory");
    model->reference = (struct reference){.options = options, .watermark = INT64_MIN};
    model->event_count = event_count;
    make_events(model, random);
    struct tick *tick = model->ticks;
    for (size_t i = 0; i < event_count; i++) {
        if (random_below(random, 20) == 0) { /* Now and then the clock is set back. */
            *tick = (struct tick){i, model->reference.clock + random_below(random, 20) - 2};
            reference_advance_clock(&model->reference, tick++->clock);
        }
        model->judged[i] = model->events[i];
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
    OK(sill_windows_add(run->job.windows, run->model->events + run->now.events,
                        wanted < left ? wanted : left, &taken, &test_error));
    for (; taken > 0; taken--, run->now.events++) {
        const sill_event *event = &run->model->events[run->now.events];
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
    } else if (tick->event < run->model->event_count && !job_is_firing(&run->job)) {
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
    const size_t work = run->model->event_count + run->model->reference.fired.count;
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
    while (run.now.events < model->event_count || job_is_firing(&run.job)) {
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
    sill_windows_options options = random_options(SILL_WINDOW_SLIDING, &random);
    options.aggregate = NULL;
    options.slide = 1 + random_below(&random, 2);
    options.size = 16 * options.slide + random_below(&random, 20);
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
