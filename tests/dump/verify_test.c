/* sill_verify() names just the files that are damaged, and just the checkpoints that need them. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#include "dump/sample.h"

enum {
    CHECKPOINTS = 3,
    NAMES_MAX = 16
};

static sill_pool *pool;
static const char *directory;

/* Its files, each with a bit for every checkpoint that the writer said needs it. */
static struct need {
    char name[64];
    unsigned checkpoints;
} needs[NAMES_MAX];
static size_t need_count;

static void note_need(const char *name, size_t checkpoint_index)
{
    size_t i = 0;
    while (i < need_count && strcmp(needs[i].name, name) != 0) {
        i++;
    }
    REQUIRE(i < NAMES_MAX, "too many files");
    need_count += i == need_count;
    (void)snprintf(needs[i].name, sizeof needs[i].name, "%s", name);
    needs[i].checkpoints |= 1U << checkpoint_index;
}

static void note_needs(sill_store *store, size_t index)
{
    sill_checkpoint_info info = SILL_CHECKPOINT_INFO_INIT;
    OK(sill_store_checkpoint_at(store, index, &info, &test_error));
    sill_file_info file = SILL_FILE_INFO_INIT;
    (void)snprintf(file.name, sizeof file.name, "%016" PRIx64 ".manifest", info.token);
    note_need(file.name, index);
    sill_export *files = NULL;
    OK(sill_export_open(store, info.id, 0, &files, &test_error));
    for (size_t i = 0; sill_export_file_at(files, i, &file, &test_error) == SILL_OK; i++) {
        note_need(file.name, index);
    }
    sill_export_close(files);
}

/* Checkpoints 10, 20 and 30, each with a new bucket and the one before it. */
static void set_up(void)
{
    pool = open_pool(MIB, SILL_POOL_NO_WORKERS);
    directory = test_directory();
    sill_store *store = open_store(pool, directory, 0);
    sill_table *table = open_table(store, "t", SILL_RULE_REPLACE, 1, 0);
    for (int64_t i = 0; i < CHECKPOINTS; i++) {
        series_put(table, (struct series){.count = 100, .time = i, .value_size = 50});
        OK(sill_table_purge(table, i - 1, &test_error));
        checkpoint(store, 10 * (i + 1));
        note_needs(store, (size_t)i);
    }
    sill_store_close(store);
}

static void tear_down(void)
{
    ck_assert_uint_eq(pool_stats(pool).memory_bytes, 0);
    sill_pool_close(pool);
}

static size_t need_of(const char *name)
{
    for (size_t i = 0; i < need_count; i++) {
        if (strcmp(needs[i].name, name) == 0) {
            return i;
        }
    }
    test_fail(__FILE__, __LINE__, "%s is not the store's", name);
}

/* `damaged` has a bit for each of the needs. */
static void expect_verdict(unsigned damaged)
{
    sill_verdict *verdict = NULL;
    EXPECT(damaged != 0 ? SILL_CORRUPT : SILL_OK,
           sill_verify(pool, directory, &verdict, &test_error));
    unsigned found = 0;
    unsigned spoiled = 0;
    sill_damage damage = SILL_DAMAGE_INIT;
    for (size_t i = 0; sill_verdict_damage_at(verdict, i, &damage, NULL) == SILL_OK; i++) {
        const size_t need = need_of(damage.file);
        REQUIRE((found >> need & 1) == 0, "%s is named twice", damage.file);
        ck_assert_ptr_nonnull(strstr(damage.cause.message, damage.file));
        found |= 1U << need;
        for (size_t index = 0; index <= CHECKPOINTS; index++) {
            ck_assert_int_eq(sill_verdict_spoils(verdict, i, index),
                             needs[need].checkpoints >> index & 1);
        }
        spoiled |= needs[need].checkpoints;
    }
    ck_assert_uint_eq(found, damaged);
    sill_checkpoint_health health = SILL_CHECKPOINT_HEALTH_INIT;
    for (size_t i = 0; i < CHECKPOINTS; i++) {
        OK(sill_verdict_checkpoint_at(verdict, i, &health, &test_error));
        ck_assert_int_eq(health.id, 10 * ((int64_t)i + 1));
        ck_assert_uint_eq(needs[need_of(health.manifest)].checkpoints, 1U << i);
        ck_assert_uint_eq(health.is_current, i == CHECKPOINTS - 1);
        ck_assert_uint_eq(health.is_intact, (spoiled >> i & 1) == 0);
    }
    EXPECT(SILL_NOT_FOUND, sill_verdict_checkpoint_at(verdict, CHECKPOINTS, &health, NULL));
    sill_verdict_close(verdict);
}

