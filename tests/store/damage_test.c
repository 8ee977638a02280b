/* Each file of a store is damaged in turn, in several ways. The store must then give the right
 * answer or an error that names the file: never a wrong value, older state or a signal. */
#include <unistd.h>

#include "store/system.h"

enum {
    CHECKPOINTS = 2,
    FLIPS = 12
};
enum damage {
    REMOVE,
    EMPTY,
    CUT_IN_HALF,
    CUT_LAST_BYTE,
    FIRST_FLIP,
    DAMAGES = FIRST_FLIP + FLIPS
};

/* Checkpoint n adds a bucket, and changes every entry of the first. */
static struct series bucket_at_checkpoint(int64_t time, int64_t id)
{
    return (struct series){
        .count = 300, .time = time, .value_size = 100, .version = time == 0 ? (uint64_t)id : 0};
}

static const char *make_store(int64_t checkpoints)
{
    struct fixture fixture = fixture_open(0, SILL_POOL_NO_WORKERS);
    sill_table *table = open_table(fixture.store, "state", SILL_RULE_REPLACE, 1, 0);
    for (int64_t id = 1; id <= checkpoints; id++) {
        series_put(table, bucket_at_checkpoint(0, id));
        series_put(table, bucket_at_checkpoint(id, id));
        checkpoint(fixture.store, id);
    }
    fixture_close(&fixture);
    return fixture.directory;
}

static void apply_damage(sill_buffer *contents, int damage)
{
    if (damage == EMPTY || contents->size == 0) {
        contents->size = 0;
    } else if (damage == CUT_IN_HALF) {
        contents->size /= 2;
    } else if (damage == CUT_LAST_BYTE) {
        contents->size--;
    } else { /* From the first byte to the last, evenly. */
        const size_t offset = (contents->size - 1) * (size_t)(damage - FIRST_FLIP) / (FLIPS - 1);
        ((uint8_t *)contents->data)[offset] ^= 0x10;
    }
}

static const char *damaged_copy(const char *original, const char *victim, int damage)
{
    test_context("%s, damage %d", victim, damage);
    const char *copy = test_directory();
    struct listing listing = list_files(original, "");
    for (size_t i = 0; i < listing.count; i++) {
        const char *name = listing.files[i].name;
        const bool is_victim = strcmp(name, victim) == 0;
        sill_buffer contents = read_file(original, name);
        if (is_victim && damage != REMOVE) {
            apply_damage(&contents, damage);
        }
        if (!is_victim || damage != REMOVE) {
            write_file(copy, name, bytes_of(contents));
        }
        sill_buffer_free(&contents);
    }
    listing_free(&listing);
    return copy;
}

static sill_status read_by_scan(sill_table *table, int64_t id)
{
    const sill_scan scan = SILL_SCAN_INIT;
    sill_page page = {0};
    const sill_status status = sill_table_scan(table, &scan, NULL, &page, &test_error);
    const uint64_t all_rows = (uint64_t)(id + 1) * bucket_at_checkpoint(0, id).count;
    REQUIRE(page.count == (status == SILL_OK ? all_rows : 0), "a scan gave %s and %zu rows",
            sill_status_name(status), page.count);
    for (size_t i = 0; i < page.count; i++) {
        const sill_row *row = &page.rows[i];
        const struct series bucket = bucket_at_checkpoint(row->address.time, id);
        REQUIRE(bytes_equal(row->value, series_value(bucket, number_of_key(row->address.key))),
                "a scan gave a wrong value");
    }
    sill_page_free(&page);
    return status;
}

static sill_status read_by_gets(sill_table *table, int64_t id)
{
    sill_status status = SILL_OK;
    for (int64_t time = 0; time <= id && status == SILL_OK; time++) {
        status = series_read(table, bucket_at_checkpoint(time, id));
    }
    return status;
}

