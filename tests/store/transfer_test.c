/* Exporting checkpoints, and importing them: what is copied, what is linked and what is refused. */
#include <sys/stat.h>
#include <unistd.h>

#include "store/system.h"

static const struct series base = {.count = 20000, .value_size = 100};
static const struct series addition = {.first = 20000, .count = 100, .value_size = 100};

static sill_transfer_stats export_to(sill_store *store, int64_t id, const char *directory)
{
    sill_transfer_stats stats = SILL_TRANSFER_STATS_INIT;
    OK(sill_store_export(store, id, 0, directory, &stats, &test_error));
    return stats;
}

static sill_source source_in(const char *directory)
{
    sill_source source = SILL_SOURCE_INIT;
    source.directory = directory;
    return source;
}

static void expect_rows(sill_pool *pool, const char *directory, const char *kept, uint64_t rows)
{
    sill_store *store = open_store(pool, directory, SILL_STORE_VERIFY);
    expect_kept(store, kept);
    series_expect(open_values(store, "t"), base);
    ck_assert_uint_eq(count_rows(open_values(store, "t")), rows);
    sill_store_close(store);
}

/* Checkpoint 1 has the base, and 2 the addition too. */
static struct fixture two_checkpoints(void)
{
    const struct fixture fixture = fixture_open(64 * MIB, SILL_POOL_NO_WORKERS);
    series_put(open_values(fixture.store, "t"), (struct series){.count = 10});
    OK(sill_store_spill(fixture.store, &test_error));
    series_put(open_values(fixture.store, "t"), base);
    checkpoint(fixture.store, 1);
    series_put(open_values(fixture.store, "t"), addition);
    checkpoint(fixture.store, 2);
    return fixture;
}

static sill_file_info last_file(sill_store *store, int64_t id)
{
    sill_export *handle = NULL;
    sill_file_info file = SILL_FILE_INFO_INIT;
    OK(sill_export_open(store, id, 0, &handle, &test_error));
    for (size_t i = 0; sill_export_file_at(handle, i, &file, &test_error) == SILL_OK; i++) {
    }
    sill_export_close(handle);
    return file;
}

/* In the first page, which every use of a run file checks. */
static void flip_a_byte(const char *directory, const char *name)
{
    sill_buffer bytes = read_file(directory, name);
    ((uint8_t *)bytes.data)[100] ^= 1;
    write_file(directory, name, bytes_of(bytes));
    sill_buffer_free(&bytes);
}

START_TEST(an_export_copies_only_what_the_target_lacks)
{
    struct fixture fixture = two_checkpoints();
    const char *target = test_directory();
    const sill_transfer_stats first = export_to(fixture.store, 1, target);
    ck_assert_uint_gt(first.files, 1);
    ck_assert_uint_eq(first.copied_bytes, first.bytes);
    const sill_transfer_stats second = export_to(fixture.store, SILL_CHECKPOINT_CURRENT, target);
    ck_assert_int_eq(second.checkpoint_id, 2);
    ck_assert_uint_lt(second.copied_bytes, second.bytes / 20);
    expect_rows(fixture.pool, target, "1 2", base.count + addition.count);

    ck_assert_uint_eq(export_to(fixture.store, 1, target).copied_files, 0);
    expect_rows(fixture.pool, target, "1 2", base.count);
    unlink(path_in(target, last_file(fixture.store, 1).name).text);
    ck_assert_uint_eq(export_to(fixture.store, 1, target).copied_files, 1);
    expect_rows(fixture.pool, target, "1 2", base.count);
    fixture_close(&fixture);
}
END_TEST

START_TEST(an_export_that_fails_leaves_no_store_and_is_resumed)
{
    struct fixture fixture = two_checkpoints();
    const char *target = test_directory();
    const sill_file_info file = last_file(fixture.store, 1);
    flip_a_byte(fixture.directory, file.name);
    EXPECT(SILL_CORRUPT, sill_store_export(fixture.store, 1, 0, target, NULL, &test_error));
    expect_message(path_in(fixture.directory, file.name).text);
    sill_store *store = NULL;
    EXPECT(SILL_INVALID, try_open_store(fixture.pool, target, 0, &store));
    expect_message("has not finished");

    write_file(target, file.name, test_noise(1, file.size)); /* As a crash could leave it. */
    flip_a_byte(fixture.directory, file.name);
    ck_assert_uint_eq(export_to(fixture.store, 1, target).copied_files, 1);
    expect_rows(fixture.pool, target, "1", base.count);
    fixture_close(&fixture);
}
END_TEST

