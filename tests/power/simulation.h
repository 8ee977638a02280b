/* The power-loss simulator. It records a workload, replays the journal on the model of a disk, and
 * after every operation has the workload check crash images, each in a real folder. From some of
 * them the workload resumes, and that is recorded and crashed in the same way. If only the process
 * had died, what it left unsynced is still unsynced at this second crash. */
#ifndef TESTS_POWER_SIMULATION_H
#define TESTS_POWER_SIMULATION_H

#include "power/crash.h"
#include "power/number_set.h"

/* Checks start at its first recorder_promise(), and are given the latest. */
struct workload {
    const char *name;
    void (*run)(const char *root, uint64_t seed);
    /* Recovers. It may change the folder. Returns true or complain(). */
    bool (*check)(const char *root, const void *promise, enum crash crash);
    /* Recovers from an image that has passed, and goes on. */
    void (*resume)(const char *root, const void *promise, uint64_t seed);
};

/* Start from zeros but for the settings, and end with simulation_free(). */
struct simulation {
    const char *removed_sync; /* A kind that is to do nothing: see recorder.h. */
    /* To save time: how many of each to leave out, on average, for every one that is done. */
    uint64_t crashes_skipped;
    uint64_t resumptions_skipped;
    bool never_resumes;

    struct number_set images; /* All that were checked. */
    uint64_t crashes_again;   /* How many of them came from a second crash. */
    uint64_t torn;            /* How many from CRASH_BYTES. */
    uint64_t failed_syncs;
    char failure[2000];
};

/* False, with `failure`, at the first image that does not pass. */
bool simulate(struct simulation *simulation, const struct workload *workload, uint64_t seed);
void simulation_free(struct simulation *simulation);

/* A new empty folder that the recorder can follow. */
struct location simulation_folder(void);
/* A copy that lasts until simulate() returns, for promises to point at. */
const void *simulation_keep(const void *data, size_t size);
sill_bytes simulation_keep_file(const char *path);

/* Says why an image does not pass. Returns false. */
__attribute__((format(printf, 1, 2))) bool complain(const char *format, ...);
const char *last_complaint(void);

#define DEMAND(condition, ...)            \
    do {                                  \
        if (!(condition)) {               \
            return complain(__VA_ARGS__); \
        }                                 \
    } while (0)
#define DEMAND_OK(call) DEMAND((call) == SILL_OK, "%s: %s", #call, test_error.message)

#endif
