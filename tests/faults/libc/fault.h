/* Makes the C library's calls fail on demand, for Sill and for LMDB alike. The files in this folder
 * define those calls in the test program itself, so the product needs no hook. */
#ifndef TESTS_FAULTS_FAULT_H
#define TESTS_FAULTS_FAULT_H

#include <stdbool.h>
#include <stdint.h>

enum call_kind {
    CALL_MEMORY = 1 << 0, /* malloc and its kin, mmap, pthread_create. */
    CALL_OPEN = 1 << 1,   /* Takes a descriptor. */
    CALL_NAME = 1 << 2,   /* Adds a name to a directory. */
    CALL_READ = 1 << 3,
    CALL_WRITE = 1 << 4,
    CALL_SYNC = 1 << 5,
    CALL_OTHER = 1 << 6, /* stat, unlink, flock, close and so on. */
    CALL_ANY_FILE = CALL_OPEN | CALL_NAME | CALL_READ | CALL_WRITE | CALL_SYNC | CALL_OTHER,
};

struct fault {
    unsigned calls;   /* The kinds of call that it counts and hits. */
    int system_errno; /* 0 lets a read or a write move only half of its bytes. */
    uint64_t first;   /* The first call that it hits, from 1. */
    uint64_t period;  /* From there on it hits one call in this many; with 0, no more. */
};

/* From now on the fault hits the threads that Sill starts, and this one while it is exposed. */
void fault_arm(struct fault fault);
void fault_lift(void);
void fault_expose(bool exposed);
/* Since it was armed. */
uint64_t fault_calls_counted(void);
uint64_t fault_calls_hit(void);

/* Syncs never reach the disk here: tests/power is about what they do. These tell of the path whose
 * sync failed first, or "", and whether that file was synced again without being written anew. */
const char *fault_failed_sync(void);
bool fault_sync_was_retried(void);

/* What the process holds. */
int64_t live_allocations(void);
int64_t live_mapped_pages(void);

/* For the definitions in this folder: counts a call, and if it is hit, sets errno. */
bool fault_hits(unsigned kinds);
void fault_note_sync(int descriptor, bool failed);
void fault_note_new_file(const char *path);

/* The definition that ours hides: a sanitizer's, or else the C library's. */
#define NEXT(function) (__extension__(__typeof__(&(function))) next_definition(#function))
void *next_definition(const char *name);

#endif
