/* What the handles of windows, timers, collections and storage share: one handle for a name, and
 * never any work on state that was made with other options. */
#include "store/fixture.h"

/* `variant` is one option, in which two openings can differ. */
struct kind {
    sill_status (*open)(sill_store *store, int64_t variant, void **handle);
    sill_status (*use)(void *handle);
    void (*close)(void *handle);
};

static sill_aggregate *count;

static sill_status open_windows(sill_store *store, int64_t variant, void **handle)
{
    sill_windows_options options = SILL_WINDOWS_OPTIONS_INIT;
    options.kind = SILL_WINDOW_TUMBLING;
    options.size = variant;
    options.bucket_span = 100;
    options.aggregate = count;
    return sill_windows_open(store, "state", &options, (sill_windows **)handle, &test_error);
}

static sill_status use_windows(void *handle)
{
    size_t taken = 0;
    return sill_windows_add(handle, &(sill_event){.time = 6}, 1, &taken, &test_error);
}

static void close_windows(void *handle)
{
    sill_windows_close(handle);
}

static sill_status open_timers(sill_store *store, int64_t variant, void **handle)
{
    sill_timers_options options = SILL_TIMERS_OPTIONS_INIT;
    options.lateness = variant;
    return sill_timers_open(store, "state", &options, (sill_timers **)handle, &test_error);
}

static sill_status use_timers(void *handle)
{
    return sill_timers_set(handle, &(sill_timer){.time = 6}, &test_error);
}

static void close_timers(void *handle)
{
    sill_timers_close(handle);
}

static sill_status open_collection(sill_store *store, int64_t variant, void **handle)
{
    sill_collection_options options = SILL_COLLECTION_OPTIONS_INIT;
    options.kind = variant % 2 == 0 ? SILL_COLLECTION_SET : SILL_COLLECTION_MAP;
    return sill_collection_open(store, "state", &options, (sill_collection **)handle, &test_error);
}

static sill_status use_collection(void *handle)
{
    return sill_collection_put(handle, NULL, &(sill_item){.key = text("a")}, &test_error);
}

static void close_collection(void *handle)
{
    sill_collection_close(handle);
}

static sill_status open_storage(sill_store *store, int64_t variant, void **handle)
{
    sill_storage_options options = SILL_STORAGE_OPTIONS_INIT;
    options.flags = variant % 2 == 0 ? SILL_STORAGE_SESSIONS : 0;
    return sill_storage_open(store, "state", &options, (sill_storage **)handle, &test_error);
}

static sill_status use_storage(void *handle)
{
    return sill_storage_put(handle, &(sill_slot){.window = {0, 10}}, text("a"), &test_error);
}

static void close_storage(void *handle)
{
    sill_storage_close(handle);
}

static const struct kind kinds[] = {
    {open_windows, use_windows, close_windows},
    {open_timers, use_timers, close_timers},
    {open_collection, use_collection, close_collection},
    {open_storage, use_storage, close_storage},
};

enum {
    KINDS = sizeof kinds / sizeof *kinds
};

static sill_store *store;

static void set_up(void)
{
    sill_pool *pool = NULL;
    OK(sill_pool_open(NULL, &pool, &test_error));
    OK(sill_store_open(pool, test_directory(), NULL, &store, &test_error));
    sill_pool_close(pool);
    OK(sill_measures_open(&(sill_measure){.kind = SILL_MEASURE_COUNT}, 1, &count, &test_error));
}

static void tear_down(void)
{
    sill_store_close(store);
    sill_measures_close(count);
}

static void drop_all_tables(void)
{
    sill_table *table = NULL;
    while (sill_store_table_at(store, 0, &table, &test_error) == SILL_OK) {
        OK(sill_table_drop(table, &test_error));
    }
}

static void make_and_checkpoint(const struct kind *kind, int64_t variant, int64_t id)
{
    void *handle = NULL;
    OK(kind->open(store, variant, &handle));
    OK(kind->use(handle));
    kind->close(handle);
    OK(sill_store_checkpoint(store, id, text(""), &test_error));
}

START_TEST(a_name_has_one_handle_at_a_time)
{
    const struct kind *first = &kinds[_i / KINDS];
    const struct kind *second = &kinds[_i % KINDS];
    void *handle = NULL;
    void *other = NULL;
    OK(first->open(store, 5, &handle));
    for (int attempt = 0; attempt < 2; attempt++) {
        EXPECT(first == second ? SILL_LOCKED : SILL_INVALID, second->open(store, 5, &other));
        expect_message(first == second ? "\"state\" is open already" : "\"state\" was made with");
        ck_assert_ptr_null(other);
        OK(first->use(handle));
    }
    first->close(handle);
    EXPECT(first == second ? SILL_OK : SILL_INVALID, second->open(store, 5, &other));
    second->close(other);
    OK(first->open(store, 5, &handle));
    first->close(handle);
}
END_TEST

START_TEST(a_handle_refuses_restored_state_of_other_options)
{
    const struct kind *saved = &kinds[_i / KINDS];
    const struct kind *open = &kinds[_i % KINDS];
    make_and_checkpoint(saved, 5, 1);
    drop_all_tables();
    make_and_checkpoint(open, 8, 2);

    void *handle = NULL;
    OK(open->open(store, 8, &handle));
    OK(sill_store_restore(store, 1, 0, &test_error));
    for (int attempt = 0; attempt < 2; attempt++) {
        EXPECT(SILL_GONE, open->use(handle));
        expect_message("\"state\" in the restored checkpoint was made with");
    }
    OK(sill_store_restore(store, 2, 0, &test_error));
    OK(open->use(handle));
    open->close(handle);
}
END_TEST

