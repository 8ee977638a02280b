/* Each file of seeded stores is damaged in turn, in every way that damage.h lists. Reading all of
 * the store must then give the right answer or an error that names the file: never a wrong value,
 * older state, a signal or a hang. SILL_DAMAGED_STORES says how many to try, and prints the count.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "faults/damage.h"
#include "faults/host.h"

/* What a crash leaves, and what opening sweeps away if it can read the store. */
#define ORPHAN "0000000000000001-000001.run"

enum {
    CHECKPOINTS = 3,
    FLIPS_WHILE_OPEN = 4,
    HANG_SECONDS = 120
};

struct trial {
    struct host *host;
    const struct history *history;
    const char *directory;
    struct damage damage;
};

static void make_history(struct host *host, bool exports_each)
{
    static const step changes[] = {step_write,  step_write,        step_spill,
                                   step_settle, step_delete_range, step_set_metadata,
                                   step_purge,  step_drop_table};
    host_run(host, STEPS(step_open, step_write, step_checkpoint));
    if (test_random_below(&host->random, 8) == 0) {
        OK(step_write_large(host));
    }
    for (int checkpoint = 1; checkpoint < CHECKPOINTS; checkpoint++) {
        for (int i = 0; i < 3; i++) {
            OK(changes[test_random_below(&host->random, COUNT_OF(changes))](host));
        }
        if (exports_each) {
            OK(step_export(host));
        }
        host_run(host, STEPS(step_write, step_checkpoint));
    }
}

/* Gives the directory that it has made, and sets what the trial expects there. */
static const char *make_store(struct trial *trial, uint64_t seed)
{
    static const step last_steps[] = {step_read,           step_export,      step_import,
                                      step_restore_oldest, step_import_half, step_dump_and_load};
    struct host *host = trial->host;
    const step last_step = last_steps[seed % COUNT_OF(last_steps)];
    make_history(host, last_step == step_export);
    OK(last_step(host));
    host_close_store(host);
    trial->history = host->copied.count > 0 ? &host->copied : &host->history;
    return host->copied.count > 0 ? host->copy.text : host->directory.text;
}

/* Returns whether it is a failure. */
static bool is_blamed(const struct trial *trial, sill_status status)
{
    const struct damage *damage = &trial->damage;
    if (status == SILL_OK) {
        return false;
    }
    REQUIRE(damage->changes_state, "harmless damage gave: %s", test_error.message);
    const bool is_newer = damage->kind == NEWER_VERSION && is_enveloped(damage->victim);
    EXPECT(is_newer ? SILL_FOREIGN : SILL_CORRUPT, status);
    expect_message(strstr(test_error.message, damage->partner) != NULL ? damage->partner
                                                                       : damage->victim);
    return true;
}

/* A host whose current checkpoint is damaged falls back to another. Returns whether any failed. */
static bool open_each_checkpoint(const struct trial *trial, uint32_t flags)
{
    bool noticed = false;
    for (size_t i = 0; i < trial->history->count; i++) {
        sill_store_options options = SILL_STORE_OPTIONS_INIT;
        options.flags = flags | SILL_STORE_AT_CHECKPOINT;
        options.checkpoint_id = trial->history->kept[i].id;
        sill_store *store = NULL;
        sill_status status =
            sill_store_open(trial->host->pool, trial->directory, &options, &store, &test_error);
        if (status == SILL_OK) {
            status = compare_store(store, &trial->history->kept[i].state, &trial->host->scratch);
        }
        noticed |= is_blamed(trial, status);
        sill_store_close(store);
    }
    return noticed;
}

static void expect_files_remain(const struct trial *trial, const struct listing *before,
                                bool may_sweep)
{
    struct listing after = list_files(trial->directory, "");
    for (size_t i = 0; i < before->count; i++) {
        const char *name = before->files[i].name;
        REQUIRE(listing_has(&after, name) || (may_sweep && strcmp(name, ORPHAN) == 0),
                "%s was deleted", name);
    }
    listing_free(&after);
}

/* Returns whether any call failed. */
static bool read_everything(const struct trial *trial, uint32_t flags)
{
    const struct history *history = trial->history;
    struct scratch *scratch = &trial->host->scratch;
    const bool writes = (flags & SILL_STORE_READ_ONLY) == 0;
    struct listing before = list_files(trial->directory, "");
    sill_store *store = NULL;
    bool noticed =
        is_blamed(trial, try_open_store(trial->host->pool, trial->directory, flags, &store));
    if (store == NULL) {
        expect_files_remain(trial, &before, false);
        (void)open_each_checkpoint(trial, flags);
    } else {
        REQUIRE(lists_history(store, history), "it opened with other checkpoints");
        if (writes) { /* A merge must not pass damage on under a new checksum. */
            noticed |= is_blamed(trial, sill_store_settle(store, &test_error));
        }
        noticed |= is_blamed(trial, compare_store(store, history_current(history), scratch));
        for (size_t i = 0; i < history->count; i++) {
            if (history->kept[i].id != history->current_id) {
                noticed |= is_blamed(trial, compare_checkpoint(store, &history->kept[i], scratch));
            }
        }
        sill_store_close(store);
    }
    const bool lists_are_whole =
        !trial->damage.changes_state || !is_enveloped(trial->damage.victim);
    expect_files_remain(trial, &before, writes && lists_are_whole);
    listing_free(&before);
    return noticed;
}

static bool verdict_names(const sill_verdict *verdict, const char *name)
{
    sill_damage damage = SILL_DAMAGE_INIT;
    for (size_t i = 0; sill_verdict_damage_at(verdict, i, &damage, NULL) == SILL_OK; i++) {
        if (strcmp(damage.file, name) == 0) {
            return true;
        }
    }
    return false;
}

