/* The operator's contract: what it refuses, where a batch stops, and a host's own aggregate. */
#include <pthread.h>

#include "job.h"

static const sill_value one = {.type = SILL_VALUE_INTEGER, .integer = 1};

static sill_event event_at(int64_t time)
{
    return (sill_event){.key = text("k"), .input = {&one, sizeof one}, .time = time};
}

static struct job tumbling_job(void)
{
    return (struct job){.options = {.kind = SILL_WINDOW_TUMBLING, .size = 10}};
}

static void expect_message(const char *part)
{
    REQUIRE(strstr(test_error.message, part) != NULL, "\"%s\" does not say \"%s\"",
            test_error.message, part);
}

static void expect_refusal(struct job *job, sill_windows_options options, const char *message)
{
    sill_windows *windows;
    EXPECT(SILL_INVALID, sill_windows_open(job->store, "job", &options, &windows, &test_error));
    ck_assert_ptr_null(windows);
    expect_message(message);
}

/* Expects the job's options to be refused with one field changed. */
#define EXPECT_REFUSAL(job, field, value, message)     \
    do {                                               \
        sill_windows_options changed = (job)->options; \
        changed.field = (value);                       \
        expect_refusal(job, changed, message);         \
    } while (0)

START_TEST(wrong_options_are_refused)
{
    struct job job = tumbling_job();
    job_start(&job);
    EXPECT_REFUSAL(&job, struct_size, 0, "_INIT");
    EXPECT_REFUSAL(&job, flags, 0x80, "unknown flags");
    EXPECT_REFUSAL(&job, kind, 99, "no kind of window");
    EXPECT_REFUSAL(&job, kind, SILL_WINDOW_GLOBAL, "has no size");
    EXPECT_REFUSAL(&job, kind, SILL_WINDOW_SLIDING, "slide must be above 0");
    EXPECT_REFUSAL(&job, size, -1, "size must be above 0");
    EXPECT_REFUSAL(&job, slide, 5, "have no slide");
    EXPECT_REFUSAL(&job, lateness, -1, "lateness must be at least 0");
    EXPECT_REFUSAL(&job, bucket_span, -1, "span must be at least 0");
    EXPECT_REFUSAL(&job, aggregate, NULL, "need an aggregate");
    EXPECT_REFUSAL(&job, kind, SILL_WINDOW_SESSION, "a session has no size");
    EXPECT_REFUSAL(&job, kind, SILL_WINDOW_GIVEN, "a given window has no size");
    EXPECT_REFUSAL(&job, gap, 5, "only sessions have a gap");
    EXPECT_REFUSAL(&job, flags, SILL_SESSIONS_NOTICES, "only sessions have");
    EXPECT_REFUSAL(&job, mode, 3, "no mode");
    EXPECT_REFUSAL(&job, early.delay, -1, "delay must be at least 0");
    EXPECT_REFUSAL(&job, late.period, -1, "period must be at least 0");

    char name[SILL_NAME_SIZE_MAX] = {0};
    memset(name, 'n', sizeof name - 1);
    sill_windows *windows;
    EXPECT(SILL_LIMIT, sill_windows_open(job.store, name, &job.options, &windows, &test_error));
    EXPECT(SILL_INVALID, sill_windows_open(job.store, "other", NULL, &windows, &test_error));
    job_end(&job);
}
END_TEST

START_TEST(state_refuses_other_settings_by_name)
{
    struct job job = {
        .options = {.kind = SILL_WINDOW_SLIDING, .size = 10, .slide = 5, .offset = 1}};
    job_start(&job);
    sill_event event = event_at(3);
    job_add(&job, &event, 1);
    job_checkpoint(&job);
    job.options.offset = -4; /* The same windows. */
    job_crash(&job);

    EXPECT_REFUSAL(&job, size, 20, "made with \"size 10\", not \"size 20\"");
    EXPECT_REFUSAL(&job, slide, 3, "\"slide 5\", not \"slide 3\"");
    EXPECT_REFUSAL(&job, offset, 0, "\"offset 1\", not \"offset 0\"");
    EXPECT_REFUSAL(&job, lateness, 9, "\"lateness 0\", not \"lateness 9\"");
    EXPECT_REFUSAL(&job, aggregate, &concatenation, "sum(0)\", not \"aggregate concatenation\"");
    ck_assert_uint_eq(job_advance(&job, SILL_TIME_END), 2);
    job_end(&job);
}
END_TEST