START_TEST(a_handle_is_gone_while_its_state_is)
{
    const struct kind *kind = &kinds[_i];
    OK(sill_store_checkpoint(store, 1, text(""), &test_error));
    make_and_checkpoint(kind, 5, 2);
    void *handle = NULL;
    OK(kind->open(store, 5, &handle));
    OK(sill_store_restore(store, 1, 0, &test_error));
    EXPECT(SILL_GONE, kind->use(handle));
    OK(sill_store_restore(store, 2, 0, &test_error));
    OK(kind->use(handle));
    drop_all_tables();
    EXPECT(SILL_GONE, kind->use(handle));
    kind->close(handle);
}
END_TEST

START_TEST(a_refused_opening_records_nothing)
{
    const struct kind *kind = &kinds[_i];
    void *handle = NULL;
    void *other = NULL;
    OK(kind->open(store, 5, &handle));
    restore(store, SILL_CHECKPOINT_CURRENT);
    EXPECT(SILL_LOCKED, kind->open(store, 8, &other));
    kind->close(handle);
    OK(kind->open(store, 5, &handle));
    OK(kind->use(handle));
    kind->close(handle);
}
END_TEST

START_TEST(state_of_a_later_format_is_foreign)
{
    static const char *const later[] = {"format 2\nkind tumbling\n", "format 12: map", "format"};
    const struct kind *kind = &kinds[_i];
    make_and_checkpoint(kind, 5, 1);
    sill_table *settings = NULL;
    OK(sill_table_open(store, "state/settings", NULL, &settings, &test_error));
    for (size_t i = 0; i < sizeof later / sizeof *later; i++) {
        void *handle = NULL;
        OK(sill_table_set_metadata(settings, text(later[i]), &test_error));
        EXPECT(SILL_FOREIGN, kind->open(store, 5, &handle));
        expect_message("is not in format 1");
    }
}
END_TEST

START_TEST(a_name_cannot_be_empty)
{
    sill_timers *timers = NULL;
    EXPECT(SILL_INVALID, sill_timers_open(store, "", NULL, &timers, &test_error));
    expect_message("the name is empty");
}
END_TEST

START_TEST(reserved_options_must_be_zero)
{
    sill_pool *pool = open_pool(MIB, 0);
    sill_store *other = NULL;
    sill_table *table = NULL;
    sill_collection *collection = NULL;
    const sill_store_options of_store = {sizeof of_store, .reserved = 1};
    const sill_table_options of_table = {sizeof of_table, .reserved = 1};
    const sill_collection_options of_collection = {sizeof of_collection, .reserved = 1};
    const sill_source source = {sizeof source, .reserved = 1, .directory = test_directory()};
    EXPECT(SILL_INVALID, sill_store_open(pool, test_directory(), &of_store, &other, &test_error));
    EXPECT(SILL_INVALID, sill_table_open(store, "table", &of_table, &table, &test_error));
    EXPECT(SILL_INVALID,
           sill_collection_open(store, "a", &of_collection, &collection, &test_error));
    EXPECT(SILL_INVALID, sill_import(pool, test_directory(), &source, 1, NULL, NULL, &test_error));
    expect_message("sill_source sets a field");
    sill_pool_close(pool);
}
END_TEST

START_TEST(a_claim_and_the_generation_serve_a_hosts_own_layer)
{
    sill_table *table = NULL;
    OK(sill_table_open(store, "own", &(sill_table_options)SILL_TABLE_OPTIONS_INIT, &table,
                       &test_error));
    OK(sill_table_claim(table, &test_error));
    const uint64_t at_first = sill_store_generation(store);
    OK(sill_table_put(table, &(sill_address){.time = 1}, text("a"), &test_error));
    OK(sill_store_checkpoint(store, 1, text(""), &test_error));
    EXPECT(SILL_MISSING, sill_store_restore(store, 2, 0, &test_error));
    ck_assert_uint_eq(sill_store_generation(store), at_first);

    OK(sill_table_drop(table, &test_error));
    const uint64_t after_drop = sill_store_generation(store);
    ck_assert_uint_gt(after_drop, at_first);
    OK(sill_store_restore(store, 1, 0, &test_error));
    ck_assert_uint_gt(sill_store_generation(store), after_drop);

    EXPECT(SILL_LOCKED, sill_table_claim(table, &test_error));
    sill_table_release(table);
    OK(sill_table_claim(table, &test_error));
    EXPECT(SILL_INVALID, sill_table_claim(NULL, &test_error));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("handles");
    TCase *names = test_case(suite, "names");
    tcase_add_checked_fixture(names, set_up, tear_down);
    tcase_add_loop_test(names, a_name_has_one_handle_at_a_time, 0, KINDS * KINDS);
    tcase_add_loop_test(names, a_handle_refuses_restored_state_of_other_options, 0, KINDS * KINDS);
    tcase_add_loop_test(names, a_handle_is_gone_while_its_state_is, 0, KINDS);
    tcase_add_loop_test(names, a_refused_opening_records_nothing, 0, KINDS);
    tcase_add_loop_test(names, state_of_a_later_format_is_foreign, 0, KINDS);
    tcase_add_test(names, a_name_cannot_be_empty);
    tcase_add_test(names, reserved_options_must_be_zero);
    tcase_add_test(names, a_claim_and_the_generation_serve_a_hosts_own_layer);
    return suite;
}
