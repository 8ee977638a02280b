/* What a host sees of a rescale beside its panes: owned groups, settings, order and purging. */
#include <stdio.h>

#include "job.h"
#include "window/cluster.h"

static const struct split two = {{4, CLUSTER_GROUPS}};
static const struct split one = {{CLUSTER_GROUPS}};

static sill_status try_open(sill_store *store, int64_t size, sill_windows **windows)
{
    const sill_windows_options options = {.struct_size = sizeof options,
                                          .kind = SILL_WINDOW_TUMBLING,
                                          .size = size,
                                          .aggregate = &concatenation,
                                          .bucket_span = 100};
    return sill_windows_open(store, "job", &options, windows, &test_error);
}

static sill_windows *open_windows(sill_store *store)
{
    sill_windows *windows;
    OK(try_open(store, 10, &windows));
    return windows;
}

static sill_outcome add(sill_windows *windows, uint32_t group, int64_t time)
{
    sill_event event = {.input = text("x"), .time = time, .group = group};
    size_t taken;
    OK(sill_windows_add(windows, &event, 1, &taken, &test_error));
    ck_assert_uint_eq(taken, 1);
    return event.outcome;
}

/* Each pane is written as GROUP@START. */
static void expect_panes(sill_windows *windows, int64_t watermark, const char *expected)
{
    OK(sill_windows_advance(windows, watermark, &test_error));
    sill_pane_page page = {0};
    OK(sill_windows_fire(windows, 0, &page, &test_error));
    char fired[256] = "";
    for (size_t i = 0, size = 0; i < page.count; i++, size = strlen(fired)) {
        (void)snprintf(fired + size, sizeof fired - size, "%s%" PRIu32 "@%" PRId64,
                       i > 0 ? " " : "", page.panes[i].group, page.panes[i].start);
    }
    ck_assert_str_eq(fired, expected);
    sill_pane_page_free(&page);
}

/* One store, whose lower groups have the watermark 10 and whose upper ones have 30. */
static struct cluster uneven_store(void)
{
    struct cluster cluster = cluster_open(two);
    for (size_t i = 0; i < 2; i++) {
        sill_windows *windows = open_windows(cluster.stores[i]);
        expect_panes(windows, i == 0 ? 10 : 30, "");
        sill_windows_close(windows);
    }
    cluster_rescale(&cluster, one);
    return cluster;
}

START_TEST(ranges_fire_in_turn_until_their_watermarks_meet)
{
    struct cluster cluster = uneven_store();
    sill_windows *windows = open_windows(cluster.stores[0]);
    ck_assert_int_eq(add(windows, 3, 9), SILL_OUTCOME_LATE);
    ck_assert_int_eq(add(windows, 3, 29), SILL_OUTCOME_COUNTED);
    ck_assert_int_eq(add(windows, 4, 29), SILL_OUTCOME_LATE);
    for (int64_t time = 30; time < 70; time += 10) {
        add(windows, 3, time);
        add(windows, 4, time);
    }
    expect_panes(windows, 50, "3@20 3@30 3@40 4@30 4@40");
    expect_panes(windows, 70, "3@50 4@50 3@60 4@60");
    ck_assert_uint_eq(job_entries(&(struct job){.store = cluster.stores[0]}, "job/contents"), 0);
    sill_windows_close(windows);
    cluster_close(&cluster);
}
END_TEST

START_TEST(a_reader_learns_the_lowest_watermark)
{
    struct cluster cluster = uneven_store();
    sill_store_options options = SILL_STORE_OPTIONS_INIT;
    options.flags = SILL_STORE_READ_ONLY;
    sill_store *reader;
    OK(sill_store_open(cluster.pool, cluster.directories[0], &options, &reader, &test_error));
    sill_windows *windows = open_windows(reader);
    sill_windows_info info = SILL_WINDOWS_INFO_INIT;
    OK(sill_windows_get_info(windows, &info, &test_error));
    ck_assert_int_eq(info.watermark, 10);
    sill_windows_close(windows);
    sill_store_close(reader);
    cluster_close(&cluster);
}
END_TEST

START_TEST(an_event_of_another_store_is_refused)
{
    struct cluster cluster = cluster_open(two);
    sill_windows *windows = open_windows(cluster.stores[1]);
    sill_event events[] = {{.group = 4}, {.group = 3}};
    size_t taken;
    EXPECT(SILL_INVALID, sill_windows_add(windows, events, 2, &taken, &test_error));
    ck_assert_str_eq(test_error.message, "group 3 is not the store's, which owns 4 to 7");
    ck_assert_uint_eq(taken, 1);
    expect_panes(windows, 10, "4@0");
    sill_windows_close(windows);
    cluster_close(&cluster);
}
END_TEST

START_TEST(sources_with_different_settings_are_refused)
{
    struct cluster cluster = cluster_open(two);
    sill_windows *windows;
    for (size_t i = 0; i < 2; i++) {
        OK(try_open(cluster.stores[i], i == 0 ? 10 : 20, &windows));
        sill_windows_close(windows);
    }
    cluster_rescale(&cluster, one);
    EXPECT(SILL_INVALID, try_open(cluster.stores[0], 10, &windows));
    ck_assert_ptr_nonnull(strstr(test_error.message, "made with \"size 20\", not \"size 10\""));
    EXPECT(SILL_INVALID, try_open(cluster.stores[0], 20, &windows));
    cluster_close(&cluster);
}
END_TEST

