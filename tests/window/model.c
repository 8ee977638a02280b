/* Seeded random streams against a naive model, which keeps every window of every key in a list. The
 * operator must give the model's panes in the model's order, whatever its budget, its batch and
 * page sizes, and its spills and crashes. */
#include <stdlib.h>

#include "job.h"

__extension__ typedef __int128 wide;

enum {
    EVENTS = 1500,
    KEYS_MAX = 300,
    GROUPS = 3,
    WINDOWS_PER_EVENT_MAX = 20,
    PANES_MAX = 2 * EVENTS * WINDOWS_PER_EVENT_MAX,
};

/* One key's window, and also a pane of it. */
struct cell {
    wide start;
    wide end;
    const sill_event *event; /* Any of the key's. */
    uint64_t digest;
    uint64_t index;
    sill_timing timing;
    bool fired;
};

struct model {
    sill_windows_options options;
    sill_event events[EVENTS];
    sill_value values[EVENTS];
    sill_outcome outcomes[EVENTS];
    int64_t watermark;
    size_t cell_count;
    struct cell cells[PANES_MAX];
    size_t pane_count;
    struct cell panes[PANES_MAX];
};

static int64_t saturate(wide time)
{
    return time < INT64_MIN ? INT64_MIN : time > INT64_MAX ? INT64_MAX : (int64_t)time;
}

static int64_t random_below(uint64_t *random, int64_t bound)
{
    return (int64_t)test_random_below(random, (uint64_t)bound);
}

static sill_windows_options random_options(uint64_t *random)
{
    const int64_t latenesses[] = {0, 0, 1, 7, 40, SILL_TIME_END};
    sill_windows_options options = SILL_WINDOWS_OPTIONS_INIT;
    options.lateness = latenesses[random_below(random, 6)];
    options.aggregate = random_below(random, 3) == 0 ? &concatenation : NULL;
    const int64_t shape = random_below(random, 10);
    if (shape > 0) {
        options.kind = shape < 4 ? SILL_WINDOW_TUMBLING : SILL_WINDOW_SLIDING;
        options.size = 1 + random_below(random, 2 * WINDOWS_PER_EVENT_MAX);
        options.slide = shape < 4 ? 0 : 2 + random_below(random, shape < 8 ? 6 : 40);
        options.offset = (int64_t)test_random(random);
    }
    return options;
}

/* Times drift up from near one limit, zero or the other limit, with some disorder and some gaps.
 * Long keys make the state outgrow a small budget. */
static void make_events(struct model *model, uint64_t *random)
{
    const int64_t origins[] = {INT64_MIN, -200, INT64_MAX - 600};
    const int64_t key_count = 1 + random_below(random, random_below(random, 2) ? KEYS_MAX : 5);
    const int64_t disorder = 1 + random_below(random, 60);
    const int64_t delay = random_below(random, 40);
    const int64_t watermark_period = 1 + random_below(random, random_below(random, 2) ? 3 : 500);
    wide now = origins[random_below(random, 3)];
    for (size_t i = 0; i < EVENTS; i++) {
        now += random_below(random, 500) == 0 ? 100 : random_below(random, 4) == 0;
        const uint64_t key = (uint64_t)random_below(random, key_count);
        model->values[i].type = SILL_VALUE_INTEGER;
        model->values[i].integer = random_below(random, 2000000) - 1000000;
        model->events[i] = (sill_event){
            .key = test_noise(key, key % 2 == 0 ? key / 2 : 30 * key),
            .group = (uint32_t)(key % GROUPS),
            .input = {&model->values[i], sizeof(sill_value)},
            .time = saturate(now - random_below(random, disorder)),
            .watermark = saturate(now - delay - random_below(random, 3)),
            .flags = random_below(random, watermark_period) == 0 ? SILL_EVENT_WATERMARK : 0,
        };
    }
    model->events[EVENTS - 1].flags = SILL_EVENT_WATERMARK;
    model->events[EVENTS - 1].watermark = SILL_TIME_END;
}

static int compare_keys(sill_bytes a, sill_bytes b)
{
    const int order = memcmp(a.data, b.data, a.size < b.size ? a.size : b.size);
    return order != 0 ? order : (a.size > b.size) - (a.size < b.size);
}

