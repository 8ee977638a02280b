/* Runs a workload again and again, with a fault at its first call, at its second, and so on. */
#ifndef TESTS_FAULTS_SWEEP_H
#define TESTS_FAULTS_SWEEP_H

#include "faults/libc/fault.h"
#include "store/system.h"

enum trouble {
    NO_MEMORY,
    IO_ERROR,
    READ_ERROR,
    NO_SPACE,
    NO_DESCRIPTORS,
    INTERRUPTION,
    SHORT_TRANSFER,
    FAILED_SYNC,
    TROUBLES
};

struct sweep {
    const char *name;
    enum trouble trouble;
    bool for_good;   /* Later calls fail too, until the workload lifts the fault. */
    bool has_worker; /* The number of calls then varies, so the last few may not be reached. */
    bool is_slow;    /* It gets a sample of a fixed size, times SILL_ROUNDS. */
    /* It starts from an empty directory, and must free all that it takes. */
    void (*workload)(const struct sweep *sweep, const char *directory);
    const void *argument;
};

/* It tries a seeded sample of the calls, which SILL_ROUNDS multiplies: 100 takes them all.
 * SILL_SEED chooses one call, and SILL_COUNTS prints how many were tried. */
void sweep_run(const struct sweep *sweep);
/* A workload's call has failed: the status and the message must tell of the sweep's trouble. */
void sweep_expect_failure(const struct sweep *sweep, sill_status status);

/* Makes a call into Sill that a fault may hit. A failure must fill `test_error`. */
#define EXPOSED(call) (exposed_begin(), exposed_end((call), #call))
void exposed_begin(void);
sill_status exposed_end(sill_status status, const char *call);
/* Between these, which nest, no fault hits this thread: for a look at what a failure has left. */
void shelter_enter(void);
void shelter_leave(void);

/* Makes an exposed call and returns its failure. */
#define ATTEMPT(call) PASS_ON(EXPOSED(call))
#define PASS_ON(call)                      \
    do {                                   \
        const sill_status passed = (call); \
        if (passed < 0) {                  \
            return passed;                 \
        }                                  \
    } while (0)

/* With the folders in it. */
void empty_directory(const char *directory);

#endif