static struct job session_job(void)
{
    return (struct job){.options = {.kind = SILL_WINDOW_SESSION, .gap = 10}};
}

START_TEST(sessions_refuse_other_settings_by_name)
{
    struct job job = session_job();
    job_start(&job);
    EXPECT_REFUSAL(&job, gap, 0, "gap must be above 0");
    EXPECT_REFUSAL(&job, gap, 20, "\"gap 10\", not \"gap 20\"");
    EXPECT_REFUSAL(&job, flags, SILL_SESSIONS_MERGE_TOUCHING, "not \"merge touching yes\"");
    EXPECT_REFUSAL(&job, mode, SILL_MODE_RETRACTING, "not \"mode retracting\"");
    EXPECT_REFUSAL(&job, early.count, 2, "not \"early count 2, delay 0, period 0\"");
    EXPECT_REFUSAL(&job, late.delay, 7, "not \"late count 0, delay 7, period 0\"");
    job_end(&job);
}
END_TEST

START_TEST(wrong_lists_of_windows_are_refused)
{
    static const struct {
        sill_window windows[2];
        const char *message;
    } lists[] = {
        {{{0, 5}, {0, 10}}, "not in its window [0, 5)"},
        {{{0, 10}, {6, 20}}, "not in its window [6, 20)"},
        {{{0, 20}, {0, 10}}, "by end and then by start"},
        {{{0, 10}, {0, 10}}, "must differ"},
    };
    struct job job = {.options = {.kind = SILL_WINDOW_GIVEN}};
    job_start(&job);
    sill_event event = event_at(5);
    event.window_count = 2;
    size_t taken;
    EXPECT(SILL_INVALID, sill_windows_add(job.windows, &event, 1, &taken, &test_error));
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        event.windows = lists[i].windows;
        EXPECT(SILL_INVALID, sill_windows_add(job.windows, &event, 1, &taken, &test_error));
        expect_message(lists[i].message);
    }
    ck_assert_uint_eq(job_all_entries(&job), 0);
    job_end(&job);
}
END_TEST

START_TEST(a_refused_event_joins_no_sessions)
{
    struct job job = session_job();
    job_start(&job);
    sill_event events[] = {event_at(0), event_at(18), event_at(9)};
    events[2].input = text("short");
    size_t taken;
    EXPECT(SILL_INVALID, sill_windows_add(job.windows, events, 3, &taken, &test_error));
    ck_assert_uint_eq(taken, 2);
    ck_assert_uint_eq(job_advance(&job, SILL_TIME_END), 2);
    job_end(&job);
}
END_TEST

START_TEST(the_host_learns_when_to_set_the_clock)
{
    struct job job = session_job();
    job.options.early.delay = 60;
    job_start(&job);
    sill_windows_info info = SILL_WINDOWS_INFO_INIT;
    OK(sill_windows_get_info(job.windows, &info, &test_error));
    ck_assert(info.clock == 0 && info.next_alarm == INT64_MAX);

    OK(sill_windows_advance_clock(job.windows, 1000, &test_error));
    sill_event event = event_at(1);
    job_add(&job, &event, 1);
    OK(sill_windows_advance_clock(job.windows, 500, &test_error));
    OK(sill_windows_get_info(job.windows, &info, &test_error));
    ck_assert(info.clock == 1000 && info.next_alarm == 1061 && !info.firing);
    job_end(&job);
}
END_TEST

/* Overwrites the first entry of a table. */
static void scribble_on(struct job *job, const char *table_name)
{
    sill_table *table;
    OK(sill_table_open(job->store, table_name, NULL, &table, &test_error));
    const sill_scan scan = SILL_SCAN_INIT;
    sill_page page = {0};
    OK(sill_table_scan(table, &scan, NULL, &page, &test_error));
    ck_assert_uint_gt(page.count, 0);
    OK(sill_table_put(table, &page.rows[0].address, text("scribble"), &test_error));
    sill_page_free(&page);
}

START_TEST(tracks_that_cannot_be_read_are_an_error)
{
    static const char *const tables[] = {"job/tracks", "job/emitted"};
    struct job job = _i / 2 == 0 ? session_job() : tumbling_job();
    job.options.mode = SILL_MODE_RETRACTING;
    job.options.early.count = 1;
    job_start(&job);
    sill_event event = event_at(1);
    ck_assert_uint_eq(job_feed(&job, &event, 1), 1);
    scribble_on(&job, tables[_i % 2]);
    OK(sill_windows_advance(job.windows, SILL_TIME_END, &test_error));
    EXPECT(SILL_CORRUPT, sill_windows_fire(job.windows, 0, &job.page, &test_error));
    job_end(&job);
}
END_TEST

