/* Sits between the C library and everything else in the program, liblmdb.so included, and keeps a
 * journal of the calls that change files. No sync ever reaches the real disk, and getrandom() is
 * seeded, so that a seed gives the same file names again.
 *
 * A sync's kind stands in for its place in the source. It is the name of what is synced, with * for
 * its numbers. A store's folder is synced for several reasons, so its kinds, like those after a
 * link, also name the step before: "store* after rename CATALOG". */
#ifndef TESTS_POWER_RECORDER_H
#define TESTS_POWER_RECORDER_H

#include "power/journal.h"

/* Records what happens under `root`, a path without links. Syncs of the kind `removed_sync`, which
 * may be NULL, succeed and do nothing. */
void recorder_start(struct journal *journal, const char *root, const char *removed_sync,
                    uint64_t seed);
void recorder_stop(void);

/* From here on, a crash must leave what `promise` describes. */
void recorder_promise(const void *promise, size_t size);
/* Puts `prefix` before the kinds of the syncs that follow. */
void recorder_set_activity(const char *prefix);
/* As if the machine had been idle for a while: all that was written is on the disk. */
void recorder_settle(void);

enum fault {
    FAULT_SYNC,  /* EIO. */
    FAULT_WRITE, /* ENOSPC. */
    FAULT_SHORT_WRITE,
    FAULT_OPEN, /* EMFILE. */
    FAULT_KINDS
};

/* Lets `spared` calls of that kind pass, and fails the next. */
void recorder_plan_fault(enum fault fault, uint64_t spared);
/* Fails the next sync whose kind holds the first of these, and so on until NULL. */
void recorder_plan_sync_failures(const char *const *kinds);
/* Those of recorder_plan_fault() that have not happened. */
void recorder_cancel_faults(void);
/* How many calls have been failed since the start. */
unsigned recorder_fault_count(void);

/* For interposer.c. Between the first two, no other thread's call gets in. */
void recorder_enter(void);
long recorder_leave(long result);
/* NULL for a path that is not being recorded. */
const char *recorder_relative(const char *path);
bool recorder_follows(int descriptor);
bool recorder_fault_is_due(enum fault fault);
void recorder_note(struct operation operation);
void recorder_note_close(int descriptor);
/* False if it is to fail. */
bool recorder_sync(int descriptor);
uint64_t recorder_random(void);

#endif
