#include "power/simulation.h"

#include <stdarg.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "power/bytes.h"
#include "power/image.h"
#include "power/recorder.h"
#include "power/syncs.h"

/* One image in so many is resumed from. Before a sync, a dead process leaves the most undone. */
enum {
    RESUME_AFTER_DEATH_AT_SYNC = 6,
    RESUME_AFTER_DEATH = 60,
    RESUME_AFTER_POWER_LOSS = 300,
};

static char complaint[1024];
static void **kept;
static size_t kept_count;

/* Images are made and removed by the thousand, and the real disk has no part in the result. So
 * they go into memory where there is room, whatever TMPDIR says. */
__attribute__((constructor)) static void prefer_memory(void)
{
    struct statvfs room;
    if (access("/dev/shm", W_OK) == 0 && statvfs("/dev/shm", &room) == 0 &&
        (uint64_t)room.f_bavail * room.f_frsize >= (32U << 20)) {
        (void)setenv("TMPDIR", "/dev/shm", 1);
    }
}

struct location simulation_folder(void)
{
    char *path = realpath(test_directory(), NULL);
    REQUIRE(path != NULL, "cannot resolve the test's folder");
    struct location folder;
    (void)snprintf(folder.text, sizeof folder.text, "%s", path);
    free(path);
    return folder;
}

const void *simulation_keep(const void *data, size_t size)
{
    PUSH(kept, kept_count, memcpy(zeros(size), data, size));
    return kept[kept_count - 1];
}

sill_bytes simulation_keep_file(const char *path)
{
    const sill_bytes bytes = bytes_of_file(path);
    REQUIRE(bytes.data != NULL, "there is no %s", path);
    PUSH(kept, kept_count, (void *)bytes.data);
    return bytes;
}

bool complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(complaint, sizeof complaint, format, arguments);
    va_end(arguments);
    return false;
}

const char *last_complaint(void)
{
    return complaint;
}

struct trial {
    struct simulation *simulation;
    const struct workload *workload;
    struct location root;
    struct number_set passed; /* Images, each with the promise that it has kept. */
};

/* One process's journal, as far as it has been replayed. */
struct replay {
    uint64_t seed;
    struct journal journal;
    size_t done;
    struct disk disk;
    sill_bytes promise;
    bool is_resumed;
    char story[600]; /* What came before this process. */
};

static bool explore(struct trial *trial, struct replay *replay);

/* The folder must be what the model makes of the journal, or a call has escaped the recorder. */
static void require_complete_journal(struct trial *trial, const struct replay *replay)
{
    struct disk disk = disk_copy(&replay->disk);
    for (size_t i = 0; i < replay->journal.count; i++) {
        const struct operation *operation = &replay->journal.operations[i];
        disk_apply(&disk, operation);
        trial->simulation->failed_syncs += operation->kind == OPERATION_SYNC_FAILED;
        REQUIRE(operation->kind != OPERATION_SYNC || sync_is_listed(operation->path) ||
                    trial->simulation->removed_sync != NULL,
                "syncs.c does not list the sync \"%s\"", operation->path);
    }
    struct image image = image_after(&disk, CRASH_PROCESS, &(uint64_t){0});
    REQUIRE(image_is_in(&image, trial->root.text), "the folder differs from its journal");
    image_free(&image);
    disk_free(&disk);
}

/* Runs a process on `image`, which `replay->disk` must match, and crashes it everywhere. */
static bool record_and_explore(struct trial *trial, struct replay *replay,
                               const struct image *image)
{
    const char *root = trial->root.text;
    test_context("%s", replay->story);
    image_install(image, root);
    uint64_t random = replay->seed;
    recorder_start(&replay->journal, root, trial->simulation->removed_sync, test_random(&random));
    if (replay->is_resumed) {
        trial->workload->resume(root, replay->promise.data, test_random(&random));
    } else {
        trial->workload->run(root, test_random(&random));
    }
    recorder_stop();
    require_complete_journal(trial, replay);
    const bool passed = explore(trial, replay);
    disk_free(&replay->disk);
    journal_free(&replay->journal);
    return passed;
}

static bool is_at_sync(const struct replay *replay)
{
    const struct journal *journal = &replay->journal;
    size_t next = replay->done;
    while (next < journal->count && journal->operations[next].kind == OPERATION_OPEN) {
        next++;
    }
    return next < journal->count && journal->operations[next].kind == OPERATION_SYNC;
}

