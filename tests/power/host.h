/* A program that uses stores. It keeps the model beside each, and tells the recorder what a crash
 * may leave before and after each call. */
#ifndef TESTS_POWER_HOST_H
#define TESTS_POWER_HOST_H

#include "power/oracle.h"

enum {
    BEGUN_MAX = 3
};

struct begun {
    sill_checkpoint *handle;
    struct saved saved;
};

struct tenant {
    struct host *host;
    size_t index;
    sill_store *store; /* NULL while it is closed. */
    struct shelf shelf;
    struct contents live;
    struct begun begun[BEGUN_MAX];
    size_t begun_count;
    int64_t last_id;
    uint64_t last_sequence;
    unsigned faults_mended;
};

enum {
    HOST_FAULTS = 0x1, /* Now and then, one of a step's file calls fails. */
    HOST_WORKER = 0x2,
    HOST_KEEPS_FORKS = 0x4,
    HOST_FEW_DESCRIPTORS = 0x8,
};

struct host {
    const char *root;
    unsigned flags;
    uint64_t random;
    sill_pool *pool;
    struct promise promise;
    struct tenant tenants[STORES];
};

/* `promise` is what the last process left, or NULL. */
struct host *host_start(const char *root, const struct promise *promise, unsigned flags,
                        uint64_t seed);
void host_end(struct host *host);

/* Makes the store, with all groups, if there is none. */
struct tenant *host_open(struct host *host, size_t index);
void tenant_close(struct tenant *tenant);

/* Before a call: a crash may now leave this as well. */
void tenant_allow(struct tenant *tenant, struct shelf shelf);
/* After it: a crash must leave this. */
void tenant_acknowledge(struct tenant *tenant, struct shelf shelf);
/* The same after an opening or a restore, which set the live state too. */
void tenant_start_from(struct tenant *tenant, struct shelf shelf);

/* These two go around a call. The second fails the test unless a fault explains a failure. */
void host_risk_fault(struct host *host);
bool tenant_call_worked(const struct tenant *tenant, sill_status status);

/* Of its kept checkpoint of that index. */
uint64_t tenant_token(const struct tenant *tenant, size_t which);

#endif