START_TEST(a_host_copies_pinned_files_and_imports_them)
{
    struct fixture fixture = two_checkpoints();
    sill_export *handle = NULL;
    EXPECT(SILL_MISSING, sill_export_open(fixture.store, 3, 0, &handle, &test_error));
    OK(sill_export_open(fixture.store, 1, 0, &handle, &test_error));
    OK(sill_table_drop(open_values(fixture.store, "t"), &test_error));
    checkpoint_and_commit(fixture.store, 3);

    sill_source source = source_in(test_directory());
    sill_file_info file = SILL_FILE_INFO_INIT;
    for (size_t i = 0; sill_export_file_at(handle, i, &file, &test_error) == SILL_OK; i++) {
        sill_buffer bytes = read_file(fixture.directory, file.name);
        ck_assert_uint_eq(bytes.size, file.size);
        write_file(source.directory, file.name, bytes_of(bytes));
        sill_buffer_free(&bytes);
    }
    const char *target = test_directory();
    source.manifest = sill_export_manifest(handle);
    OK(sill_import(fixture.pool, target, &source, 1, NULL, NULL, &test_error));
    expect_rows(fixture.pool, target, "1", base.count);
    source.manifest.size--;
    EXPECT(SILL_CORRUPT,
           sill_import(fixture.pool, test_directory(), &source, 1, NULL, NULL, &test_error));

    sill_export_close(handle);
    OK(sill_store_settle(fixture.store, &test_error));
    ck_assert_uint_eq(count_files(fixture.directory, ".run"), 0);
    OK(sill_export_open(fixture.store, 3, 0, &handle, &test_error)); /* The close ends it. */
    fixture_close(&fixture);
}
END_TEST

START_TEST(a_checkpoint_that_is_only_exported_is_not_kept)
{
    struct fixture fixture = two_checkpoints();
    sill_checkpoint *checkpoint = NULL;
    sill_export *handle = NULL;
    OK(sill_store_commit(fixture.store, 2, &test_error));
    OK(sill_checkpoint_begin(fixture.store, 3, (sill_bytes){NULL, 0}, &checkpoint, &test_error));
    OK(sill_table_drop(open_values(fixture.store, "t"), &test_error));
    checkpoint_and_commit(fixture.store, 4);
    OK(sill_checkpoint_export(checkpoint, &handle, &test_error));
    EXPECT(SILL_NOT_FOUND,
           sill_store_find_checkpoint(fixture.store, 3, 0, NULL, NULL, &test_error));

    sill_source source = source_in(fixture.directory);
    source.manifest = sill_export_manifest(handle);
    const char *target = test_directory();
    OK(sill_import(fixture.pool, target, &source, 1, NULL, NULL, &test_error));
    expect_rows(fixture.pool, target, "3", base.count + addition.count);
    sill_export_close(handle);
    OK(sill_store_settle(fixture.store, &test_error));
    ck_assert_uint_eq(count_files(fixture.directory, ".run"), 0);
    fixture_close(&fixture);
}
END_TEST

START_TEST(a_reader_whose_checkpoint_is_dropped_gets_gone)
{
    struct fixture fixture = two_checkpoints();
    sill_store *reader = open_store(fixture.pool, fixture.directory, SILL_STORE_READ_ONLY);
    OK(sill_table_drop(open_values(fixture.store, "t"), &test_error));
    checkpoint_and_commit(fixture.store, 3);
    EXPECT(SILL_GONE, sill_store_export(reader, 1, 0, test_directory(), NULL, &test_error));
    sill_store_close(reader);
    fixture_close(&fixture);
}
END_TEST