static bool wants_resume(const struct trial *trial, const struct replay *replay, enum crash crash,
                         uint64_t *random)
{
    if (replay->is_resumed || crash == CRASH_BYTES || trial->simulation->never_resumes) {
        return false;
    }
    uint64_t rarity = RESUME_AFTER_POWER_LOSS;
    if (crash == CRASH_PROCESS) {
        if (replay->journal.operations[replay->done - 1].kind == OPERATION_SYNC_FAILED) {
            return true; /* Nobody is left who knows of the failure. */
        }
        rarity = is_at_sync(replay) ? RESUME_AFTER_DEATH_AT_SYNC : RESUME_AFTER_DEATH;
    }
    return one_in(random, rarity) && one_in(random, 1 + trial->simulation->resumptions_skipped);
}

static bool check_once(struct trial *trial, const struct replay *replay, const struct image *image,
                       enum crash crash)
{
    const uint64_t hash = image_hash(image);
    /* Passing with torn sectors may mean less. */
    if (!number_set_add(&trial->passed,
                        bytes_hash(replay->promise, hash + (crash == CRASH_BYTES)))) {
        return true;
    }
    struct simulation *simulation = trial->simulation;
    if (number_set_add(&simulation->images, hash)) {
        simulation->crashes_again += replay->is_resumed;
        simulation->torn += crash == CRASH_BYTES;
    }
    image_install(image, trial->root.text);
    return trial->workload->check(trial->root.text, replay->promise.data, crash);
}

static bool crash_here(struct trial *trial, const struct replay *replay, enum crash crash,
                       uint64_t random)
{
    const struct operation *last = &replay->journal.operations[replay->done - 1];
    struct replay next = {test_random(&random), .promise = replay->promise, .is_resumed = true};
    (void)snprintf(next.story, sizeof next.story, "%.400s; after operation %zu (%s %.80s) %s",
                   replay->story, replay->done - 1, operation_name(last->kind), last->path,
                   crash_name(crash));
    test_context("%s", next.story);
    struct image image = image_after(&replay->disk, crash, &random);
    bool passed = check_once(trial, replay, &image, crash);
    if (!passed) {
        (void)snprintf(trial->simulation->failure, sizeof trial->simulation->failure, "%s: %s",
                       next.story, complaint);
    } else if (wants_resume(trial, replay, crash, &random)) {
        next.disk = crash == CRASH_PROCESS ? disk_copy(&replay->disk) : image_to_disk(&image);
        passed = record_and_explore(trial, &next, &image);
    }
    image_free(&image);
    return passed;
}

static bool explore(struct trial *trial, struct replay *replay)
{
    static const enum crash crashes[] = {CRASH_ALL_LOST, CRASH_DATA_LOST, CRASH_LAST_NAMES,
                                         CRASH_SECTORS,  CRASH_SECTORS,   CRASH_BYTES,
                                         CRASH_PROCESS};
    bool passed = true;
    while (passed && replay->done < replay->journal.count) {
        const struct operation *operation = &replay->journal.operations[replay->done++];
        disk_apply(&replay->disk, operation);
        if (operation->kind == OPERATION_PROMISE) {
            replay->promise = operation->bytes;
        }
        /* Each operation has a seed of its own, so that skipping one changes no other. */
        uint64_t random =
            bytes_hash((sill_bytes){&replay->done, sizeof replay->done}, replay->seed);
        if (operation->kind == OPERATION_OPEN || replay->promise.data == NULL ||
            !one_in(&random, 1 + trial->simulation->crashes_skipped)) {
            continue;
        }
        for (size_t i = 0; passed && i < LENGTH_OF(crashes); i++) {
            passed = crash_here(trial, replay, crashes[i], test_random(&random));
        }
    }
    return passed;
}

bool simulate(struct simulation *simulation, const struct workload *workload, uint64_t seed)
{
    struct trial trial = {simulation, workload, .root = simulation_folder()};
    struct replay replay = {bytes_hash(text(workload->name), seed), .disk = disk_empty()};
    (void)snprintf(replay.story, sizeof replay.story, "%s with SILL_SEED=%" PRIu64, workload->name,
                   seed);
    const struct image nothing = {0};
    const bool passed = record_and_explore(&trial, &replay, &nothing);
    image_install(&nothing, trial.root.text);
    number_set_free(&trial.passed);
    while (kept_count > 0) {
        free(kept[--kept_count]);
    }
    return passed;
}

void simulation_free(struct simulation *simulation)
{
    number_set_free(&simulation->images);
}