/* It must find all damage to state, and so all that a read can notice, and blame no other file. */
static void expect_verdict(const struct trial *trial)
{
    const struct damage *damage = &trial->damage;
    sill_verdict *verdict = NULL;
    const sill_status status =
        sill_verify(trial->host->pool, trial->directory, &verdict, &test_error);
    REQUIRE(is_blamed(trial, status) == damage->changes_state, "sill_verify() missed it");
    if (status == SILL_CORRUPT) {
        const size_t named = (size_t)verdict_names(verdict, damage->victim) +
                             (damage->kind == SWAPPED && verdict_names(verdict, damage->partner));
        sill_damage other = SILL_DAMAGE_INIT;
        REQUIRE(named > 0 && sill_verdict_damage_at(verdict, named, &other, NULL) == SILL_NOT_FOUND,
                "the verdict blames %s", other.file);
    }
    sill_verdict_close(verdict);
}

static void judge(const struct trial *trial, bool verifies)
{
    write_file(trial->directory, ORPHAN, text("half a run"));
    expect_verdict(trial);
    const uint32_t flags = SILL_STORE_READ_ONLY | (verifies ? SILL_STORE_VERIFY : 0);
    const bool noticed = read_everything(trial, flags);
    REQUIRE(noticed || !verifies || !trial->damage.changes_state, "SILL_STORE_VERIFY missed it");
    (void)read_everything(trial, 0);
}

/* Returns how many damaged stores it has tried. */
static uint64_t damage_each_file(uint64_t seed, const char *root, const char *directory)
{
    test_context("making the store of SILL_SEED=%" PRIu64, seed);
    struct host *host = host_new(root, SILL_POOL_NO_WORKERS, seed);
    host->pool_options.mapped_bytes_max = test_random_below(&host->random, 2);
    struct trial trial = {.host = host, .directory = directory};
    struct image image = image_read(make_store(&trial, seed));
    const uint64_t count = image.listing.count * DAMAGE_KINDS;
    for (size_t i = 0; i < count; i++) {
        trial.damage = image_write_damaged(&image, directory, i / DAMAGE_KINDS, i % DAMAGE_KINDS,
                                           &host->random);
        test_context("SILL_SEED=%" PRIu64 ": %s with %s", seed, trial.damage.victim,
                     damage_name(trial.damage.kind));
        (void)alarm(HANG_SECONDS);
        judge(&trial, test_random_below(&host->random, 2) == 0);
    }
    image_free(&image);
    host_free(host);
    empty_directory(root);
    return count;
}

START_TEST(damage_gives_the_right_answer_or_names_the_file)
{
    const char *chosen = getenv("SILL_DAMAGED_STORES");
    const uint64_t wanted = chosen != NULL ? (uint64_t)strtoull(chosen, NULL, 10)
                                           : (uint64_t)test_rounds(TEST_SANITIZED ? 250 : 300);
    const char *root = test_directory();
    const char *directory = test_directory();
    uint64_t count = 0;
    for (int round = 0; count < wanted; round++) {
        count += damage_each_file(test_seed(round), root, directory);
    }
    (void)alarm(0);
    if (chosen != NULL) {
        printf("%" PRIu64 " damaged stores gave the right answer or named the file\n", count);
        (void)fflush(stdout);
    }
}
END_TEST

static void flip_in_place(const char *directory, const struct listed_file *file, uint64_t *random)
{
    const int descriptor = open(path_in(directory, file->name).text, O_RDWR);
    for (int flips = 0; flips < FLIPS_WHILE_OPEN; flips++) {
        const off_t offset = (off_t)test_random_below(random, file->size);
        uint8_t byte = 0;
        REQUIRE(pread(descriptor, &byte, 1, offset) == 1, "cannot read %s", file->name);
        byte ^= (uint8_t)(1U << test_random_below(random, 8));
        REQUIRE(pwrite(descriptor, &byte, 1, offset) == 1, "cannot write %s", file->name);
    }
    (void)close(descriptor);
}

/* The file's skeleton has been checked by then, so only the checksums inside it can tell. */
START_TEST(damage_under_an_open_store_is_noticed_too)
{
    const char *root = test_directory();
    int noticed = 0;
    for (int round = 0; round < test_rounds(TEST_SANITIZED ? 40 : 100); round++) {
        const uint64_t seed = test_seed(round);
        test_context("SILL_SEED=%" PRIu64, seed);
        struct host *host = host_new(root, SILL_POOL_NO_WORKERS, seed);
        host->pool_options.mapped_bytes_max = seed % 2;
        host_run(host, STEPS(step_open, step_write, step_spill, step_write, step_spill));
        struct listing runs = list_files(host->directory.text, ".run");
        const struct listed_file *victim =
            &runs.files[test_random_below(&host->random, runs.count)];
        flip_in_place(host->directory.text, victim, &host->random);
        const struct trial trial = {.damage = {FLIP, victim->name, victim->name, true}};
        noticed += is_blamed(&trial, step_read(host));
        (void)is_blamed(&trial, step_settle(host));
        (void)is_blamed(&trial, step_read(host));
        listing_free(&runs);
        host_free(host);
        empty_directory(root);
    }
    ck_assert(noticed > 0 || getenv("SILL_SEED") != NULL);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("damage");
    TCase *tests = test_case(suite, "seeded stores");
    tcase_set_timeout(tests, 0); /* Each store has its own. */
    tcase_add_test(tests, damage_gives_the_right_answer_or_names_the_file);
    tcase_add_test(test_case(suite, "open stores"), damage_under_an_open_store_is_noticed_too);
    return suite;
}