START_TEST(state_that_cannot_be_read_is_an_error)
{
    struct job job = tumbling_job();
    job_start(&job);
    sill_table *table;
    OK(sill_table_open(job.store, "job/progress", NULL, &table, &test_error));
    OK(sill_table_set_metadata(table, text("scribble"), &test_error));
    EXPECT(SILL_CORRUPT, sill_windows_fire(job.windows, 0, &job.page, &test_error));

    OK(sill_table_open(job.store, "job/settings", NULL, &table, &test_error));
    OK(sill_table_set_metadata(table, text("format 2\n"), &test_error));
    sill_windows *windows;
    EXPECT(SILL_FOREIGN, sill_windows_open(job.store, "job", &job.options, &windows, &test_error));
    job_end(&job);
}
END_TEST

START_TEST(a_refused_event_leaves_the_others_counted)
{
    struct job job = tumbling_job();
    job_start(&job);
    sill_event wrong[6];
    for (size_t i = 0; i < 6; i++) {
        wrong[i] = event_at(1);
        wrong[i].flags = SILL_EVENT_WATERMARK;
        wrong[i].watermark = 100;
    }
    wrong[0].key = test_noise(1, SILL_KEY_SIZE_MAX + 1);
    wrong[1].key.data = NULL;
    wrong[2].group = 1;
    wrong[3].flags = 0x80;
    wrong[4].window_count = 1;
    wrong[5].input = text("short");
    for (size_t i = 0; i < 6; i++) {
        sill_event events[] = {event_at(1), wrong[i], event_at(1)};
        size_t taken;
        EXPECT(i == 0 ? SILL_LIMIT : SILL_INVALID,
               sill_windows_add(job.windows, events, 3, &taken, &test_error));
        ck_assert_uint_eq(taken, 1);
    }
    ck_assert_uint_eq(job_advance(&job, 10), 1);
    ck_assert_int_eq(results_of(&job.page.panes[0])[0].integer, 6);
    job_end(&job);
}
END_TEST

START_TEST(a_batch_stops_only_when_panes_are_due)
{
    struct job job = tumbling_job();
    job.options.size = 1000;
    job_start(&job);
    static sill_event events[1500];
    for (int64_t i = 0; i < 1500; i++) {
        events[i] = event_at(i);
        events[i].flags = SILL_EVENT_WATERMARK;
        events[i].watermark = i;
    }
    size_t taken;
    OK(sill_windows_add(job.windows, events, 1500, &taken, &test_error));
    ck_assert_uint_eq(taken, 1001);
    OK(sill_windows_add(job.windows, events + 1001, 499, &taken, &test_error));
    ck_assert_uint_eq(taken, 0);

    sill_windows_info info = SILL_WINDOWS_INFO_INIT;
    OK(sill_windows_get_info(job.windows, &info, &test_error));
    ck_assert(info.firing == 1 && info.watermark == 1000);
    ck_assert_uint_eq(job_advance(&job, 0), 1);
    job_add(&job, events + 1001, 499);
    job_end(&job);
}
END_TEST

START_TEST(calls_that_change_nothing_write_nothing)
{
    struct job job = tumbling_job();
    job_start(&job);
    sill_event event = event_at(25);
    job_add(&job, &event, 1);
    job_advance(&job, 20);
    job_checkpoint(&job);
    const uint64_t spilled_bytes = job_stats(&job).spilled_bytes;

    event = event_at(5);
    job_add(&job, &event, 1);
    job_advance(&job, 20);
    job_checkpoint(&job);
    ck_assert_uint_eq(job_stats(&job).spilled_bytes, spilled_bytes);
    job_end(&job);
}
END_TEST

/* A host's aggregate, with all four functions: a count of events for each remainder of their time.
 * It is larger than any buffer starts out, so every function has to ask for room. */
enum {
    BINS = 50000
};

static size_t bins_create(void *context, void *bins, size_t capacity)
{
    (void)context;
    if (capacity >= BINS) {
        memset(bins, 0, BINS);
    }
    return BINS;
}

static size_t bins_add(void *context, void *bins, size_t size, size_t capacity, sill_bytes input,
                       int64_t time)
{
    (void)context, (void)capacity, (void)input;
    ((uint8_t *)bins)[time % BINS]++;
    return size;
}

