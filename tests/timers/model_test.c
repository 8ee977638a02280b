/* Seeded steps against an array with a place for every timer that they can name. */
#include <stdlib.h>

#include "timers/host.h"

enum {
    KEYS = 120,
    WINDOWS = 25, /* The last stands for none. */
    IDS = 2,
    NAMES = KEYS * WINDOWS * IDS,
    STEPS = 400,
    BATCH_MAX = 200,
};

struct model {
    int64_t now[2];     /* By clock. */
    int64_t expired_at; /* The watermark when the last event-time firing ended. */
    bool is_set[NAMES];
    sill_timer timers[NAMES];
};

static struct host host;
static struct model model;
static struct model saved;
static int64_t saved_id;
static uint64_t random_state;

static uint64_t below(uint64_t bound)
{
    return test_random_below(&random_state, bound);
}

/* Windows come in pairs that share an end. Some keys are long enough to fill a small budget. */
static sill_timer timer_named(size_t name)
{
    const size_t key = name % KEYS;
    const int64_t window = (int64_t)(name / KEYS % WINDOWS);
    sill_timer timer = {
        .key = test_noise(key / 3, key == 0 ? 0 : 8 + key % 3 * 400),
        .id = text(name < NAMES / IDS ? "" : "id"),
        .group = (uint32_t)(key % host.group_count),
    };
    if (window < WINDOWS - 1) {
        timer.end = window / 2 * 20 - 100;
        timer.start = timer.end - 20 - window % 2;
    }
    return timer;
}

static bool expires_by(const sill_timer *timer, int64_t watermark)
{
    return timer->start != timer->end && timer->end + host.lateness <= watermark;
}

static int compare_bytes(sill_bytes a, sill_bytes b)
{
    const int order = memcmp(a.data, b.data, a.size < b.size ? a.size : b.size);
    return order != 0 ? order : (int)a.size - (int)b.size;
}

static int compare_timers(const sill_timer *a, const sill_timer *b)
{
    const int64_t differences[] = {
        (int64_t)a->clock - b->clock,  a->time - b->time, (int64_t)a->group - b->group,
        compare_bytes(a->key, b->key), a->end - b->end,   a->start - b->start,
        compare_bytes(a->id, b->id),
    };
    for (size_t i = 0; i < COUNT_OF(differences); i++) {
        if (differences[i] != 0) {
            return differences[i] < 0 ? -1 : 1;
        }
    }
    return 0;
}

static int in_firing_order(const void *a, const void *b)
{
    return compare_timers(&model.timers[*(const size_t *)a], &model.timers[*(const size_t *)b]);
}

static sill_status model_apply(size_t name, sill_timer_op *op)
{
    const bool was_set = model.is_set[name];
    if (op->kind == SILL_TIMER_DELETE || op->kind == SILL_TIMER_GET) {
        model.is_set[name] = was_set && op->kind == SILL_TIMER_GET;
        op->timer = model.is_set[name] ? model.timers[name] : op->timer;
        return was_set ? SILL_OK : SILL_NOT_FOUND;
    }
    if (op->kind == SILL_TIMER_SET_IF_ABSENT && was_set) {
        return SILL_EXISTS;
    }
    const sill_timer *timer = &op->timer;
    model.timers[name] = *timer;
    model.is_set[name] = !expires_by(timer, model.expired_at) &&
                         !(timer->clock == SILL_CLOCK_EVENT && expires_by(timer, timer->time - 1));
    return model.is_set[name] ? SILL_OK : SILL_EXPIRED;
}

static void apply_batch(void)
{
    sill_timer_op ops[BATCH_MAX];
    sill_timer_op expected[BATCH_MAX];
    const size_t count = below(BATCH_MAX + 1);
    const size_t first_name = below(NAMES);
    const size_t names = below(3) == 0 ? 5 : NAMES; /* Few, so that a batch repeats them. */
    for (size_t i = 0; i < count; i++) {
        const size_t name = (first_name + below(names)) % NAMES;
        ops[i] = (sill_timer_op){timer_named(name), below(2) == 0 ? 0 : (uint16_t)below(4), 0, -1};
        ops[i].timer.clock = (uint32_t)below(2);
        ops[i].timer.time = model.now[ops[i].timer.clock] + (int64_t)below(names == 5 ? 3 : 90) - 2;
        expected[i] = ops[i];
        expected[i].status = model_apply(name, &expected[i]);
    }
    OK(sill_timers_apply(host.timers, ops, count, &test_error));
    for (size_t i = 0; i < count; i++) {
        EXPECT(expected[i].status, ops[i].status);
        REQUIRE(compare_timers(&ops[i].timer, &expected[i].timer) == 0, "op %zu differs", i);
    }
}