static int compare_cells(const void *left, const void *right)
{
    const struct cell *a = left;
    const struct cell *b = right;
    if (a->end != b->end) {
        return a->end < b->end ? -1 : 1;
    }
    if (a->event->group != b->event->group) {
        return a->event->group < b->event->group ? -1 : 1;
    }
    return compare_keys(a->event->key, b->event->key);
}

static uint64_t digest_of_bytes(uint64_t digest, sill_bytes bytes)
{
    for (size_t i = 0; i < bytes.size; i++) {
        digest = digest * 1000003 + ((const uint8_t *)bytes.data)[i];
    }
    return digest;
}

static uint64_t digest_of_count_and_sum(int64_t count, int64_t sum)
{
    return ((uint64_t)count << 48) + (uint64_t)sum;
}

static void emit(struct model *model, struct cell *cell, sill_timing timing)
{
    cell->timing = timing;
    cell->fired = true;
    model->panes[model->pane_count++] = *cell;
    cell->index++;
}

/* Returns false if the window has expired. */
static bool model_count(struct model *model, const sill_event *event, wide start, wide end)
{
    const int64_t lateness = model->options.lateness;
    if (model->watermark >= (lateness == SILL_TIME_END ? lateness : saturate(end + lateness))) {
        return false;
    }
    const struct cell fresh = {.start = start, .end = end, .event = event};
    struct cell *cell = model->cells;
    while (cell < model->cells + model->cell_count && compare_cells(cell, &fresh) != 0) {
        cell++;
    }
    if (cell == model->cells + model->cell_count) {
        model->cells[model->cell_count++] = fresh;
    }
    if (model->options.aggregate == &concatenation) {
        cell->digest = digest_of_bytes(cell->digest, event->input);
    } else {
        cell->digest +=
            digest_of_count_and_sum(1, ((const sill_value *)event->input.data)->integer);
    }
    if (model->watermark >= saturate(end)) {
        emit(model, cell, SILL_TIMING_LATE);
    }
    return true;
}

static sill_outcome model_add(struct model *model, const sill_event *event)
{
    const sill_windows_options *options = &model->options;
    if (options->kind == SILL_WINDOW_GLOBAL) {
        const bool counted = model_count(model, event, INT64_MIN, INT64_MAX);
        return counted ? SILL_OUTCOME_COUNTED : SILL_OUTCOME_LATE;
    }
    const int64_t slide = options->slide > 0 ? options->slide : options->size;
    int windows = 0;
    int counted = 0;
    for (wide start = (wide)event->time - options->size + 1; start <= event->time; start++) {
        if ((start - options->offset) % slide == 0) {
            windows++;
            counted += model_count(model, event, start, start + options->size);
        }
    }
    if (counted == 0) {
        return windows == 0 ? SILL_OUTCOME_NO_WINDOW : SILL_OUTCOME_LATE;
    }
    return counted == windows ? SILL_OUTCOME_COUNTED : SILL_OUTCOME_PARTLY_LATE;
}

static void model_advance(struct model *model, int64_t watermark)
{
    model->watermark = watermark;
    const size_t first = model->pane_count;
    for (size_t i = 0; i < model->cell_count; i++) {
        if (!model->cells[i].fired && watermark >= saturate(model->cells[i].end)) {
            emit(model, &model->cells[i], SILL_TIMING_ON_TIME);
        }
    }
    qsort(model->panes + first, model->pane_count - first, sizeof *model->panes, compare_cells);
}

static struct model *model_run(uint64_t *random)
{
    struct model *model = calloc(1, sizeof *model);
    REQUIRE(model != NULL, "no memory");
    model->options = random_options(random);
    model->watermark = INT64_MIN;
    make_events(model, random);
    for (size_t i = 0; i < EVENTS; i++) {
        const sill_event *event = &model->events[i];
        model->outcomes[i] = model_add(model, event);
        if (event->flags == SILL_EVENT_WATERMARK && event->watermark > model->watermark) {
            model_advance(model, event->watermark);
        }
    }
    return model;
}

static void check_pane(const struct model *model, size_t number, const sill_pane *pane)
{
    REQUIRE(number < model->pane_count, "the model has only %zu panes", model->pane_count);
    const struct cell *expected = &model->panes[number];
    REQUIRE(pane->start == saturate(expected->start) && pane->end == saturate(expected->end),
            "pane %zu has the wrong window", number);
    REQUIRE(pane->group == expected->event->group &&
                compare_keys(pane->key, expected->event->key) == 0,
            "pane %zu has the wrong key", number);
    REQUIRE(pane->timing == expected->timing && pane->index == expected->index,
            "pane %zu has the wrong timing or index", number);
    const uint64_t digest =
        model->options.aggregate == &concatenation
            ? digest_of_bytes(0, pane->result)
            : digest_of_count_and_sum(results_of(pane)[0].integer, results_of(pane)[1].integer);
    REQUIRE(digest == expected->digest, "pane %zu has the wrong result", number);
}

