/* Collections and windowed storage through rescales, from stores whose clocks and purges differ. */
#include "collections/items.h"
#include "window/cluster.h"

enum {
    SPLIT = 4
};

static const struct split two = {{SPLIT, CLUSTER_GROUPS}};
static const struct split three = {{2, 6, CLUSTER_GROUPS}};
static const struct split one = {{CLUSTER_GROUPS}};

/* A collection in each store. */
struct shards {
    sill_collection_options options;
    struct cluster cluster;
    sill_collection *at[CLUSTER_STORES_MAX];
};

static void open_shards(struct shards *shards)
{
    for (size_t i = 0; i < shards->cluster.count; i++) {
        shards->at[i] = open_collection(shards->cluster.stores[i], "state", shards->options);
    }
}

static void close_shards(struct shards *shards)
{
    for (size_t i = 0; i < shards->cluster.count; i++) {
        sill_collection_close(shards->at[i]);
    }
}

static struct shards start(sill_collection_options options)
{
    struct shards shards = {.options = options, .cluster = cluster_open(two)};
    open_shards(&shards);
    return shards;
}

static void rescale(struct shards *shards, struct split split)
{
    close_shards(shards);
    cluster_rescale(&shards->cluster, split);
    open_shards(shards);
}

static void end(struct shards *shards)
{
    close_shards(shards);
    cluster_close(&shards->cluster);
}

static sill_collection *owner_of(struct shards *shards, uint32_t group)
{
    return shards->at[cluster_owner(&shards->cluster, group)];
}

enum {
    TIME_TO_LIVE = 40,
    STEPS = 160,
};

/* Each group's list is a queue of items, numbered in the order of their deadlines. */
struct queue {
    int64_t clock;
    int64_t deadlines[STEPS];
    uint64_t first;
    uint64_t end;
};

static void set_clock(struct shards *shards, size_t store, int64_t now, struct queue *queues)
{
    for (bool more = true; more;) {
        OK(sill_collection_advance_clock(shards->at[store], now, &more, &test_error));
    }
    const sill_groups groups = shards->cluster.groups[store];
    for (struct queue *queue = queues + groups.first; queue < queues + groups.end; queue++) {
        queue->clock = now > queue->clock ? now : queue->clock;
        while (queue->first < queue->end && queue->deadlines[queue->first] <= queue->clock) {
            queue->first++;
        }
    }
}

START_TEST(each_group_keeps_its_clock_for_a_time_to_live)
{
    uint64_t random = test_seed(_i);
    const uint32_t kind = test_seed(_i) % 2 == 0 ? SILL_COLLECTION_LIST : SILL_COLLECTION_MAP;
    struct shards shards =
        start((sill_collection_options){.kind = kind, .time_to_live = TIME_TO_LIVE});
    struct queue queues[CLUSTER_GROUPS] = {0};
    set_clock(&shards, 0, 0, queues);
    set_clock(&shards, 1, 70, queues);
    for (int64_t step = 0; step < STEPS; step++) {
        test_context("SILL_SEED=%" PRIu64 ", step %" PRId64, test_seed(_i), step);
        if (step % 20 == 10) {
            rescale(&shards, random_split((size_t)(step / 20 + 2) % 3 + 1, &random));
        }
        sill_scope scope = {.group = (uint32_t)test_random_below(&random, CLUSTER_GROUPS)};
        const size_t store = cluster_owner(&shards.cluster, scope.group);
        if (test_random_below(&random, 4) == 0) {
            set_clock(&shards, store, step + (int64_t)store * 30 - 20, queues);
        }
        struct queue *queue = &queues[scope.group];
        add_numbered(shards.at[store], kind, &scope, queue->end, 1);
        queue->deadlines[queue->end++] = queue->clock + TIME_TO_LIVE;
        for (scope.group = 0; scope.group < CLUSTER_GROUPS; scope.group++) {
            queue = &queues[scope.group];
            expect_numbered(owner_of(&shards, scope.group), kind, &scope, queue->first,
                            queue->end - queue->first);
        }
    }
    rescale(&shards, one);
    set_clock(&shards, 0, 2 * STEPS, queues);
    ck_assert_uint_eq(count_all_rows(shards.cluster.stores[0]), 0);
    end(&shards);
}
END_TEST