START_TEST(groups_from_a_source_without_the_operator_start_afresh)
{
    struct cluster cluster = cluster_open(two);
    sill_windows *windows = open_windows(cluster.stores[1]);
    expect_panes(windows, 30, "");
    sill_windows_close(windows);
    cluster_rescale(&cluster, one);

    EXPECT(SILL_INVALID, try_open(cluster.stores[0], 20, &windows));
    windows = open_windows(cluster.stores[0]);
    ck_assert_int_eq(add(windows, 0, 5), SILL_OUTCOME_COUNTED);
    ck_assert_int_eq(add(windows, 7, 5), SILL_OUTCOME_LATE);
    sill_windows_close(windows);

    cluster_rescale(&cluster, two);
    EXPECT(SILL_INVALID, try_open(cluster.stores[0], 20, &windows));
    windows = open_windows(cluster.stores[0]);
    expect_panes(windows, 10, "0@0");
    sill_windows_close(windows);
    cluster_close(&cluster);
}
END_TEST

/* The cases below are rare in a random stream. */

static sill_windows *open_with(sill_store *store, sill_windows_options options)
{
    static sill_aggregate commutative;
    commutative = concatenation; /* Every input is the same. */
    commutative.flags = SILL_AGGREGATE_COMMUTATIVE;
    options.struct_size = sizeof options;
    options.aggregate = &commutative;
    sill_windows *windows;
    OK(sill_windows_open(store, "job", &options, &windows, &test_error));
    return windows;
}

START_TEST(a_summary_that_is_behind_catches_up_as_its_range_joins)
{
    const sill_windows_options options = {
        .kind = SILL_WINDOW_SLIDING, .size = 16, .slide = 1, .bucket_span = _i * INT64_MAX};
    struct cluster cluster = cluster_open(two);
    sill_windows *windows = open_with(cluster.stores[0], options);
    expect_panes(windows, 10, "");
    add(windows, 0, 9);
    sill_windows_close(windows);
    windows = open_with(cluster.stores[1], options);
    add(windows, 4, 9);
    expect_panes(windows, 10, "4@-6");
    sill_windows_close(windows);

    cluster_rescale(&cluster, one);
    windows = open_with(cluster.stores[0], options);
    expect_panes(windows, 12, "0@-5 4@-5 0@-4 4@-4");
    sill_windows_close(windows);
    cluster_close(&cluster);
}
END_TEST

/* Its last event leaves a late pane due, or else the notice of a merge. */
START_TEST(what_an_event_has_made_due_goes_with_its_group_alone)
{
    static const sill_windows_options options[] = {
        {.kind = SILL_WINDOW_TUMBLING, .size = 10, .lateness = 100},
        {.kind = SILL_WINDOW_SESSION, .gap = 10, .flags = SILL_SESSIONS_NOTICES},
    };
    struct cluster cluster = cluster_open(one);
    sill_windows *windows = open_with(cluster.stores[0], options[_i]);
    expect_panes(windows, 10, "");
    add(windows, 5, 18);
    if (_i == 1) {
        add(windows, 5, 1);
    }
    add(windows, 5, 9);
    sill_windows_close(windows);

    cluster_rescale(&cluster, two);
    for (size_t i = 0; i < 2; i++) {
        windows = open_with(cluster.stores[i], options[_i]);
        expect_panes(windows, 10, i == 0 ? "" : _i == 0 ? "5@0" : "5@18");
        sill_windows_close(windows);
    }
    cluster_close(&cluster);
}
END_TEST

START_TEST(no_session_revives_in_a_range_whose_input_has_ended)
{
    const sill_windows_options options = {.kind = SILL_WINDOW_SESSION, .gap = 10};
    struct cluster cluster = cluster_open(two);
    sill_windows *windows = open_with(cluster.stores[1], options);
    add(windows, 4, 0);
    OK(sill_windows_advance(windows, SILL_TIME_END, &test_error));
    sill_windows_close(windows);

    cluster_rescale(&cluster, one);
    windows = open_with(cluster.stores[0], options);
    expect_panes(windows, 0, "4@0");
    ck_assert_int_eq(add(windows, 4, 5), SILL_OUTCOME_LATE);
    ck_assert_int_eq(add(windows, 3, 5), SILL_OUTCOME_COUNTED);
    expect_panes(windows, SILL_TIME_END, "3@5");
    ck_assert_uint_eq(job_all_entries(&(struct job){.store = cluster.stores[0]}), 0);
    sill_windows_close(windows);
    cluster_close(&cluster);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("window rescale");
    TCase *tests = test_case(suite, "rescale");
    tcase_add_test(tests, ranges_fire_in_turn_until_their_watermarks_meet);
    tcase_add_test(tests, a_reader_learns_the_lowest_watermark);
    tcase_add_test(tests, an_event_of_another_store_is_refused);
    tcase_add_test(tests, sources_with_different_settings_are_refused);
    tcase_add_test(tests, groups_from_a_source_without_the_operator_start_afresh);
    tcase_add_loop_test(tests, a_summary_that_is_behind_catches_up_as_its_range_joins, 0, 2);
    tcase_add_loop_test(tests, what_an_event_has_made_due_goes_with_its_group_alone, 0, 2);
    tcase_add_test(tests, no_session_revives_in_a_range_whose_input_has_ended);
    return suite;
}
