/* An export, an import or a load as data, so that it can be repeated after a crash. */
#ifndef TESTS_POWER_TRANSFER_H
#define TESTS_POWER_TRANSFER_H

#include "power/shelf.h"

enum {
    STORES = 4,
    SOURCES_MAX = 2
};

enum transfer_kind {
    TRANSFER_NONE,
    TRANSFER_EXPORT,
    TRANSFER_IMPORT_LINKS,
    TRANSFER_IMPORT_COPIES,
    /* The host copies the first source's files, does not sync them, and imports its copies. */
    TRANSFER_DOWNLOAD,
    TRANSFER_LOAD, /* Of a dump of the first source. */
};

struct origin {
    size_t store;
    int64_t id;
    uint64_t token;
};

struct transfer {
    enum transfer_kind kind;
    uint32_t origin_count;
    struct origin origins[SOURCES_MAX];
    size_t target;
    struct shelf result;
};

struct location store_location(const char *root, size_t store);

/* `source` is the first origin's store. The host's own part comes first, and again after a crash
 * or a failure. */
void transfer_prepare(const struct transfer *transfer, const char *root, sill_store *source);
sill_status transfer_run(const struct transfer *transfer, const char *root, sill_pool *pool,
                         sill_store *source);

#endif