START_TEST(a_purged_window_stays_purged_in_its_own_groups)
{
    const uint32_t kind = SILL_COLLECTION_LIST;
    struct shards shards = start((sill_collection_options){.kind = kind, .bucket_span = 40});
    for (sill_scope scope = {.window = 120}; scope.group < CLUSTER_GROUPS; scope.group++) {
        add_numbered(owner_of(&shards, scope.group), kind, &scope, 0, 3);
    }
    OK(sill_collection_purge(shards.at[0], 50, &test_error));
    OK(sill_collection_purge(shards.at[1], 100, &test_error));
    rescale(&shards, three);
    rescale(&shards, one);
    for (uint32_t group = 0; group < CLUSTER_GROUPS; group++) {
        const sill_scope target = {.window = 99, .group = group};
        EXPECT(group < SPLIT ? SILL_OK : SILL_EXPIRED,
               sill_collection_merge(shards.at[0], &target, 120, &test_error));
        const sill_scope holder = {.window = group < SPLIT ? 99 : 120, .group = group};
        expect_numbered(shards.at[0], kind, &holder, 0, 3);
    }
    end(&shards);
}
END_TEST

START_TEST(new_sessions_take_no_room_of_imported_ones)
{
    const uint32_t kind = SILL_COLLECTION_LIST;
    struct shards shards =
        start((sill_collection_options){.kind = kind, .flags = SILL_COLLECTION_SESSIONS});
    const struct split splits[] = {three, one, two};
    for (uint64_t session = 0; session < COUNT_OF(splits); session++) {
        sill_scope scope = {.window = (int64_t)session};
        for (; scope.group < CLUSTER_GROUPS; scope.group++) {
            add_numbered(owner_of(&shards, scope.group), kind, &scope, 5 * session, 5);
        }
        rescale(&shards, splits[session]);
    }
    for (sill_scope scope = {0}; scope.group < CLUSTER_GROUPS; scope.group++) {
        sill_collection *collection = owner_of(&shards, scope.group);
        OK(sill_collection_merge(collection, &scope, 1, &test_error));
        OK(sill_collection_merge(collection, &scope, 2, &test_error));
        expect_numbered(collection, kind, &scope, 0, 15);
    }
    end(&shards);
}
END_TEST

/* As a host does it: the keyed state by import, and then operator state from the old stores. */
static void rescale_and_split(struct shards *shards, struct split split)
{
    struct shards old = *shards;
    rescale(shards, split);
    for (size_t i = 0; i < old.cluster.count; i++) {
        old.cluster.stores[i] =
            open_store(old.cluster.pool, old.cluster.directories[i], SILL_STORE_READ_ONLY);
    }
    open_shards(&old);
    for (uint32_t i = 0; i < shards->cluster.count; i++) {
        OK(sill_collection_redistribute(shards->at[i], old.at, old.cluster.count,
                                        SILL_SHARING_SPLIT, i, (uint32_t)shards->cluster.count,
                                        &test_error));
    }
    close_shards(&old);
    for (size_t i = 0; i < old.cluster.count; i++) {
        sill_store_close(old.cluster.stores[i]);
    }
}

START_TEST(operator_state_is_dealt_out_and_leaves_no_copy)
{
    const uint32_t kind = SILL_COLLECTION_LIST;
    struct shards shards = start((sill_collection_options){.kind = kind});
    add_numbered(shards.at[0], kind, NULL, 0, 10);
    add_numbered(shards.at[1], kind, NULL, 10, 20);
    rescale_and_split(&shards, three);
    for (size_t i = 0; i < 3; i++) {
        expect_numbered(shards.at[i], kind, NULL, 10 * i, 10);
    }
    rescale_and_split(&shards, one);
    expect_numbered(shards.at[0], kind, NULL, 0, 30);
    ck_assert_uint_eq(count_all_rows(shards.cluster.stores[0]), 30 + 1); /* With their head. */
    end(&shards);
}
END_TEST