/* The names of the timers that are due, in order. */
static size_t model_due(sill_clock clock, int64_t now, size_t due[NAMES])
{
    size_t count = 0;
    for (size_t name = 0; name < NAMES; name++) {
        const sill_timer *timer = &model.timers[name];
        if (model.is_set[name] && timer->clock == clock && timer->time <= now) {
            due[count++] = name;
        }
    }
    qsort(due, count, sizeof *due, in_firing_order);
    return count;
}

static size_t fire_page(sill_clock clock, uint32_t timers_max)
{
    static size_t due[NAMES];
    const int64_t now = model.now[clock];
    const size_t due_count = model_due(clock, now, due);
    const size_t count = host_fire(&host, clock, now, timers_max);
    REQUIRE(count == (due_count < timers_max ? due_count : timers_max), "%zu of %zu timers fired",
            count, due_count);
    for (size_t i = 0; i < count; i++) {
        REQUIRE(compare_timers(&host.page.timers[i], &model.timers[due[i]]) == 0,
                "timer %zu of the page differs", i);
        model.is_set[due[i]] = false;
    }
    if (count == 0 && clock == SILL_CLOCK_EVENT) {
        model.expired_at = now;
        for (size_t name = 0; name < NAMES; name++) {
            model.is_set[name] &= !expires_by(&model.timers[name], now);
        }
    }
    return count;
}

static void fire_all(sill_clock clock)
{
    while (fire_page(clock, 100) > 0) {
    }
}

static void check_next(sill_clock clock)
{
    static size_t all[NAMES];
    const bool any = model_due(clock, INT64_MAX, all) > 0;
    int64_t time = 0;
    EXPECT(any ? SILL_OK : SILL_NOT_FOUND,
           sill_timers_next(host.timers, clock, &time, &test_error));
    REQUIRE(!any || time == model.timers[all[0]].time, "the next timer is not at %" PRId64, time);
}

static void save(void)
{
    checkpoint_and_commit(host.store, ++saved_id);
    saved = model;
}

static void go_back(bool by_crashing)
{
    if (by_crashing) {
        host_stop(&host);
        host_start(&host);
    } else {
        restore(host.store, saved_id);
    }
    model = saved;
}

static void take_step(void)
{
    const sill_clock clock = (sill_clock)below(2);
    const uint64_t choice = below(100);
    if (choice < 50) {
        apply_batch();
    } else if (choice < 75) {
        model.now[clock] += (int64_t)below(8);
        fire_page(clock, 1 + (uint32_t)below(80));
    } else if (choice < 85) {
        fire_all(clock);
    } else if (choice < 91) {
        check_next(clock);
    } else if (choice < 95) {
        save();
    } else if (choice < 98) {
        OK(sill_store_spill(host.store, &test_error));
    } else {
        go_back(choice == 99);
    }
}

START_TEST(timers_match_the_model)
{
    const uint64_t seed = test_seed(_i);
    random_state = seed;
    host = (struct host){
        .memory_bytes = seed % 2 == 0 ? 64 * MIB : SILL_MEMORY_BYTES_MIN,
        .pool_flags = pool_flags_of_round((int)(seed / 2 % 2)),
        .group_count = seed % 3 == 0 ? 1 : 7,
        .lateness = (int64_t)below(3) * 15,
    };
    host_start(&host);
    model = (struct model){.now = {-130, 1000}, .expired_at = INT64_MIN};
    save();
    for (int step = 0; step < STEPS; step++) {
        test_context("SILL_SEED=%" PRIu64 ", step %d", seed, step);
        take_step();
    }
    for (uint32_t clock = 0; clock < 2; clock++) {
        model.now[clock] += 100;
        fire_all(clock);
    }
    ck_assert_uint_eq(host_entries(&host), 0);
    host_stop(&host);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("timers");
    tcase_add_loop_test(test_case(suite, "model"), timers_match_the_model, 0,
                        test_rounds(TEST_SANITIZED ? 3 : 4));
    return suite;
}