enum harm {
    FLIPPED,
    CUT,
    LENGTHENED,
    EMPTIED,
    REMOVED,
    HARMS
};

/* Returns the old contents. */
static sill_buffer harm_file(const char *name, enum harm harm, uint64_t seed)
{
    sill_buffer contents = read_file(directory, name);
    sill_buffer harmed = {0};
    buffer_assign(&harmed, bytes_of(contents));
    const size_t place = test_random_below(&seed, harmed.size);
    ((uint8_t *)harmed.data)[place] ^= harm == FLIPPED;
    harmed.size = harm == CUT ? place : harm == EMPTIED ? 0 : harmed.size;
    buffer_append(&harmed, text(harm == LENGTHENED ? "x" : ""));
    write_file(directory, name, bytes_of(harmed));
    ck_assert(harm != REMOVED || remove(path_in(directory, name).text) == 0);
    sill_buffer_free(&harmed);
    return contents;
}

static void put_back(const char *name, sill_buffer contents)
{
    write_file(directory, name, bytes_of(contents));
    sill_buffer_free(&contents);
}

START_TEST(each_harm_to_each_file_is_found)
{
    expect_verdict(0);
    for (size_t i = 0; i < need_count; i++) {
        test_context("%s", needs[i].name);
        const sill_buffer contents = harm_file(needs[i].name, (enum harm)_i, i);
        expect_verdict(1U << i);
        put_back(needs[i].name, contents);
    }
}
END_TEST

START_TEST(all_damaged_files_are_named_and_nothing_is_changed)
{
    write_file(directory, "0000000000000001-000001.run", text("left by a crash"));
    unsigned damaged = 0;
    for (size_t i = 0; i < need_count; i++) {
        if (strstr(needs[i].name, ".run") != NULL) {
            sill_buffer contents = harm_file(needs[i].name, FLIPPED, i);
            sill_buffer_free(&contents);
            damaged |= 1U << i;
        }
    }
    const uint64_t bytes = directory_bytes(directory);
    expect_verdict(damaged);
    ck_assert_uint_eq(directory_bytes(directory), bytes);
}
END_TEST

/* As if memory had failed between the writing of a file and the taking of its hash. */
START_TEST(checksums_behind_a_right_hash_are_read_too)
{
    static const char *const messages[] = {"a block's", "an index's", "a segment table's"};
    const char *name = needs[1].name; /* Only checkpoints 10 and 20 need it. */
    sill_buffer file = read_file(directory, name);
    const uint64_t hash = hash_of(bytes_of(file), 0);
    const uint8_t *entry = (uint8_t *)memmem(file.data, file.size, "SILL-RUN", 8) + 16;
    uint64_t table_position = 0;
    memcpy(&table_position, entry + 16, sizeof table_position);
    const sill_bytes first_value = series_value((struct series){.value_size = 50}, 0);
    uint8_t *value = memmem(file.data, file.size, first_value.data, first_value.size);
    ck_assert_ptr_nonnull(value);
    /* The pack starts 16 bytes into a page, and a filter ends where the segment table begins. */
    uint8_t *table = value - (value - (uint8_t *)file.data) % 4096 + 16 + table_position;
    *(_i == 0 ? value : _i == 1 ? table - 1 : table) ^= 1;
    for (size_t i = 0; i < need_count; i++) {
        if (strstr(needs[i].name, ".manifest") && (needs[i].checkpoints & needs[1].checkpoints)) {
            forge(directory, needs[i].name, &hash, &(uint64_t){hash_of(bytes_of(file), 0)});
        }
    }
    put_back(name, file);
    expect_verdict(1U << 1);
    expect_message(messages[_i]);
}
END_TEST

