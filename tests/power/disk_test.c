/* The model itself: for short runs of real calls, exactly which files a crash can leave. */
#include <errno.h>
#include <fcntl.h>
#include <lmdb.h>
#include <sys/stat.h>
#include <unistd.h>

#include "power/image.h"
#include "power/recorder.h"
#include "power/simulation.h"

enum {
    CRASHES = 4000,
    OUTCOME_SIZE = 128
};

#define CALL(call) REQUIRE((call) == 0, "%s: %s", #call, strerror(errno))

static struct location root;
static struct journal journal;

static void start(void)
{
    root = simulation_folder();
    recorder_start(&journal, root.text, NULL, 1);
}

static void stop(void)
{
    recorder_stop();
    journal_free(&journal);
}

#define PATH(name) (location_of(root.text, name).text)

static int open_file(const char *name, int flags)
{
    const int file = open(PATH(name), flags | O_RDWR | O_CREAT, S_IRUSR | S_IWUSR);
    REQUIRE(file >= 0, "cannot open %s", name);
    return file;
}

/* Fills a sector with each letter, in one write. */
static void write_sectors(int file, off_t first_sector, const char *letters)
{
    char bytes[4 * SECTOR_SIZE];
    const size_t size = strlen(letters) * SECTOR_SIZE;
    for (size_t i = 0; i < size; i++) {
        bytes[i] = letters[i / SECTOR_SIZE];
    }
    ck_assert_int_eq(pwrite(file, bytes, size, first_sector * SECTOR_SIZE), (ssize_t)size);
}

static int settled_file(const char *name, const char *letters, int flags)
{
    const int file = open_file(name, flags);
    write_sectors(file, 0, letters);
    recorder_settle();
    return file;
}

static void sync_folder(const char *path)
{
    const int folder = open(path, O_RDONLY);
    CALL(fsync(folder));
    CALL(close(folder));
}

static struct disk replayed(size_t count)
{
    struct disk disk = disk_empty();
    for (size_t i = 0; i < count; i++) {
        disk_apply(&disk, &journal.operations[i]);
    }
    return disk;
}

/* Each sector is its letter, 0 for zeros or ? for a mixture: "/a=x0? /b=". */
static void describe(const struct image *image, char *outcome)
{
    char *end = outcome;
    for (size_t i = 0; i < image->count; i++) {
        const struct image_entry *entry = &image->entries[i];
        const sill_bytes bytes = image->entries[entry->first_link].bytes;
        end = stpcpy(stpcpy(end, i > 0 ? " " : ""), entry->path.text);
        end = stpcpy(end, entry->is_directory ? "/" : "=");
        for (size_t at = 0; at < bytes.size; at += SECTOR_SIZE) {
            const char *sector = (const char *)bytes.data + at;
            const bool is_even =
                at + SECTOR_SIZE <= bytes.size && memcmp(sector, sector + 1, SECTOR_SIZE - 1) == 0;
            *end++ = (char)(!is_even ? '?' : *sector == 0 ? '0' : *sector);
        }
    }
    *end = '\0';
}

/* Such a crash leaves each of the outcomes, which end with NULL, and no other. */
static void require_outcomes(enum crash crash, const char *const *outcomes)
{
    struct disk disk = replayed(journal.count);
    uint64_t random = 1;
    uint64_t seen = 0;
    for (int i = 0; i < CRASHES; i++) {
        struct image image = image_after(&disk, crash, &random);
        char outcome[OUTCOME_SIZE];
        describe(&image, outcome);
        image_free(&image);
        size_t index = 0;
        while (outcomes[index] != NULL && strcmp(outcomes[index], outcome) != 0) {
            index++;
        }
        REQUIRE(outcomes[index] != NULL, "%s, and \"%s\" is left", crash_name(crash), outcome);
        seen |= (uint64_t)1 << index;
    }
    for (size_t i = 0; outcomes[i] != NULL; i++) {
        REQUIRE((seen >> i & 1) != 0, "\"%s\" is never left", outcomes[i]);
    }
    disk_free(&disk);
}
#define LEAVES(crash, ...) require_outcomes(crash, (const char *const[]){__VA_ARGS__, NULL})

START_TEST(writes_are_lost_torn_and_reordered)
{
    const int file = settled_file("f", "aa", 0);
    write_sectors(file, 0, "bb");
    write_sectors(file, 1, "c");
    LEAVES(CRASH_SECTORS, "/f=aa", "/f=ab", "/f=ac", "/f=ba", "/f=bb", "/f=bc");
    LEAVES(CRASH_ALL_LOST, "/f=aa");
    LEAVES(CRASH_PROCESS, "/f=bc");
    CALL(fdatasync(file));
    LEAVES(CRASH_SECTORS, "/f=bc");
}
END_TEST

START_TEST(length_is_independent_of_content)
{
    write_sectors(settled_file("f", "a", 0), 1, "bc");
    LEAVES(CRASH_SECTORS, "/f=a", "/f=ab", "/f=a0", "/f=a?", "/f=abc", "/f=ab0", "/f=a0c", "/f=a00",
           "/f=ab?", "/f=a?c", "/f=a??");
}
END_TEST

START_TEST(a_cut_can_be_lost)
{
    settled_file("f", "ab", 0);
    write_sectors(open_file("f", O_TRUNC), 0, "c");
    LEAVES(CRASH_SECTORS, "/f=", "/f=a", "/f=0", "/f=c", "/f=ab", "/f=cb", "/f=00", "/f=c0");
}
END_TEST

