/* Dumps that must not load, written here byte by byte, and streams that fail. */
#include <errno.h>
#include <stdio.h>

#include "dump/sample.h"

#define BYTES(literal)               \
    {                                \
        literal, sizeof(literal) - 1 \
    }

/* Checkpoint 7, owning groups 1 and 2 of 4, with the metadata "m". */
#define HEAD   \
    "\7\4\1\3" \
    "\3\1m"
/* Buckets of 10 and a horizon of 0. */
#define TABLE(name, rule)       \
    "\1" name "\0\0" rule "\12" \
    "\3\0\0"
#define VALUES TABLE("t", "\0")
/* Times are doubled, as zigzag has it. */
#define ENTRY(group, time, key)   \
    "\1" group time "\1" key "\0" \
    "\1v"
#define END "\0"

static const sill_bytes sound = BYTES(HEAD VALUES ENTRY("\1", "\2", "k") END END);

static const struct {
    sill_bytes contents;
    sill_status status;
    const char *message;
} flawed[] = {
    {BYTES(HEAD VALUES ENTRY("\1", "\2", "l") ENTRY("\1", "\2", "k") END END), SILL_CORRUPT,
     "entries are out of order"},
    {BYTES(HEAD VALUES ENTRY("\1", "\2", "k") ENTRY("\1", "\2", "k") END END), SILL_CORRUPT,
     "entries are out of order"},
    {BYTES(HEAD VALUES ENTRY("\1", "\24", "k") ENTRY("\1", "\2", "l") END END), SILL_CORRUPT,
     "entries are out of order"},
    {BYTES(HEAD VALUES ENTRY("\0", "\2", "k") END END), SILL_CORRUPT, "outside the groups"},
    {BYTES(HEAD VALUES ENTRY("\3", "\2", "k") END END), SILL_CORRUPT, "outside the groups"},
    {BYTES(HEAD VALUES ENTRY("\1", "\1", "k") END END), SILL_CORRUPT, "below its table's horizon"},
    {BYTES(HEAD "\1t\0\0\0\12"
                "\2\0\0\3\4\0" ENTRY("\1", "\2", "k") ENTRY("\2", "\2", "k") END END),
     SILL_CORRUPT, "below its table's horizon"},
    {BYTES(HEAD VALUES ENTRY("\1", "\2", "k") "\2\1w" END END), SILL_CORRUPT, "has a list"},
    {BYTES(HEAD TABLE("t", "\1") "\2\1w" END END), SILL_CORRUPT, "belongs to no entry"},
    {BYTES(HEAD VALUES "\3"), SILL_CORRUPT, "unknown kind"},
    {BYTES(HEAD VALUES END VALUES END END), SILL_CORRUPT, "tables are out of order"},
    {BYTES(HEAD TABLE("\0", "\0") END END), SILL_CORRUPT, "zero byte"},
    {BYTES(HEAD TABLE("t", "\2") END END), SILL_CORRUPT, "does not fit its rule"},
    {BYTES(HEAD TABLE("t", "\3") END END), SILL_CORRUPT, "unknown rule"},
    {BYTES(HEAD "\1t\0\10\0\12\3\0\0" END END), SILL_CORRUPT, "unknown flags"},
    {BYTES(HEAD VALUES END), SILL_CORRUPT, "comes too soon"},
    {BYTES(HEAD END END), SILL_CORRUPT, "goes on after its last table"},
    {BYTES("\7\4\1\3\4\0" END), SILL_CORRUPT, "shares do not cover"},
    {BYTES("\7\4\3\3"), SILL_CORRUPT, "owns no group"},
    {BYTES("\7\4\1\5"), SILL_CORRUPT, "owns no group"},
    {BYTES("\x80\x80\x80\x80\x80\x80\x80\x80\x80\1"), SILL_CORRUPT, "id is negative"},
    {BYTES("\x80\x80\x80\x80\x80\x80\x80\x80\x80\2"), SILL_CORRUPT, "more than 64 bits"},
    {BYTES("\7\x81\x80\2"), SILL_LIMIT, "SILL_GROUPS_MAX"},
    {BYTES("\7\4\1\3\3\x81\x80\x80\10"), SILL_LIMIT, "SILL_METADATA_SIZE_MAX"},
    {BYTES(HEAD "\x81\10"), SILL_LIMIT, "SILL_NAME_SIZE_MAX"},
    {BYTES(HEAD VALUES "\1\1\2\x81\x80\x40"), SILL_LIMIT, "a key, past the limit"},
    {BYTES(HEAD VALUES "\1\1\2\0\x81\x80\x40"), SILL_LIMIT, "a field, past the limit"},
    {BYTES(HEAD VALUES "\1\1\2\0\0\x81\x80\x80\x80\1"), SILL_LIMIT, "SILL_VALUE_SIZE_MAX"},
};