/* Reads the state that the store opens with, and then each earlier checkpoint. */
static sill_status read_everything(sill_pool *pool, const char *directory, bool by_scan)
{
    sill_store *store = NULL;
    sill_status status = try_open_store(pool, directory, 0, &store);
    if (status != SILL_OK) {
        return status;
    }
    for (int64_t id = CHECKPOINTS; id > 0 && status == SILL_OK; id--) {
        sill_table *table = NULL;
        OK(sill_table_open(store, "state", NULL, &table, &test_error));
        status = by_scan ? read_by_scan(table, id) : read_by_gets(table, id);
        if (status == SILL_OK && id > 1) {
            status = sill_store_restore(store, id - 1, 0, &test_error);
        }
    }
    sill_store_close(store);
    return status;
}

static void expect_blame(sill_status status, const char *name)
{
    /* Damage to a format's version looks just like another format. */
    EXPECT(status == SILL_FOREIGN ? SILL_FOREIGN : SILL_CORRUPT, status);
    expect_message(name);
}

START_TEST(damage_gives_the_right_answer_or_names_the_file)
{
    const char *original = make_store(CHECKPOINTS);
    sill_pool *pool = open_pool(0, SILL_POOL_NO_WORKERS);
    struct listing listing = list_files(original, "");
    ck_assert(listing_has(&listing, "CATALOG") && listing_has(&listing, "LOCK"));
    for (size_t i = 0; i < listing.count; i++) {
        const char *name = listing.files[i].name;
        int noticed = 0;
        for (int damage = 0; damage < DAMAGES; damage++) {
            const char *copy = damaged_copy(original, name, damage);
            const size_t runs = count_files(copy, ".run");
            const sill_status status = read_everything(pool, copy, _i == 1);
            if (status != SILL_OK) {
                expect_blame(status, name);
                noticed++;
            }
            REQUIRE(count_files(copy, ".run") >= runs, "the store deleted files that it needs");
        }
        const bool holds_state = strstr(name, ".run") != NULL ||
                                 strstr(name, ".manifest") != NULL || strcmp(name, "CATALOG") == 0;
        REQUIRE((noticed > 0) == holds_state, "%d kinds of damage caused an error", noticed);
    }
    listing_free(&listing);
    sill_pool_close(pool);
}
END_TEST

START_TEST(verifying_finds_any_damage_on_opening)
{
    const char *original = make_store(1);
    sill_pool *pool = open_pool(0, SILL_POOL_NO_WORKERS);
    struct listing runs = list_files(original, ".run");
    ck_assert_uint_gt(runs.count, 0);
    for (int damage = 0; damage < DAMAGES; damage++) {
        const char *copy = damaged_copy(original, runs.files[0].name, damage);
        sill_store *store = NULL;
        expect_blame(try_open_store(pool, copy, SILL_STORE_VERIFY, &store), runs.files[0].name);
    }
    listing_free(&runs);
    sill_pool_close(pool);
}
END_TEST

START_TEST(a_failed_restore_leaves_the_state_alone)
{
    struct fixture fixture = fixture_open(0, SILL_POOL_NO_WORKERS);
    put_text(open_values(fixture.store, "old"), "k", 0, "old");
    checkpoint(fixture.store, 1);
    struct listing old_runs = list_files(fixture.directory, ".run");
    ck_assert_uint_eq(old_runs.count, 1);
    OK(sill_table_drop(open_values(fixture.store, "old"), &test_error));
    checkpoint(fixture.store, 2);
    fixture_reopen(&fixture);
    sill_table *table = open_values(fixture.store, "new");
    put_text(table, "k", 0, "unsaved");

    ck_assert_int_eq(unlink(path_in(fixture.directory, old_runs.files[0].name).text), 0);
    expect_blame(sill_store_restore(fixture.store, 1, 0, &test_error), old_runs.files[0].name);
    expect_text(table, "k", 0, "unsaved");
    checkpoint_and_commit(fixture.store, 3);
    expect_kept(fixture.store, "3");
    listing_free(&old_runs);
    fixture_close(&fixture);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("store damage");
    TCase *tests = test_case(suite, "damage");
    tcase_add_loop_test(tests, damage_gives_the_right_answer_or_names_the_file, 0, 2);
    tcase_add_test(tests, verifying_finds_any_damage_on_opening);
    tcase_add_test(tests, a_failed_restore_leaves_the_state_alone);
    return suite;
}
