/* Seeded streams through stores that are rescaled again and again, each with a watermark and a
 * clock of its own. Every group has a naive model, which hears what the group's store hears, and
 * whose panes the group must give, in their order and once. */
#include <stdlib.h>

#include "stream.h"
#include "window/cluster.h"

enum {
    EVENTS = 400,
    BATCH_MAX = 12,
    MISHAP_ODDS = 8, /* One in so many batches is followed by one. */
};

/* An operator, and how far its host's times are behind the stream's. */
struct worker {
    sill_windows *windows;
    int64_t watermark_lag;
    int64_t clock_lag;
};

struct run {
    uint64_t random;
    sill_windows_options options;
    struct stream stream;
    struct cluster cluster;
    struct worker workers[CLUSTER_STORES_MAX];
    struct reference references[CLUSTER_GROUPS];
    size_t panes_seen[CLUSTER_GROUPS];
    sill_pane_page page;
    int64_t clock;
    size_t rescales;
};

/* Rescales that had to keep apart what a single operator would not have to. */
static size_t rescales_while_firing;
static size_t rescales_before_meeting;

static void open_workers(struct run *run)
{
    for (size_t i = 0; i < run->cluster.count; i++) {
        struct worker *worker = &run->workers[i];
        OK(sill_windows_open(run->cluster.stores[i], "job", &run->options, &worker->windows,
                             &test_error));
        worker->watermark_lag = random_below(&run->random, 3) * random_below(&run->random, 40);
        worker->clock_lag = random_below(&run->random, 2) * random_below(&run->random, 40);
    }
}

static void close_workers(struct run *run)
{
    for (size_t i = 0; i < run->cluster.count; i++) {
        sill_windows_close(run->workers[i].windows);
    }
}

static sill_windows_info info_of(struct run *run, size_t store)
{
    sill_windows_info info = SILL_WINDOWS_INFO_INIT;
    OK(sill_windows_get_info(run->workers[store].windows, &info, &test_error));
    return info;
}

static bool fire_page(struct run *run, size_t store, int64_t size_bound)
{
    const uint32_t panes_max = 1 + (uint32_t)random_below(&run->random, size_bound);
    OK(sill_windows_fire(run->workers[store].windows, panes_max, &run->page, &test_error));
    REQUIRE(run->page.count <= panes_max, "a page has too many panes");
    for (size_t i = 0; i < run->page.count; i++) {
        const sill_pane *pane = &run->page.panes[i];
        REQUIRE(cluster_owner(&run->cluster, pane->group) == store, "a pane of another store");
        reference_check(&run->references[pane->group], run->panes_seen[pane->group]++, pane);
    }
    return run->page.more;
}

static void fire_all(struct run *run, size_t store)
{
    while (fire_page(run, store, 30)) {
    }
    int64_t lowest = INT64_MAX;
    const sill_groups groups = run->cluster.groups[store];
    for (uint32_t group = groups.first; group < groups.end; group++) {
        const struct reference *reference = &run->references[group];
        REQUIRE(run->panes_seen[group] == reference->fired.count, "group %u has lost panes", group);
        lowest = reference->watermark < lowest ? reference->watermark : lowest;
    }
    REQUIRE(info_of(run, store).watermark == lowest, "the watermark is not the lowest");
}

static void tell_references(struct run *run, size_t store, const sill_event *event)
{
    const sill_groups groups = run->cluster.groups[store];
    for (uint32_t group = groups.first; group < groups.end; group++) {
        if (group != event->group) {
            reference_follow_flags(&run->references[group], event);
            continue;
        }
        sill_event judged = *event;
        reference_add(&run->references[group], &judged);
        REQUIRE(event->outcome == judged.outcome && event->session == judged.session,
                "the event at %" PRId64 " has the wrong outcome or session", event->time);
    }
}

/* Gives a store its part of some events, and leaves unfired what the last of them makes due. */
static void feed(struct run *run, size_t store, const sill_event *events, size_t count)
{
    const struct worker *worker = &run->workers[store];
    sill_event own[BATCH_MAX];
    size_t own_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (cluster_owner(&run->cluster, events[i].group) == store) {
            own[own_count] = events[i];
            own[own_count++].watermark =
                saturate((wide)events[i].watermark - worker->watermark_lag);
        }
    }
    for (size_t done = 0, taken; done < own_count; done += taken) {
        fire_all(run, store);
        OK(sill_windows_add(worker->windows, own + done, own_count - done, &taken, &test_error));
        REQUIRE(taken > 0, "no event was taken");
        for (size_t i = done; i < done + taken; i++) {
            tell_references(run, store, &own[i]);
        }
    }
}

static void advance_clock(struct run *run, size_t store)
{
    fire_all(run, store);
    const int64_t clock = run->clock - run->workers[store].clock_lag;
    OK(sill_windows_advance_clock(run->workers[store].windows, clock, &test_error));
    const sill_groups groups = run->cluster.groups[store];
    for (uint32_t group = groups.first; group < groups.end; group++) {
        reference_advance_clock(&run->references[group], clock);
    }
}

static void advance(struct run *run, size_t store, int64_t watermark)
{
    fire_all(run, store);
    OK(sill_windows_advance(run->workers[store].windows, watermark, &test_error));
    const sill_event tick = {
        .watermark = watermark, .group = CLUSTER_GROUPS, .flags = SILL_EVENT_WATERMARK};
    tell_references(run, store, &tick);
}