static void seal(sill_buffer *dump, size_t start, uint64_t *sum)
{
    *sum = hash_of((sill_bytes){(char *)dump->data + start, dump->size - start}, *sum);
    buffer_append(dump, (sill_bytes){sum, sizeof *sum});
}

/* In one frame, and the empty one. */
static sill_buffer framed(sill_bytes contents, uint32_t version)
{
    sill_buffer dump = {0};
    uint64_t sum = 0;
    buffer_append(&dump, text("SILL-DMP"));
    buffer_append(&dump, (sill_bytes){&version, sizeof version});
    seal(&dump, 0, &sum);
    for (int i = 0; i < 2; i++, contents.size = 0) {
        const size_t start = dump.size;
        buffer_append(&dump, (sill_bytes){&(uint32_t){(uint32_t)contents.size}, 4});
        buffer_append(&dump, contents);
        seal(&dump, start, &sum);
    }
    return dump;
}

static sill_pool *pool;
static const char *directory;

static void set_up(void)
{
    pool = open_pool(MIB, SILL_POOL_NO_WORKERS);
    directory = test_directory();
}

static void tear_down(void)
{
    ck_assert_uint_eq(pool_stats(pool).memory_bytes, 0);
    sill_pool_close(pool);
}

static void expect_no_store(void)
{
    sill_store *store = NULL;
    const bool was_begun = count_files(directory, "") > 0;
    EXPECT(was_begun ? SILL_INVALID : SILL_MISSING,
           try_open_store(pool, directory, was_begun ? 0 : SILL_STORE_MUST_EXIST, &store));
    ck_assert_uint_eq(count_files(directory, ".run"), 0);
}

static void expect_refusal(sill_bytes dump, sill_status status, const char *message)
{
    EXPECT(status, try_load(pool, directory, dump));
    expect_message(message);
    expect_no_store();
}

START_TEST(a_dump_written_by_hand_loads_and_is_what_the_library_writes)
{
    sill_buffer dump = framed(sound, 1);
    OK(try_load(pool, directory, bytes_of(dump)));
    sill_store *store = open_store(pool, directory, 0);
    expect_value(open_table(store, "t", SILL_RULE_REPLACE, 10, 0),
                 &(sill_address){.key = text("k"), .time = 1, .group = 1}, text("v"));
    EXPECT(SILL_LOCKED, try_load(pool, directory, bytes_of(dump)));
    sill_store_close(store);

    EXPECT(SILL_INVALID, try_load(pool, directory, bytes_of(dump)));
    expect_message("there is a store here already");
    sill_buffer again = dump_of(pool, directory, 7);
    ck_assert(bytes_equal(bytes_of(dump), bytes_of(again)));
    sill_buffer_free(&dump);
    sill_buffer_free(&again);
}
END_TEST

START_TEST(a_flaw_behind_the_checksums_is_named)
{
    sill_buffer dump = framed(flawed[_i].contents, 1);
    expect_refusal(bytes_of(dump), flawed[_i].status, flawed[_i].message);
    sill_buffer_free(&dump);
}
END_TEST

START_TEST(a_table_too_many_is_past_the_limit)
{
    sill_buffer contents = {0};
    buffer_append(&contents, (sill_bytes)BYTES(HEAD));
    for (unsigned i = 0; i <= SILL_TABLES_MAX; i++) {
        char name[8];
        (void)snprintf(name, sizeof name, "\4%04u", i);
        buffer_append(&contents, text(name));
        buffer_append(&contents, (sill_bytes)BYTES("\0\0\0\0\3\0\0" END));
    }
    sill_buffer dump = framed(bytes_of(contents), 1);
    expect_refusal(bytes_of(dump), SILL_LIMIT, "SILL_TABLES_MAX");
    sill_buffer_free(&contents);
    sill_buffer_free(&dump);
}
END_TEST

START_TEST(every_cut_and_every_flipped_byte_is_refused)
{
    sill_buffer dump = framed(sound, 1);
    expect_refusal((sill_bytes){"", 0}, SILL_CORRUPT, "empty");
    for (size_t i = 0; i < dump.size; i++) {
        test_context("byte %zu", i);
        expect_refusal((sill_bytes){dump.data, i}, SILL_CORRUPT, i > 0 ? "cut short" : "empty");
        ((uint8_t *)dump.data)[i] ^= 0x10;
        expect_refusal(bytes_of(dump), SILL_CORRUPT, i < 8 ? "not a dump" : "the dump is ");
        ((uint8_t *)dump.data)[i] ^= 0x10;
    }
    buffer_append(&dump, text("\n"));
    expect_refusal(bytes_of(dump), SILL_CORRUPT, "more follow");
    sill_buffer_free(&dump);
    dump = framed(sound, 2);
    expect_refusal(bytes_of(dump), SILL_FOREIGN, "has format 2");
    sill_buffer_free(&dump);
}
END_TEST