static size_t bins_merge(void *context, void *bins, size_t size, size_t capacity, sill_bytes later)
{
    (void)context, (void)capacity;
    for (size_t i = 0; i < BINS; i++) {
        ((uint8_t *)bins)[i] += ((const uint8_t *)later.data)[i];
    }
    return size;
}

static size_t bins_extract(void *context, sill_bytes bins, void *result, size_t capacity)
{
    const int64_t *scale = context;
    for (size_t i = 0; i < BINS && capacity >= BINS * sizeof(int64_t); i++) {
        ((int64_t *)result)[i] = *scale * ((const uint8_t *)bins.data)[i];
    }
    return BINS * sizeof(int64_t);
}

START_TEST(a_host_brings_its_own_aggregate)
{
    int64_t scale = 100;
    const sill_aggregate bins = {
        .struct_size = sizeof bins,
        .flags = SILL_AGGREGATE_COMMUTATIVE,
        .name = "bins",
        .context = &scale,
        .create = bins_create,
        .add = bins_add,
        .merge = bins_merge,
        .extract = bins_extract,
    };
    struct job job = {
        .options = {.kind = SILL_WINDOW_SLIDING, .size = 20, .slide = 10, .aggregate = &bins}};
    job_start(&job);
    sill_event events[] = {event_at(3), event_at(14), event_at(3)};
    job_add(&job, events, 2);
    OK(sill_store_spill(job.store, &test_error));
    job_add(&job, events + 2, 1);
    ck_assert_uint_eq(job_advance(&job, 10), 1);
    OK(sill_windows_advance(job.windows, 20, &test_error));
    OK(sill_windows_fire(job.windows, 0, &job.page, &test_error));

    ck_assert_uint_eq(job.page.count, 1);
    const int64_t *result = job.page.panes[0].result.data;
    for (size_t i = 0; i < BINS; i++) {
        REQUIRE(result[i] == (i == 3 ? 200 : i == 14 ? 100 : 0), "bin %zu is wrong", i);
    }
    job_end(&job);
}
END_TEST

START_TEST(operators_share_a_store_and_nothing_else)
{
    struct job job = tumbling_job();
    job_start(&job);
    sill_windows *other;
    OK(sill_windows_open(job.store, "other", &job.options, &other, &test_error));
    sill_event event = event_at(1);
    job_add(&job, &event, 1);
    OK(sill_windows_advance(other, SILL_TIME_END, &test_error));
    OK(sill_windows_fire(other, 0, &job.page, &test_error));
    ck_assert_uint_eq(job.page.count, 0);
    sill_windows_close(other);
    ck_assert_uint_eq(job_advance(&job, 10), 1);
    job_end(&job);
}
END_TEST

static void *add_thousand(void *job)
{
    for (int i = 0; i < 1000; i++) {
        sill_event event = event_at(1);
        job_add(job, &event, 1);
    }
    return NULL;
}

START_TEST(threads_share_a_handle)
{
    struct job job = tumbling_job();
    job_start(&job);
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, add_thousand, &job), 0);
    add_thousand(&job);
    ck_assert_int_eq(pthread_join(thread, NULL), 0);
    ck_assert_uint_eq(job_advance(&job, 10), 1);
    ck_assert_int_eq(results_of(&job.page.panes[0])[0].integer, 2000);
    job_end(&job);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("window API");
    TCase *tests = test_case(suite, "contract");
    tcase_add_test(tests, wrong_options_are_refused);
    tcase_add_test(tests, state_refuses_other_settings_by_name);
    tcase_add_test(tests, sessions_refuse_other_settings_by_name);
    tcase_add_test(tests, wrong_lists_of_windows_are_refused);
    tcase_add_test(tests, a_refused_event_joins_no_sessions);
    tcase_add_test(tests, the_host_learns_when_to_set_the_clock);
    tcase_add_loop_test(tests, tracks_that_cannot_be_read_are_an_error, 0, 4);
    tcase_add_test(tests, state_that_cannot_be_read_is_an_error);
    tcase_add_test(tests, a_refused_event_leaves_the_others_counted);
    tcase_add_test(tests, a_batch_stops_only_when_panes_are_due);
    tcase_add_test(tests, calls_that_change_nothing_write_nothing);
    tcase_add_test(tests, a_host_brings_its_own_aggregate);
    tcase_add_test(tests, operators_share_a_store_and_nothing_else);
    tcase_add_test(tests, threads_share_a_handle);
    return suite;
}