START_TEST(a_store_is_never_its_own_target)
{
    struct fixture fixture = two_checkpoints();
    sill_store_close(fixture.store);
    fixture.store = open_store(fixture.pool, fixture.directory, SILL_STORE_READ_ONLY);
    const struct path same = path_in(fixture.directory, ".");
    const sill_source source = source_in(fixture.directory);
    EXPECT(SILL_INVALID, sill_store_export(fixture.store, 1, 0, same.text, NULL, &test_error));
    expect_message("both a source and the target");
    EXPECT(SILL_INVALID, sill_import(fixture.pool, same.text, &source, 1, NULL, NULL, &test_error));
    expect_message("both a source and the target");
    expect_rows(fixture.pool, fixture.directory, "1 2", base.count + addition.count);
    fixture_close(&fixture);
}
END_TEST

START_TEST(links_are_verified_or_replaced_on_request)
{
    struct fixture fixture = two_checkpoints();
    const char *target = test_directory();
    const sill_file_info file = last_file(fixture.store, 2);
    sill_source source = source_in(fixture.directory);
    sill_import_options options = SILL_IMPORT_OPTIONS_INIT;
    options.flags = SILL_IMPORT_VERIFY;
    flip_a_byte(fixture.directory, file.name);
    EXPECT(SILL_CORRUPT,
           sill_import(fixture.pool, target, &source, 1, &options, NULL, &test_error));
    expect_message(path_in(fixture.directory, file.name).text);

    source.checkpoint_id = 1;
    OK(sill_import(fixture.pool, target, &source, 1, &options, NULL, &test_error));
    options.flags = SILL_IMPORT_COPY;
    OK(sill_import(fixture.pool, target, &source, 1, &options, NULL, &test_error));
    flip_a_byte(fixture.directory, last_file(fixture.store, 1).name);
    expect_rows(fixture.pool, target, "1", base.count);
    fixture_close(&fixture);
}
END_TEST

START_TEST(dropping_the_only_checkpoint_keeps_the_state_until_the_close)
{
    struct fixture fixture = two_checkpoints();
    OK(sill_store_commit(fixture.store, 2, &test_error));
    fixture_reopen(&fixture);
    OK(sill_store_drop_checkpoint(fixture.store, SILL_CHECKPOINT_CURRENT, 0, &test_error));
    OK(sill_store_settle(fixture.store, &test_error));
    series_expect(open_values(fixture.store, "t"), base);
    fixture_reopen(&fixture);
    expect_kept(fixture.store, "");
    ck_assert_uint_eq(count_files(fixture.directory, ".run"), 0);
    fixture_close(&fixture);
}
END_TEST

START_TEST(any_checkpoint_but_the_current_one_can_be_dropped)
{
    struct fixture fixture = two_checkpoints();
    restore(fixture.store, 1);
    EXPECT(SILL_INVALID, sill_store_drop_checkpoint(fixture.store, 1, 0, &test_error));
    EXPECT(SILL_MISSING, sill_store_drop_checkpoint(fixture.store, 3, 0, &test_error));
    const size_t files = count_files(fixture.directory, ".run");
    OK(sill_store_drop_checkpoint(fixture.store, 2, 0, &test_error));
    ck_assert_uint_eq(count_files(fixture.directory, ".run"), files - 1);
    fixture_reopen(&fixture);
    expect_kept(fixture.store, "1");
    series_expect(open_values(fixture.store, "t"), base);
    fixture_close(&fixture);
}
END_TEST

enum {
    GROUPS = 128
};

static sill_store *open_groups(sill_pool *pool, const char *directory, sill_groups groups)
{
    sill_store_options options = SILL_STORE_OPTIONS_INIT;
    options.group_count = GROUPS;
    options.groups = groups;
    sill_store *store = NULL;
    OK(sill_store_open(pool, directory, &options, &store, &test_error));
    return store;
}

static sill_source make_source(sill_pool *pool, sill_groups groups, int64_t bucket_span)
{
    const sill_source source = source_in(test_directory());
    sill_store *store = open_groups(pool, source.directory, groups);
    open_table(store, "t", SILL_RULE_REPLACE, bucket_span, 0);
    OK(sill_store_checkpoint(store, 1, text(source.directory), &test_error));
    sill_store_close(store);
    return source;
}

static void expect_refusal(sill_pool *pool, sill_source first, sill_source second,
                           sill_status status, const char *message)
{
    const struct path target = path_in(test_directory(), "new");
    EXPECT(status, sill_import(pool, target.text, (sill_source[]){first, second}, 2, NULL, NULL,
                               &test_error));
    expect_message(message);
    ck_assert_int_ne(access(target.text, F_OK), 0);
}