START_TEST(sources_with_different_settings_are_refused)
{
    struct cluster cluster = cluster_open(two);
    const sill_collection_options map = {.kind = SILL_COLLECTION_MAP};
    const sill_collection_options set = {.kind = SILL_COLLECTION_SET};
    sill_collection_close(open_collection(cluster.stores[0], "state", map));
    sill_collection_close(open_collection(cluster.stores[1], "state", set));
    cluster_rescale(&cluster, one);
    sill_collection *collection;
    EXPECT(SILL_INVALID, try_open_collection(cluster.stores[0], "state", map, &collection));
    expect_message("was made with \"set");
    cluster_close(&cluster);
}
END_TEST

static sill_storage *open_storage(sill_store *store, uint32_t flags)
{
    const sill_storage_options options = {sizeof options, flags, 40};
    sill_storage *storage;
    OK(sill_storage_open(store, "storage", &options, &storage, &test_error));
    return storage;
}

/* Windows end at 10, 20 and so on to 150, and those up to the group's horizon are purged. */
static void expect_storage(sill_store *store, sill_groups groups, uint32_t flags)
{
    sill_storage *storage = open_storage(store, flags);
    sill_buffer value = {0};
    for (sill_slot slot = {.group = groups.first}; slot.group < groups.end; slot.group++) {
        for (int64_t end = 10; end <= 150; end += 10) {
            slot.window = (sill_window){end - 10, end};
            if (end <= (slot.group < SPLIT ? 50 : 100)) {
                EXPECT(SILL_NOT_FOUND, sill_storage_get(storage, &slot, &value, &test_error));
                EXPECT(SILL_EXPIRED, sill_storage_put(storage, &slot, text(""), &test_error));
            } else {
                OK(sill_storage_get(storage, &slot, &value, &test_error));
                ck_assert(bytes_equal(bytes_of(value), test_noise(slot.group, (size_t)end)));
            }
        }
    }
    uint64_t count;
    OK(sill_storage_count_windows(storage, &count, &test_error));
    ck_assert_uint_eq(count, groups.first < SPLIT ? 10 : 5);
    sill_buffer_free(&value);
    sill_storage_close(storage);
}

static void fill_storage(sill_store *store, sill_groups groups, uint32_t flags)
{
    sill_storage *storage = open_storage(store, flags);
    for (sill_slot slot = {.group = groups.first}; slot.group < groups.end; slot.group++) {
        for (int64_t end = 10; end <= 150; end += 10) {
            slot.window = (sill_window){end - 10, end};
            OK(sill_storage_put(storage, &slot, test_noise(slot.group, (size_t)end), &test_error));
        }
    }
    OK(sill_storage_purge(storage, groups.first < SPLIT ? 50 : 100, &test_error));
    sill_storage_close(storage);
}

START_TEST(windowed_storage_keeps_each_groups_windows)
{
    const uint32_t flags = _i == 0 ? 0 : SILL_STORAGE_SESSIONS;
    struct cluster cluster = cluster_open(two);
    fill_storage(cluster.stores[0], cluster.groups[0], flags);
    fill_storage(cluster.stores[1], cluster.groups[1], flags);
    cluster_rescale(&cluster, three);
    for (size_t i = 0; i < cluster.count; i++) {
        expect_storage(cluster.stores[i], cluster.groups[i], flags);
    }
    cluster_rescale(&cluster, one);
    expect_storage(cluster.stores[0], cluster.groups[0], flags);

    sill_storage *storage = open_storage(cluster.stores[0], flags);
    OK(sill_storage_purge(storage, 150, &test_error));
    ck_assert_uint_eq(count_all_rows(cluster.stores[0]), 0);
    sill_storage_close(storage);
    cluster_close(&cluster);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("collections rescale");
    TCase *tests = test_case(suite, "rescale");
    tcase_add_loop_test(tests, each_group_keeps_its_clock_for_a_time_to_live, 0, test_rounds(2));
    tcase_add_test(tests, a_purged_window_stays_purged_in_its_own_groups);
    tcase_add_test(tests, new_sessions_take_no_room_of_imported_ones);
    tcase_add_test(tests, operator_state_is_dealt_out_and_leaves_no_copy);
    tcase_add_test(tests, sources_with_different_settings_are_refused);
    tcase_add_loop_test(tests, windowed_storage_keeps_each_groups_windows, 0, 2);
    return suite;
}
