/* Several stores in one small pool, each with writers, a reader of views and a thread that takes
 * checkpoints, all at once. Besides giving the thread sanitizer something to watch, it checks that
 * every view and checkpoint is of a single moment. */
#include <pthread.h>
#include <stdatomic.h>

#include "store/fixture.h"

enum {
    STORES = 3,
    WRITERS = 2,
    TURNS = TEST_SANITIZED ? 300 : 1500,
    SLOTS = 32,
    SLOT_ENTRIES = 40,
    LOG_ITEM_SIZE = 40 /* So that a whole log fits one page. */
};

struct shared {
    sill_store *store;
    atomic_uint writers_started;
    atomic_uint writers_done;
    uint64_t folds; /* Not atomic: a combiner without the flag runs one call at a time. */
};

struct tables {
    sill_table *slots;  /* Each turn of a writer fills one of its slots, */
    sill_table *counts; /* then adds 1 to its count, */
    sill_table *logs;   /* and then appends to its log. */
};

static size_t add(void *context, void *value, size_t size, size_t capacity, sill_bytes later)
{
    (void)capacity;
    uint64_t sum = 0;
    uint64_t addend = 0;
    memcpy(&sum, value, sizeof sum);
    memcpy(&addend, later.data, sizeof addend);
    sum += addend;
    memcpy(value, &sum, sizeof sum);
    ((struct shared *)context)->folds++;
    return size;
}

static struct tables open_tables(struct shared *shared)
{
    const sill_combiner sum = {sizeof sum, 0, "sum", add, shared, sizeof(uint64_t)};
    return (struct tables){
        .slots = open_values(shared->store, "slots"),
        .counts = open_combining(shared->store, "counts", &sum),
        .logs = open_table(shared->store, "logs", SILL_RULE_APPEND, 0, 0),
    };
}

static struct series slot_of_turn(int64_t writer, uint64_t turn)
{
    return (struct series){.first = turn % SLOTS * SLOT_ENTRIES,
                           .count = SLOT_ENTRIES,
                           .time = writer,
                           .value_size = 300,
                           .version = turn};
}

static void put_singly(sill_table *table, struct series series)
{
    for (uint64_t number = series.first; number < series.first + series.count; number++) {
        struct number_key key;
        const sill_address address = {.key = number_key(&key, number), .time = series.time};
        OK(sill_table_put(table, &address, series_value(series, number), &test_error));
    }
}

static void *write_turns(void *argument)
{
    struct shared *shared = argument;
    const struct tables tables = open_tables(shared);
    const sill_address own = {.time = atomic_fetch_add(&shared->writers_started, 1)};
    const uint64_t one = 1;
    for (uint64_t turn = 0; turn < TURNS; turn++) {
        (turn % 3 == 0 ? series_put : put_singly)(tables.slots, slot_of_turn(own.time, turn));
        OK(sill_table_merge(tables.counts, &own, (sill_bytes){&one, sizeof one}, &test_error));
        OK(sill_table_append(tables.logs, &own, test_noise(turn, LOG_ITEM_SIZE), &test_error));
        series_expect(tables.slots, slot_of_turn(own.time, turn));
    }
    atomic_fetch_add(&shared->writers_done, 1);
    return NULL;
}

/* Returns how many turns the writer had finished. */
static uint64_t check_writer(struct tables tables, int64_t writer)
{
    const sill_address own = {.time = writer};
    sill_page log = {0};
    OK(sill_table_read_list(tables.logs, &own, 0, TURNS, &log, &test_error));
    const uint64_t turns = log.count;
    for (uint64_t turn = 0; turn < turns; turn++) {
        REQUIRE(bytes_equal(log.rows[turn].value, test_noise(turn, LOG_ITEM_SIZE)),
                "a log is out of order");
    }
    sill_page_free(&log);
    if (turns == 0) {
        return 0;
    }
    sill_buffer value = {0};
    OK(sill_table_get(tables.counts, &own, &value, &test_error));
    uint64_t count = 0;
    memcpy(&count, value.data, sizeof count);
    sill_buffer_free(&value);
    REQUIRE(count == turns || count == turns + 1, "a count of %" PRIu64 " beside a log of %" PRIu64,
            count, turns);
    series_expect(tables.slots, slot_of_turn(writer, turns - 1));
    return turns;
}

static uint64_t check_writers(struct tables tables)
{
    uint64_t turns = 0;
    for (int64_t writer = 0; writer < WRITERS; writer++) {
        turns += check_writer(tables, writer);
    }
    return turns;
}

static void *read_views(void *argument)
{
    struct shared *shared = argument;
    do {
        sill_view *view = NULL;
        struct tables tables;
        OK(sill_view_open(shared->store, &view, &test_error));
        OK(sill_view_open_table(view, "slots", &tables.slots, &test_error));
        OK(sill_view_open_table(view, "counts", &tables.counts, &test_error));
        OK(sill_view_open_table(view, "logs", &tables.logs, &test_error));
        const uint64_t rows = count_rows(tables.slots);
        (void)check_writers(tables);
        REQUIRE(count_rows(tables.slots) == rows, "a view changed");
        sill_view_close(view);
    } while (atomic_load(&shared->writers_done) < WRITERS);
    return NULL;
}

