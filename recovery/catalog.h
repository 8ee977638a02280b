/* The catalog: the one file whose replacement changes what a store is. In an envelope marked
 * "SILL-CAT":
 *
 *   u32  number of groups
 *   u32  number of kept checkpoints
 *   u64  token of the current one, or 0
 *   ...  for each, by sequence: i64 id, u64 token, u64 sequence, u64 its manifest's checksum */
#ifndef RECOVERY_CATALOG_H
#define RECOVERY_CATALOG_H

#include "recovery/file_list.h"

#define CATALOG_NAME "CATALOG"
#define CATALOG_DRAFT_NAME "CATALOG.new"

struct kept {
    int64_t id;
    uint64_t token;
    uint64_t sequence; /* The order in which checkpoints began, across restores too. */
    uint64_t manifest_checksum;
    struct file_list files; /* Not stored: read from the manifest. */
    bool unread;            /* Not stored: its manifest was damaged, so `files` is not all. */
    bool leaving;           /* Not stored: a write of the catalog leaves it out. */
};

struct catalog {
    struct heap *heap;
    uint32_t group_count;
    uint64_t current_token;
    struct kept *kept;
    size_t count;
    size_t capacity;
};

/* Fills an empty catalog. Gives SILL_NOT_FOUND, without a message, if there is no file. */
sill_status catalog_read(struct catalog *catalog, const char *directory, sill_error *error);

/* Replaces the file atomically and durably. After a failure the old one stands, unless `in_doubt`
 * is set: then a crash may leave either. */
sill_status catalog_write(const struct catalog *catalog, const char *directory, bool *in_doubt,
                          sill_error *error);

/* The newest with that id, or with SILL_CHECKPOINT_CURRENT the current one. A `token` other than 0
 * must match too. NULL if there is none. */
struct kept *catalog_find(const struct catalog *catalog, int64_t id, uint64_t token);

void catalog_free(struct catalog *catalog);

#endif