static void rescale(struct run *run)
{
    for (size_t i = 0; i < run->cluster.count; i++) {
        const struct reference *first = &run->references[run->cluster.groups[i].first];
        const struct reference *last = &run->references[run->cluster.groups[i].end - 1];
        rescales_while_firing += random_below(&run->random, 4) > 0 && fire_page(run, i, 4);
        rescales_before_meeting += first->watermark != last->watermark;
    }
    static const size_t counts[] = {3, 1, 2};
    close_workers(run);
    cluster_rescale(&run->cluster, random_split(counts[run->rescales++ % 3], &run->random));
    open_workers(run);
}

/* Does what the models never hear of, and goes back. */
static void stray_and_restore(struct run *run)
{
    cluster_checkpoint(&run->cluster);
    for (size_t i = 0; i < run->cluster.count; i++) {
        OK(sill_windows_advance(run->workers[i].windows, SILL_TIME_END, &test_error));
        OK(sill_windows_fire(run->workers[i].windows, 50, &run->page, &test_error));
        OK(sill_store_restore(run->cluster.stores[i], SILL_CHECKPOINT_CURRENT, 0, &test_error));
    }
}

static void suffer_mishaps(struct run *run, int64_t time)
{
    if (random_below(&run->random, 2) == 0) { /* So that there is much to fire. */
        advance(run, (size_t)random_below(&run->random, (int64_t)run->cluster.count), time);
    }
    do {
        const int64_t kind = random_below(&run->random, 6);
        if (kind == 0) {
            stray_and_restore(run);
        } else if (kind == 1) {
            close_workers(run);
            cluster_reopen(&run->cluster);
            open_workers(run);
        } else {
            rescale(run);
        }
    } while (random_below(&run->random, 3) == 0);
}

static void run_stream(struct run *run)
{
    const sill_event *events = run->stream.events;
    bool one_ends_early = true;
    for (size_t done = 0, count; done + BATCH_MAX < run->stream.count; done += count) {
        count = 1 + (size_t)random_below(&run->random, BATCH_MAX);
        run->clock += random_below(&run->random, 8);
        for (size_t i = 0; i < run->cluster.count; i++) {
            feed(run, i, events + done, count);
            if (random_below(&run->random, 3) == 0) {
                advance_clock(run, i);
            }
        }
        if (one_ends_early && done > run->stream.count * 7 / 8 && run->cluster.count > 1) {
            one_ends_early = false;
            advance(run, 1, SILL_TIME_END);
            rescale(run);
        } else if (random_below(&run->random, MISHAP_ODDS) == 0) {
            suffer_mishaps(run, events[done].time);
        }
    }
    for (size_t i = 0; i < run->cluster.count; i++) {
        advance(run, i, SILL_TIME_END);
    }
    rescale(run);
    for (size_t i = 0; i < run->cluster.count; i++) {
        fire_all(run, i);
    }
}

static void compare_with_models(sill_windows_options options, uint64_t seed)
{
    struct run *run = calloc(1, sizeof *run);
    REQUIRE(run != NULL, "no memory");
    run->random = seed;
    run->stream.count = EVENTS;
    stream_fill(&run->stream, options.kind, CLUSTER_GROUPS, &run->random);
    for (size_t i = 0; i < CLUSTER_GROUPS; i++) {
        run->references[i] = (struct reference){.options = options, .watermark = INT64_MIN};
    }
    const sill_measure measures[] = {{.kind = SILL_MEASURE_COUNT}, {.kind = SILL_MEASURE_SUM}};
    sill_aggregate *count_and_sum;
    OK(sill_measures_open(measures, 2, &count_and_sum, &test_error));
    run->options = options;
    run->options.aggregate = options.aggregate != NULL ? options.aggregate : count_and_sum;
    run->cluster = cluster_open(random_split(2, &run->random));
    open_workers(run);

    run_stream(run);

    close_workers(run);
    cluster_close(&run->cluster);
    sill_measures_close(count_and_sum);
    for (size_t i = 0; i < CLUSTER_GROUPS; i++) {
        reference_free(&run->references[i]);
    }
    sill_pane_page_free(&run->page);
    free(run);
}

START_TEST(rescaled_windows_match_the_model)
{
    static const int64_t bucket_spans[] = {0, 50, INT64_MAX};
    uint64_t random = test_seed(_i);
    for (int shape = 0; shape < 2 * KINDS + 3; shape++) {
        test_context("SILL_SEED=%" PRIu64 ", shape %d", test_seed(_i), shape);
        sill_windows_options options = shape < 2 * KINDS
                                           ? random_options((sill_window_kind)(shape / 2), &random)
                                           : random_long_slide(&random);
        options.bucket_span = bucket_spans[(test_seed(_i) + (uint64_t)shape) % 3];
        if (shape < 2 * KINDS && shape % 2 == 1) {
            options.mode = (uint32_t)random_below(&random, MODES);
            options.early =
                random_trigger((enum trigger_kind)random_below(&random, TRIGGER_KINDS), &random);
            options.late =
                random_trigger((enum trigger_kind)random_below(&random, TRIGGER_KINDS), &random);
        }
        compare_with_models(options, test_random(&random));
    }
    ck_assert_uint_gt(rescales_while_firing, 10);
    ck_assert_uint_gt(rescales_before_meeting, 10);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("window rescale model");
    tcase_add_loop_test(test_case(suite, "rescale"), rescaled_windows_match_the_model, 0,
                        test_rounds(1));
    return suite;
}