START_TEST(a_load_that_fails_late_leaves_no_files_and_can_be_repeated)
{
    enum {
        FRAME_SIZE = 4 + 65536 + 8
    };
    const char *source = sample_store(pool, 1, (sill_groups){0, 3});
    sill_buffer dump = dump_of(pool, source, 3);
    ck_assert_uint_gt(dump.size, 2 * FRAME_SIZE);
    expect_refusal((sill_bytes){dump.data, dump.size - 1}, SILL_CORRUPT, "cut short");

    sill_buffer gapped = {0}; /* A whole frame is missing. */
    buffer_append(&gapped, (sill_bytes){dump.data, 20 + FRAME_SIZE});
    buffer_append(&gapped, (sill_bytes){(char *)dump.data + 20 + 2 * FRAME_SIZE,
                                        dump.size - 20 - 2 * FRAME_SIZE});
    expect_refusal(bytes_of(gapped), SILL_CORRUPT, "the frame at byte 65568");

    OK(try_load(pool, directory, bytes_of(dump)));
    expect_same_checkpoint(pool, source, 3, directory);
    sill_buffer_free(&gapped);
    sill_buffer_free(&dump);
}
END_TEST

static int fill_up(void *writes_left, sill_bytes bytes)
{
    (void)bytes;
    REQUIRE(*(int *)writes_left >= 0, "it was called again after it had failed");
    return --*(int *)writes_left < 0 ? ENOSPC : 0;
}

static int misread(void *failure, void *data, size_t capacity, size_t *size)
{
    (void)data;
    *size = capacity + 1;
    return *(int *)failure;
}

START_TEST(a_stream_that_fails_ends_the_call_with_its_errno)
{
    const char *source = sample_store(pool, 1, (sill_groups){0, 3});
    sill_status status = SILL_FULL;
    int writes = 0;
    for (; status == SILL_FULL; writes++) {
        status = sill_dump(pool, source, 1, 0, fill_up, &(int){writes}, NULL, &test_error);
        ck_assert_int_eq(test_error.system_errno, ENOSPC);
    }
    OK(status);
    ck_assert_int_gt(writes, 4);
    EXPECT(SILL_IO, sill_load(pool, directory, misread, &(int){EPIPE}, NULL, &test_error));
    ck_assert_int_eq(test_error.system_errno, EPIPE);
    EXPECT(SILL_IO, sill_load(pool, directory, misread, &(int){0}, NULL, &test_error));
    expect_no_store();
}
END_TEST

START_TEST(nothing_is_written_for_what_cannot_be_dumped)
{
    sill_buffer dump = {0};
    EXPECT(SILL_MISSING, try_dump(pool, directory, 1, &dump));
    sill_store_close(open_store(pool, directory, 0));
    EXPECT(SILL_MISSING, try_dump(pool, directory, SILL_CHECKPOINT_CURRENT, &dump));
    expect_message("no checkpoint");
    ck_assert_ptr_null(dump.data);
    EXPECT(SILL_INVALID, sill_dump(pool, directory, 1, 0, NULL, NULL, NULL, &test_error));
    EXPECT(SILL_INVALID, sill_load(pool, directory, NULL, NULL, NULL, &test_error));
    EXPECT(SILL_INVALID,
           sill_load(pool, directory, misread, &(int){0}, &(sill_dump_stats){0}, NULL));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("refusal");
    TCase *tests = test_case(suite, "refusal");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_dump_written_by_hand_loads_and_is_what_the_library_writes);
    tcase_add_loop_test(tests, a_flaw_behind_the_checksums_is_named, 0, COUNT_OF(flawed));
    tcase_add_test(tests, a_table_too_many_is_past_the_limit);
    tcase_add_test(tests, every_cut_and_every_flipped_byte_is_refused);
    tcase_add_test(tests, a_load_that_fails_late_leaves_no_files_and_can_be_repeated);
    tcase_add_test(tests, a_stream_that_fails_ends_the_call_with_its_errno);
    tcase_add_test(tests, nothing_is_written_for_what_cannot_be_dumped);
    return suite;
}
