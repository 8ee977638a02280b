/* Window operators of every kind and way of storing, with every measure. Each chapter ends in the
 * middle of a firing. */
#include "format/story.h"

enum {
    EVENTS_PER_CHAPTER = 120,
    TIME_PER_CHAPTER = 120,
    DISORDER = 30,
    KEYS = 12,
};

static const sill_measure measures[] = {
    {.kind = SILL_MEASURE_COUNT},
    {.kind = SILL_MEASURE_SUM},
    {.kind = SILL_MEASURE_MIN},
    {.kind = SILL_MEASURE_MAX},
    {.kind = SILL_MEASURE_MEAN, .flags = SILL_MEASURE_DECIMALS},
    {.kind = SILL_MEASURE_VARIANCE},
    {.kind = SILL_MEASURE_STDDEV, .flags = SILL_MEASURE_DECIMALS},
    {.kind = SILL_MEASURE_FIRST, .column = 1},
    {.kind = SILL_MEASURE_LAST, .column = 1},
    {.kind = SILL_MEASURE_DISTINCT, .column = 1},
    {.kind = SILL_MEASURE_TOP, .column = 1, .limit = 2},
    {.kind = SILL_MEASURE_LIST, .column = 1},
};

static const struct plan {
    const char *name;
    size_t measure_count;
    sill_windows_options options;
} plans[] = {
    {"tumbling", COUNT_OF(measures), {.kind = SILL_WINDOW_TUMBLING, .size = 50, .lateness = 20}},
    {"sliding", 7, {.kind = SILL_WINDOW_SLIDING, .size = 60, .slide = 25, .offset = 3}},
    {"long slide", 2, {.kind = SILL_WINDOW_SLIDING, .size = 256, .slide = 4}},
    {"wide buckets", 2, {.kind = SILL_WINDOW_SLIDING, .size = 20, .slide = 10, .bucket_span = 500}},
    {"given", 1, {.kind = SILL_WINDOW_GIVEN}},
    {"global", 10, {.kind = SILL_WINDOW_GLOBAL}},
    {"triggered",
     2,
     {.kind = SILL_WINDOW_TUMBLING,
      .mode = SILL_MODE_DISCARDING,
      .size = 100,
      .lateness = 50,
      .early = {.count = 4, .delay = 30},
      .late = {.period = 25}}},
    {"sessions",
     2,
     {.flags = SILL_SESSIONS_NOTICES,
      .kind = SILL_WINDOW_SESSION,
      .mode = SILL_MODE_RETRACTING,
      .gap = 15,
      .lateness = 40,
      .early = {.count = 2}}},
};

struct job {
    const struct plan *plan;
    sill_store *store;
    sill_aggregate *aggregate;
    sill_windows *windows;
    sill_pane_page page;
    struct digest digest;
};

static struct job job_open(sill_store *store, const struct plan *plan)
{
    struct job job = {.plan = plan, .store = store};
    OK(sill_measures_open(measures, plan->measure_count, &job.aggregate, &test_error));
    sill_windows_options options = plan->options;
    options.struct_size = sizeof options;
    options.aggregate = job.aggregate;
    OK(sill_windows_open(store, plan->name, &options, &job.windows, &test_error));
    return job;
}

static void job_close(struct job *job)
{
    sill_windows_close(job->windows);
    sill_measures_close(job->aggregate);
    sill_pane_page_free(&job->page);
}

static void digest_value(struct digest *digest, sill_bytes whole, const sill_result *result)
{
    digest_number(digest, result->type);
    if (result->type == SILL_VALUE_INTEGER) {
        digest_number(digest, result->integer);
        digest_number(digest, result->high);
    } else if (result->type == SILL_VALUE_REAL) {
        digest_bytes(digest, (sill_bytes){&result->real, sizeof result->real});
    } else if (result->type == SILL_VALUE_BYTES) {
        digest_bytes(digest, (sill_bytes){sill_result_data(whole, result), result->size});
    }
}

static void digest_result(struct digest *digest, sill_bytes whole, const sill_result *result)
{
    digest_value(digest, whole, result);
    for (size_t i = 0; result->type == SILL_VALUE_LIST && i < result->size; i++) {
        digest_value(digest, whole, (const sill_result *)sill_result_data(whole, result) + i);
    }
    for (size_t i = 0; result->type == SILL_VALUE_HITTERS && i < result->size; i++) {
        const sill_hitter *hitter = (const sill_hitter *)sill_result_data(whole, result) + i;
        digest_value(digest, whole, &hitter->value);
        digest_number(digest, (int64_t)hitter->count);
    }
}