START_TEST(without_a_catalog_the_manifests_are_judged)
{
    sill_buffer catalog = harm_file("CATALOG", (enum harm)_i, 1);
    sill_buffer manifest = harm_file(needs[0].name, FLIPPED, 1);
    sill_verdict *verdict = NULL;
    EXPECT(SILL_CORRUPT, sill_verify(pool, directory, &verdict, &test_error));
    expect_message("CATALOG");
    sill_verdict_stats stats = SILL_VERDICT_STATS_INIT;
    OK(sill_verdict_get_stats(verdict, &stats, &test_error));
    ck_assert_uint_eq(stats.has_catalog, 0);
    ck_assert_uint_eq(stats.files, count_files(directory, ".run"));
    static const int64_t ids[] = {-1, 20, 30};
    for (size_t i = 0; i < CHECKPOINTS; i++) {
        sill_checkpoint_health health = SILL_CHECKPOINT_HEALTH_INIT;
        OK(sill_verdict_checkpoint_at(verdict, i, &health, &test_error));
        ck_assert_int_eq(health.id, ids[i]);
        ck_assert_uint_eq(health.is_intact, i > 0);
        ck_assert(!sill_verdict_spoils(verdict, 0, i) && sill_verdict_spoils(verdict, 1, i) == !i);
    }
    sill_verdict_close(verdict);
    sill_buffer_free(&catalog);
    sill_buffer_free(&manifest);
}
END_TEST

START_TEST(what_cannot_be_judged_is_not_called_damage)
{
    sill_verdict *verdict = NULL;
    EXPECT(SILL_MISSING, sill_verify(pool, test_directory(), &verdict, &test_error));
    EXPECT(SILL_MISSING, sill_verify(pool, path_in(directory, "no").text, &verdict, &test_error));
    EXPECT(SILL_INVALID, sill_verify(pool, NULL, &verdict, &test_error));
    forge(directory, "CATALOG", "-CAT\1\0\0\0", "-CAT\2\0\0\0");
    EXPECT(SILL_FOREIGN, sill_verify(pool, directory, &verdict, &test_error));
    ck_assert_ptr_null(verdict);
}
END_TEST

static atomic_bool writer_is_done;

static void *keep_replacing_checkpoints(void *store)
{
    sill_table *table = open_table(store, "t", SILL_RULE_REPLACE, 1, 0);
    for (int64_t id = 31; id < 110; id++) {
        series_put(table, (struct series){.count = 500, .time = id, .value_size = 50});
        OK(sill_table_purge(table, id - 3, &test_error));
        checkpoint(store, id);
        OK(sill_store_commit(store, id - id % 3, &test_error));
    }
    writer_is_done = true;
    return NULL;
}

START_TEST(a_writer_that_drops_checkpoints_is_never_called_damage)
{
    sill_store *store = open_store(pool, directory, 0);
    pthread_t writer;
    ck_assert_int_eq(pthread_create(&writer, NULL, keep_replacing_checkpoints, store), 0);
    while (!writer_is_done) {
        const sill_status status = sill_verify(pool, directory, NULL, &test_error);
        OK(status == SILL_GONE ? SILL_OK : status);
    }
    ck_assert_int_eq(pthread_join(writer, NULL), 0);
    OK(sill_verify(pool, directory, NULL, &test_error));
    sill_store_close(store);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("verify");
    TCase *tests = test_case(suite, "verify");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, each_harm_to_each_file_is_found, 0, HARMS);
    tcase_add_test(tests, all_damaged_files_are_named_and_nothing_is_changed);
    tcase_add_loop_test(tests, checksums_behind_a_right_hash_are_read_too, 0, 3);
    tcase_add_loop_test(tests, without_a_catalog_the_manifests_are_judged, 0, HARMS);
    tcase_add_test(tests, what_cannot_be_judged_is_not_called_damage);
    tcase_add_test(tests, a_writer_that_drops_checkpoints_is_never_called_damage);
    return suite;
}