struct manner {
    uint64_t memory_bytes;
    uint32_t pool_flags;
    int64_t bucket_span;
    int64_t batch_max;
    int64_t panes_max;
    int64_t mishap_period; /* In calls. 0 for never. */
};

/* How many events have gone in, and how many panes have come out. */
struct position {
    size_t events;
    size_t panes;
};

struct run {
    struct model *model;
    struct manner manner;
    uint64_t *random;
    struct job job;
    struct position now;
    struct position saved;
};

static void add_some(struct run *run)
{
    const size_t left = EVENTS - run->now.events;
    const size_t wanted = 1 + (size_t)random_below(run->random, run->manner.batch_max);
    size_t taken;
    OK(sill_windows_add(run->job.windows, run->model->events + run->now.events,
                        wanted < left ? wanted : left, &taken, &test_error));
    for (; taken > 0; taken--, run->now.events++) {
        const size_t i = run->now.events;
        REQUIRE(run->model->events[i].outcome == run->model->outcomes[i],
                "event %zu has the wrong outcome", i);
    }
}

static void fire_some(struct run *run)
{
    const uint32_t panes_max = 1 + (uint32_t)random_below(run->random, run->manner.panes_max);
    const sill_pane_page *page = &run->job.page;
    OK(sill_windows_fire(run->job.windows, panes_max, &run->job.page, &test_error));
    REQUIRE(page->count <= panes_max, "a page has too many panes");
    for (size_t i = 0; i < page->count; i++) {
        check_pane(run->model, run->now.panes++, &page->panes[i]);
    }
}

static void suffer_mishap(struct run *run)
{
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

static bool is_over(struct run *run)
{
    sill_windows_info info = SILL_WINDOWS_INFO_INIT;
    OK(sill_windows_get_info(run->job.windows, &info, &test_error));
    return run->now.events == EVENTS && !info.firing;
}

static void run_operator(struct model *model, struct manner manner, uint64_t *random)
{
    struct run run = {.model = model, .manner = manner, .random = random};
    run.job = (struct job){.options = model->options,
                           .memory_bytes = manner.memory_bytes,
                           .pool_flags = manner.pool_flags,
                           .group_count = GROUPS};
    run.job.options.bucket_span = manner.bucket_span;
    job_start(&run.job);
    job_checkpoint(&run.job);
    while (!is_over(&run)) {
        if (random_below(random, 2) == 0) {
            add_some(&run);
        } else {
            fire_some(&run);
        }
        if (manner.mishap_period > 0 && random_below(random, manner.mishap_period) == 0) {
            suffer_mishap(&run);
        }
    }
    REQUIRE(run.now.panes == model->pane_count, "%zu panes came, not %zu", run.now.panes,
            model->pane_count);
    REQUIRE(job_entries(&run.job, "job/contents") + job_entries(&run.job, "job/panes") == 0,
            "entries are left after the end of the input");
    job_end(&run.job);
}

START_TEST(panes_match_the_model)
{
    static const struct manner manners[] = {
        {256 * MIB, 0, 0, EVENTS, 5000, 0},
        {1 * MIB, SILL_POOL_NO_WORKERS, 0, 1, 40, 0},
        {1 * MIB, 0, 0, 400, 300, 30},
        {1 * MIB, 0, INT64_MAX, 400, 300, 60},
        {16 * MIB, SILL_POOL_NO_WORKERS, 50, 30, 4, 150},
    };
    uint64_t random = test_seed(_i);
    struct model *model = model_run(&random);
    for (size_t i = 0; i < sizeof manners / sizeof *manners; i++) {
        test_context("SILL_SEED=%" PRIu64 ", manner %zu", test_seed(_i), i);
        run_operator(model, manners[i], &random);
    }
    free(model);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("window model");
    tcase_add_loop_test(test_case(suite, "streams"), panes_match_the_model, 0,
                        test_rounds(TEST_SANITIZED ? 10 : 30));
    return suite;
}