static pthread_t start(void *(*work)(void *argument), void *argument)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, work, argument) == 0, "cannot start a thread");
    return thread;
}

static void join(pthread_t thread)
{
    REQUIRE(pthread_join(thread, NULL) == 0, "cannot join a thread");
}

static void *finish(void *begun)
{
    OK(sill_checkpoint_finish(begun, NULL, &test_error));
    return NULL;
}

/* Two at a time, which race each other to finish. */
static void *take_checkpoints(void *argument)
{
    struct shared *shared = argument;
    int64_t id = 0;
    do {
        sill_checkpoint *begun = NULL;
        OK(sill_checkpoint_begin(shared->store, ++id, text(""), &begun, &test_error));
        const pthread_t finisher = start(finish, begun);
        checkpoint(shared->store, ++id);
        OK(sill_store_commit(shared->store, id > 6 ? id - 6 : 0, &test_error));
        join(finisher);
    } while (atomic_load(&shared->writers_done) < WRITERS);
    return NULL;
}

static void check_state_and_checkpoints(struct shared *shared)
{
    ck_assert_uint_eq(check_writers(open_tables(shared)), WRITERS * TURNS);
    ck_assert_uint_gt(shared->folds, 0);
    sill_checkpoint_info info = SILL_CHECKPOINT_INFO_INIT;
    size_t kept = 0;
    for (uint64_t turns = 0; sill_store_checkpoint_at(shared->store, kept, &info, NULL) == SILL_OK;
         kept++) {
        restore(shared->store, info.id);
        const uint64_t turns_before = turns;
        turns = check_writers(open_tables(shared));
        ck_assert_uint_ge(turns, turns_before);
    }
    ck_assert_uint_ge(kept, 2);
}

START_TEST(everything_at_once)
{
    static const sill_pool_options pools[] = {
        {.struct_size = sizeof(sill_pool_options), .memory_bytes = 1 * MIB},
        {.struct_size = sizeof(sill_pool_options),
         .memory_bytes = 1 * MIB,
         .flags = SILL_POOL_NO_WORKERS},
        {.struct_size = sizeof(sill_pool_options),
         .memory_bytes = 4 * MIB,
         .workers = 3,
         .open_files_max = 8},
    };
    sill_pool *pool = NULL;
    OK(sill_pool_open(&pools[_i], &pool, &test_error));
    struct shared stores[STORES] = {0};
    pthread_t threads[STORES * (WRITERS + 2)];
    size_t started = 0;
    for (struct shared *shared = stores; shared < stores + STORES; shared++) {
        shared->store = open_store(pool, test_directory(), 0);
        (void)open_tables(shared);
        threads[started++] = start(read_views, shared);
        threads[started++] = start(take_checkpoints, shared);
        for (int i = 0; i < WRITERS; i++) {
            threads[started++] = start(write_turns, shared);
        }
    }
    for (size_t i = 0; i < started; i++) {
        join(threads[i]);
    }
    for (size_t i = 0; i < STORES; i++) {
        check_state_and_checkpoints(&stores[i]);
        sill_store_close(stores[i].store);
    }
    sill_pool_close(pool);
}
END_TEST

struct tenant {
    sill_pool *pool;
    const char *directory;
};

/* Each closes a store full of unsaved writes, which the others are busy taking memory from. */
static void *come_and_go(void *argument)
{
    const struct tenant *tenant = argument;
    struct series series = {.count = 2000, .value_size = 300};
    for (; series.version < 20; series.version++) {
        sill_store *store = open_store(tenant->pool, tenant->directory, 0);
        sill_table *table = open_values(store, "state");
        REQUIRE(count_rows(table) == 0, "unsaved writes survived a close");
        series_put(table, series);
        series_expect(table, series);
        sill_store_close(store);
    }
    return NULL;
}

START_TEST(stores_close_while_others_need_memory)
{
    sill_pool *pool = open_pool(1 * MIB, pool_flags_of_round(_i));
    struct tenant tenants[STORES];
    pthread_t threads[STORES];
    for (size_t i = 0; i < STORES; i++) {
        tenants[i] = (struct tenant){pool, test_directory()};
        threads[i] = start(come_and_go, &tenants[i]);
    }
    for (size_t i = 0; i < STORES; i++) {
        join(threads[i]);
    }
    ck_assert_uint_eq(pool_stats(pool).open_files, 0);
    sill_pool_close(pool);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("store threads");
    TCase *tests = test_case(suite, "threads");
    tcase_add_loop_test(tests, everything_at_once, 0, 3);
    tcase_add_loop_test(tests, stores_close_while_others_need_memory, 0, 2);
    return suite;
}