START_TEST(sources_that_do_not_fit_together_are_refused)
{
    struct fixture fixture = two_checkpoints();
    sill_pool *pool = fixture.pool;
    sill_source low = make_source(pool, (sill_groups){0, 64}, 0);
    sill_source wide = make_source(pool, (sill_groups){60, 128}, 0);
    const sill_source high = make_source(pool, (sill_groups){100, 128}, 0);
    expect_refusal(pool, low, wide, SILL_INVALID, "both own group 60");
    expect_refusal(pool, low, high, SILL_INVALID, "no source has groups 64 to 99");
    expect_refusal(pool, low, make_source(pool, (sill_groups){64, 128}, 5), SILL_INVALID,
                   "table \"t\" differs in its bucket span");
    expect_refusal(pool, low, source_in(fixture.directory), SILL_INVALID, "has 128 groups, but");
    expect_refusal(pool, low, source_in(test_directory()), SILL_MISSING, "there is no store");
    low.checkpoint_id = 7;
    expect_refusal(pool, low, high, SILL_MISSING, "checkpoint 7 is not kept");
    low.checkpoint_id = 1;

    const char *target = test_directory();
    wide.groups = (sill_groups){64, 128};
    for (int time = 0; time < 2; time++) {
        OK(sill_import(pool, target, (sill_source[]){low, wide}, 2, NULL, NULL, &test_error));
    }
    EXPECT(SILL_INVALID, sill_import(pool, low.directory, &wide, 1, NULL, NULL, &test_error));
    sill_import_options options = SILL_IMPORT_OPTIONS_INIT;
    options.flags = SILL_IMPORT_ALLOW_GAPS;
    EXPECT(SILL_INVALID,
           sill_import(pool, target, (sill_source[]){low, high}, 2, &options, NULL, &test_error));
    expect_message("there is a store here already");
    OK(sill_import(pool, test_directory(), (sill_source[]){low, high}, 2, &options, NULL,
                   &test_error));
    EXPECT(SILL_LOCKED, sill_import(pool, fixture.directory, &low, 1, NULL, NULL, &test_error));
    EXPECT(SILL_INVALID, sill_store_export(fixture.store, 1, 0, target, NULL, &test_error));
    fixture_close(&fixture);
}
END_TEST

START_TEST(a_store_takes_only_its_own_groups)
{
    sill_pool *pool = open_pool(MIB, 0);
    const char *directory = test_directory();
    sill_store *store = open_groups(pool, directory, (sill_groups){10, 20});
    sill_table *table = open_values(store, "t");
    OK(sill_table_put(table, &(sill_address){.group = 19}, text("x"), &test_error));
    EXPECT(SILL_INVALID,
           sill_table_put(table, &(sill_address){.group = 20}, text("x"), &test_error));
    expect_message("it owns 10 to 19");
    EXPECT(SILL_INVALID,
           sill_table_put(table, &(sill_address){.group = 9}, text("x"), &test_error));
    sill_store_close(store);

    sill_store_options options = SILL_STORE_OPTIONS_INIT;
    options.groups = (sill_groups){10, 21};
    EXPECT(SILL_INVALID, sill_store_open(pool, directory, &options, &store, &test_error));
    store = open_store(pool, directory, 0);
    ck_assert_uint_eq(store_stats(store).groups.end, 20);
    sill_store_close(store);
    sill_pool_close(pool);
}
END_TEST

/* Puts the keys that fall to the store, or checks that it has just those. Returns their number. */
static uint64_t visit_keys(sill_store *store, uint64_t key_count, size_t value_size, bool puts)
{
    const sill_groups groups = store_stats(store).groups;
    sill_table *table = open_values(store, "t");
    uint64_t owned = 0;
    for (uint64_t number = 0; number < key_count; number++) {
        struct number_key key;
        sill_address address = {.key = number_key(&key, number)};
        address.group = sill_group_of_key(address.key, GROUPS);
        if (address.group < groups.first || address.group >= groups.end) {
            continue;
        }
        owned++;
        if (puts) {
            OK(sill_table_put(table, &address, test_noise(number, value_size), &test_error));
        } else {
            expect_value(table, &address, test_noise(number, value_size));
        }
    }
    ck_assert_uint_eq(count_rows(table), owned);
    return owned;
}