static void fire_page(struct job *job, uint32_t panes_max)
{
    OK(sill_windows_fire(job->windows, panes_max, &job->page, &test_error));
    struct digest *digest = &job->digest;
    for (size_t i = 0; i < job->page.count; i++) {
        const sill_pane *pane = &job->page.panes[i];
        const int64_t numbers[] = {pane->group,       pane->start,         pane->end,
                                   pane->timing,      pane->flags,         pane->session,
                                   pane->merged_into, (int64_t)pane->index};
        digest->count++;
        digest_bytes(digest, pane->key);
        digest_bytes(digest, (sill_bytes){numbers, sizeof numbers});
        for (size_t j = 0; pane->result.size > 0 && j < job->plan->measure_count; j++) {
            digest_result(digest, pane->result, (const sill_result *)pane->result.data + j);
        }
    }
}

static void fire_all(struct job *job)
{
    do {
        fire_page(job, 0);
    } while (job->page.more);
}

static void add_event(struct job *job, uint64_t key, int64_t time, const sill_value values[2])
{
    const int64_t start = time - (time + 700) % 70;
    const sill_window given = {start, start + 70};
    const bool is_given = job->plan->options.kind == SILL_WINDOW_GIVEN;
    struct number_key bytes;
    sill_event event = {.key = number_key(&bytes, key),
                        .input = {values, 2 * sizeof *values},
                        .time = time,
                        .windows = is_given ? &given : NULL,
                        .window_count = is_given,
                        .group = (uint32_t)(key % STORY_GROUPS)};
    size_t taken = !story_owns(job->store, event.group);
    while (taken == 0) {
        fire_all(job);
        OK(sill_windows_add(job->windows, &event, 1, &taken, &test_error));
    }
}

static void add_chapter(struct job *job, int chapter)
{
    static const sill_value numbers[] = {
        {.type = SILL_VALUE_INTEGER, .integer = 3},
        {.type = SILL_VALUE_INTEGER, .integer = -70},
        {.type = SILL_VALUE_INTEGER, .integer = INT64_MAX},
        {.type = SILL_VALUE_DECIMAL, .size = 2, .integer = 1999},
        {.type = SILL_VALUE_REAL, .real = 1e-30},
        {.type = SILL_VALUE_MISSING},
    };
    uint64_t random = (uint64_t)chapter;
    const int64_t start = (int64_t)(chapter - 1) * TIME_PER_CHAPTER;
    for (int64_t i = 0; i < EVENTS_PER_CHAPTER; i++) {
        const uint64_t key = story_below(&random, KEYS);
        /* Small integers alone leave a row narrow. */
        sill_value values[2] = {
            numbers[story_below(&random, key % 3 == 0 ? 2 : COUNT_OF(numbers))]};
        const sill_value word = {.type = SILL_VALUE_BYTES, .size = (uint32_t)i % 4, .data = "word"};
        values[1] = i % 2 == 0 ? word : values[0];
        add_event(job, key, start + i - (int64_t)story_below(&random, DISORDER), values);
        if (i % 10 == 0) {
            OK(sill_windows_advance(job->windows, start + i - DISORDER / 2, &test_error));
            OK(sill_windows_advance_clock(job->windows, start + i, &test_error));
        }
    }
    OK(sill_windows_advance(job->windows, start + TIME_PER_CHAPTER - DISORDER / 2, &test_error));
}

/* Enough different values for one key that the count of them becomes a sketch. */
static void add_crowd(struct job *job)
{
    for (int64_t i = 0; i < 4200; i++) {
        const sill_value value = {.type = SILL_VALUE_INTEGER, .integer = i};
        add_event(job, 1, 0, (sill_value[]){value, value});
    }
}

void write_windows(sill_store *store, int chapter)
{
    for (const struct plan *plan = plans; plan < plans + COUNT_OF(plans); plan++) {
        struct job job = job_open(store, plan);
        if (chapter == 1 && plan->options.kind == SILL_WINDOW_GLOBAL) {
            add_crowd(&job);
        }
        add_chapter(&job, chapter);
        fire_page(&job, 1);
        job_close(&job);
    }
}

void read_windows(sill_store *store, FILE *out)
{
    for (const struct plan *plan = plans; plan < plans + COUNT_OF(plans); plan++) {
        struct job job = job_open(store, plan);
        sill_windows_info info = SILL_WINDOWS_INFO_INIT;
        OK(sill_windows_get_info(job.windows, &info, &test_error));
        add_chapter(&job, (int)(info.watermark / TIME_PER_CHAPTER) + 2);
        OK(sill_windows_advance(job.windows, SILL_TIME_END, &test_error));
        fire_all(&job);
        digest_print(job.digest, plan->name, "panes", out);
        (void)fprintf(out, "    from watermark %" PRId64 ", clock %" PRId64 "\n", info.watermark,
                      info.clock);
        job_close(&job);
    }
}