START_TEST(a_synced_write_settles_only_itself)
{
    write_sectors(settled_file("f", "aa", 0), 0, "bb");
    write_sectors(open_file("f", O_DSYNC), 1, "c");
    LEAVES(CRASH_SECTORS, "/f=ac", "/f=bc");
}
END_TEST

START_TEST(names_wait_for_their_own_directory)
{
    CALL(mkdir(PATH("d"), S_IRWXU));
    const int file = open_file("d/f", 0);
    write_sectors(file, 0, "a");
    CALL(fsync(file));
    LEAVES(CRASH_SECTORS, "", "/d/", "/d/ /d/f=a");
    sync_folder(PATH("d"));
    LEAVES(CRASH_SECTORS, "", "/d/ /d/f=a");
    sync_folder(PATH("d/.."));
    LEAVES(CRASH_SECTORS, "/d/ /d/f=a");
    CALL(unlink(PATH("d/f")));
    LEAVES(CRASH_SECTORS, "/d/", "/d/ /d/f=a");
}
END_TEST

START_TEST(a_rename_is_atomic_but_may_overtake_the_data)
{
    settled_file("f", "a", 0);
    write_sectors(settled_file("g", "b", 0), 0, "c");
    CALL(rename(PATH("g"), PATH("f")));
    LEAVES(CRASH_SECTORS, "/f=a /g=b", "/f=a /g=c", "/f=b", "/f=c");
}
END_TEST

START_TEST(hard_links_share_their_data)
{
    write_sectors(settled_file("f", "a", 0), 0, "b");
    CALL(link(PATH("f"), PATH("g")));
    LEAVES(CRASH_SECTORS, "/f=a", "/f=b", "/f=a /g=a", "/f=b /g=b");
    CALL(fsync(open_file("g", 0)));
    LEAVES(CRASH_SECTORS, "/f=b", "/f=b /g=b");
}
END_TEST

START_TEST(no_later_sync_makes_up_for_a_failed_one)
{
    const int file = settled_file("f", "aa", 0);
    write_sectors(file, 0, "bb");
    recorder_plan_fault(FAULT_SYNC, 0);
    ck_assert_int_eq(fsync(file), -1);
    write_sectors(file, 1, "c");
    CALL(fsync(file));
    LEAVES(CRASH_PROCESS, "/f=bc");
    LEAVES(CRASH_SECTORS, "/f=ac", "/f=bc");
}
END_TEST

START_TEST(only_their_own_mode_tears_sectors)
{
    const int file = settled_file("f", "a", 0);
    write_sectors(file, 0, "b");
    LEAVES(CRASH_SECTORS, "/f=a", "/f=b");
    LEAVES(CRASH_BYTES, "/f=a", "/f=b", "/f=?");
}
END_TEST

START_TEST(a_synced_write_mends_the_sector_that_a_failed_one_tore)
{
    const int file = settled_file("f", "a", 0);
    ck_assert_int_eq(pwrite(file, "a", 1, 100), 1);
    recorder_plan_fault(FAULT_SYNC, 0);
    ck_assert_int_eq(fsync(file), -1);
    LEAVES(CRASH_BYTES, "/f=a", "/f=?");
    ck_assert_int_eq(pwrite(file, "a", 1, 100), 1);
    CALL(fsync(file));
    LEAVES(CRASH_BYTES, "/f=a");
}
END_TEST

/* A commit of the installed LMDB: its pages, a sync, and its meta record with O_DSYNC. */
START_TEST(the_calls_of_lmdb_are_seen)
{
    MDB_env *environment = NULL;
    MDB_txn *transaction = NULL;
    MDB_dbi database = 0;
    MDB_val value = {3 * 4096, (void *)test_noise(1, 3 * 4096).data};
    CALL(mdb_env_create(&environment));
    CALL(mdb_env_open(environment, PATH("f"), MDB_NOSUBDIR | MDB_NOLOCK, S_IRUSR | S_IWUSR));
    sync_folder(root.text);
    CALL(mdb_txn_begin(environment, NULL, 0, &transaction));
    CALL(mdb_dbi_open(transaction, NULL, 0, &database));
    CALL(mdb_put(transaction, database, &(MDB_val){1, "k"}, &value, 0));
    CALL(mdb_txn_commit(transaction));
    mdb_env_close(environment);
    recorder_stop();

    ck_assert_int_eq(journal.operations[journal.count - 1].kind, OPERATION_WRITE_SYNCED);
    for (size_t missing = 0; missing < 2; missing++) {
        uint64_t random = 1;
        struct disk disk = replayed(journal.count - missing);
        struct image image = image_after(&disk, CRASH_ALL_LOST, &random);
        ck_assert(image_is_in(&image, root.text) == (missing == 0));
        image_free(&image);
        disk_free(&disk);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("power_disk");
    TCase *model = test_case(suite, "model");
    tcase_add_checked_fixture(model, start, stop);
    tcase_add_test(model, writes_are_lost_torn_and_reordered);
    tcase_add_test(model, length_is_independent_of_content);
    tcase_add_test(model, a_cut_can_be_lost);
    tcase_add_test(model, a_synced_write_settles_only_itself);
    tcase_add_test(model, names_wait_for_their_own_directory);
    tcase_add_test(model, a_rename_is_atomic_but_may_overtake_the_data);
    tcase_add_test(model, hard_links_share_their_data);
    tcase_add_test(model, no_later_sync_makes_up_for_a_failed_one);
    tcase_add_test(model, only_their_own_mode_tears_sectors);
    tcase_add_test(model, a_synced_write_mends_the_sector_that_a_failed_one_tore);
    tcase_add_test(model, the_calls_of_lmdb_are_seen);
    return suite;
}
