/* Timers from stores with different watermarks, through a rescale from 2 to 3 to 1. */
#include "store/fixture.h"
#include "window/cluster.h"

enum {
    TIMES = 100,
    EARLY = 30, /* The watermark of the groups below SPLIT, */
    LATE = 60,  /* and of the others. */
    SPLIT = 4,
};

struct hosts {
    struct cluster cluster;
    sill_timers *timers[CLUSTER_STORES_MAX];
    sill_timer_page page;
    unsigned fired[CLUSTER_GROUPS][TIMES + 1];
};

static void open_timers(struct hosts *hosts)
{
    for (size_t i = 0; i < hosts->cluster.count; i++) {
        OK(sill_timers_open(hosts->cluster.stores[i], "t", NULL, &hosts->timers[i], &test_error));
    }
}

static void close_timers(struct hosts *hosts)
{
    for (size_t i = 0; i < hosts->cluster.count; i++) {
        sill_timers_close(hosts->timers[i]);
    }
}

static void rescale(struct hosts *hosts, struct split split)
{
    close_timers(hosts);
    cluster_rescale(&hosts->cluster, split);
    open_timers(hosts);
}

static size_t fire(struct hosts *hosts, size_t store, int64_t watermark)
{
    OK(sill_timers_fire(hosts->timers[store], SILL_CLOCK_EVENT, watermark, 7, &hosts->page,
                        &test_error));
    for (size_t i = 0; i < hosts->page.count; i++) {
        hosts->fired[hosts->page.timers[i].group][hosts->page.timers[i].time]++;
    }
    return hosts->page.count;
}

static void fire_all(struct hosts *hosts, size_t store, int64_t watermark)
{
    while (fire(hosts, store, watermark) > 0) {
    }
}

/* Sets a timer at the end of a window, for every group of a store in one batch. */
static void set_in_each_group(struct hosts *hosts, size_t store, int64_t end,
                              sill_timer_op ops[CLUSTER_GROUPS])
{
    const sill_groups groups = hosts->cluster.groups[store];
    for (uint32_t group = groups.first; group < groups.end; group++) {
        ops[group] = (sill_timer_op){.timer = {.end = end, .time = end, .group = group}};
    }
    OK(sill_timers_apply(hosts->timers[store], ops + groups.first, groups.end - groups.first,
                         &test_error));
}

/* It sets only timers that are refused or set already. */
static void expect_horizons(struct hosts *hosts)
{
    static const int64_t ends[] = {EARLY, LATE, TIMES};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        sill_timer_op ops[CLUSTER_GROUPS] = {0};
        for (size_t store = 0; store < hosts->cluster.count; store++) {
            set_in_each_group(hosts, store, ends[i], ops);
        }
        for (uint32_t group = 0; group < CLUSTER_GROUPS; group++) {
            const int64_t watermark = group < SPLIT ? EARLY : LATE;
            EXPECT(ends[i] <= watermark ? SILL_EXPIRED : SILL_OK, ops[group].status);
        }
    }
}

START_TEST(each_fires_once_and_expired_windows_stay_expired)
{
    struct hosts hosts = {.cluster = cluster_open((struct split){{SPLIT, CLUSTER_GROUPS}})};
    open_timers(&hosts);
    sill_timer_op ops[CLUSTER_GROUPS];
    for (int64_t end = 1; end <= TIMES; end++) {
        set_in_each_group(&hosts, 0, end, ops);
        set_in_each_group(&hosts, 1, end, ops);
    }
    EXPECT(SILL_INVALID, sill_timers_set(hosts.timers[1], &ops[0].timer, &test_error));
    expect_message("owns 4 to 7");
    fire_all(&hosts, 0, EARLY);
    fire_all(&hosts, 1, LATE);
    ck_assert_uint_gt(fire(&hosts, 1, LATE + 10), 0);

    rescale(&hosts, (struct split){{2, 6, CLUSTER_GROUPS}});
    expect_horizons(&hosts);
    ck_assert_uint_gt(fire(&hosts, 1, LATE - 10), 0);
    rescale(&hosts, (struct split){{CLUSTER_GROUPS}});
    expect_horizons(&hosts);

    fire_all(&hosts, 0, TIMES);
    for (uint32_t group = 0; group < CLUSTER_GROUPS; group++) {
        for (size_t time = 1; time <= TIMES; time++) {
            REQUIRE(hosts.fired[group][time] == 1, "%u@%zu fired %u times", group, time,
                    hosts.fired[group][time]);
        }
    }
    sill_timer_page_free(&hosts.page);
    close_timers(&hosts);
    cluster_close(&hosts.cluster);
}
END_TEST

START_TEST(sources_with_different_settings_are_refused)
{
    struct cluster cluster = cluster_open((struct split){{SPLIT, CLUSTER_GROUPS}});
    sill_timers_options options = SILL_TIMERS_OPTIONS_INIT;
    sill_timers *timers;
    for (; options.lateness < 2; options.lateness++) {
        OK(sill_timers_open(cluster.stores[options.lateness], "t", &options, &timers, &test_error));
        sill_timers_close(timers);
    }
    cluster_rescale(&cluster, (struct split){{CLUSTER_GROUPS}});
    EXPECT(SILL_INVALID, sill_timers_open(cluster.stores[0], "t", NULL, &timers, &test_error));
    expect_message("lateness 1");
    cluster_close(&cluster);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("timers rescale");
    TCase *tests = test_case(suite, "rescale");
    tcase_add_test(tests, each_fires_once_and_expired_windows_stay_expired);
    tcase_add_test(tests, sources_with_different_settings_are_refused);
    return suite;
}