/* Returns the bytes that the new store needs. */
static uint64_t import_groups(sill_pool *pool, const sill_source *target, sill_groups groups,
                              const sill_source *sources, size_t count)
{
    sill_import_options options = SILL_IMPORT_OPTIONS_INIT;
    options.groups = groups;
    sill_transfer_stats stats = SILL_TRANSFER_STATS_INIT;
    OK(sill_import(pool, target->directory, sources, count, &options, &stats, &test_error));
    ck_assert_uint_eq(stats.copied_bytes, 0);
    return stats.bytes;
}

START_TEST(two_stores_become_three_and_one_without_a_rewrite)
{
    static const sill_groups ranges[] = {{0, 64},  {64, 128}, {0, 43},
                                         {43, 86}, {86, 128}, {0, 128}};
    const uint64_t key_count = TEST_SANITIZED ? 30000 : 300000;
    sill_pool *pool = open_pool(2 * MIB, 0);
    sill_source stores[COUNT_OF(ranges)];
    uint64_t keys = 0;
    uint64_t first_bytes = 0;
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        stores[i] = source_in(test_directory());
        if (i >= 2) {
            const uint64_t bytes =
                import_groups(pool, &stores[i], ranges[i], stores + (i < 5 ? 0 : 2), i < 5 ? 2 : 3);
            ck_assert_uint_le(bytes, first_bytes);
        }
        sill_store *store = open_groups(pool, stores[i].directory, ranges[i]);
        keys += visit_keys(store, key_count, 8, i < 2);
        if (i < 2) {
            checkpoint(store, 1);
            first_bytes += directory_bytes(stores[i].directory);
        } else {
            ck_assert_uint_eq(store_stats(store).dead_entries_skipped, 0);
        }
        sill_store_close(store);
    }
    ck_assert_uint_eq(keys, 3 * key_count);
    sill_pool_close(pool);
}
END_TEST

START_TEST(a_long_run_leaves_behind_the_files_of_other_groups)
{
    enum {
        KEYS = 1400,
        VALUE_SIZE = 50000
    };
    sill_pool *pool = open_pool(256 * MIB, 0);
    const sill_source whole = source_in(test_directory());
    sill_store *store = open_groups(pool, whole.directory, (sill_groups){0, 0});
    visit_keys(store, KEYS, VALUE_SIZE, true);
    checkpoint(store, 1);
    const uint64_t bytes = store_stats(store).disk_bytes;
    sill_store_close(store);
    for (uint32_t first = 0; first < GROUPS; first += 32) {
        const sill_source part = source_in(test_directory());
        const sill_groups groups = {first, first + 32};
        ck_assert_uint_lt(import_groups(pool, &part, groups, &whole, 1), bytes);
        store = open_groups(pool, part.directory, groups);
        visit_keys(store, KEYS, VALUE_SIZE, false);
        sill_store_close(store);
    }
    sill_pool_close(pool);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("transfer");
    TCase *exports = test_case(suite, "export");
    tcase_add_test(exports, an_export_copies_only_what_the_target_lacks);
    tcase_add_test(exports, an_export_that_fails_leaves_no_store_and_is_resumed);
    tcase_add_test(exports, a_host_copies_pinned_files_and_imports_them);
    tcase_add_test(exports, a_checkpoint_that_is_only_exported_is_not_kept);
    tcase_add_test(exports, a_reader_whose_checkpoint_is_dropped_gets_gone);
    tcase_add_test(exports, a_store_is_never_its_own_target);
    tcase_add_test(exports, dropping_the_only_checkpoint_keeps_the_state_until_the_close);
    tcase_add_test(exports, any_checkpoint_but_the_current_one_can_be_dropped);
    TCase *imports = test_case(suite, "import");
    tcase_add_test(imports, sources_that_do_not_fit_together_are_refused);
    tcase_add_test(imports, links_are_verified_or_replaced_on_request);
    tcase_add_test(imports, a_store_takes_only_its_own_groups);
    tcase_add_test(imports, two_stores_become_three_and_one_without_a_rewrite);
    tcase_add_test(imports, a_long_run_leaves_behind_the_files_of_other_groups);
    return suite;
}
