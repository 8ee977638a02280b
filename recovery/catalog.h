/* The catalog: the one file whose replacement changes what a store is. In an envelope marked
 * "SILL-CAT":
 *
 *   u32  number of groups, u32 the first that it owns, u32 one past the last
 *   u32  1 if it is unfinished: it still waits for a checkpoint from elsewhere
 *   u32  number of kept checkpoints
 *   u64  token of the current one, or 0
 *   ...  for each, by sequence: i64 id, u64 token, u64 sequence, u64 its manifest's checksum */
#ifndef RECOVERY_CATALOG_H
#define RECOVERY_CATALOG_H

#include "base/groups.h"
#include "recovery/file_list.h"

#define CATALOG_NAME "CATALOG"
#define CATALOG_DRAFT_NAME "CATALOG.new"

struct kept {
    int64_t id;
    uint64_t token;
    uint64_t sequence; /* The order in which checkpoints began, across restores too. */
    uint64_t manifest_checksum;
    uint64_t manifest_size; /* Not stored, like the files: read from the manifest. */
    struct file_list files;
    bool unread;  /* Not stored: its manifest was damaged, so `files` is not all. */
    bool leaving; /* Not stored: a write of the catalog leaves it out. */
};

struct catalog {
    struct heap *heap;
    struct group_space groups;
    bool unfinished;
    uint64_t current_token;
    struct kept *kept;
    size_t count;
    size_t capacity;
    size_t reserve_size; /* Not stored: how long recovery/reserve.h's file is known to be. */
};

/* Fills an empty catalog. Gives SILL_NOT_FOUND, without a message, if there is no file. */
sill_status catalog_read(struct catalog *catalog, const char *directory, sill_error *error);

/* Replaces the file atomically and durably. After a failure the old one stands, unless `in_doubt`
 * is set: then a crash may leave either. If `must_fit`, a full disk is met from the reserve. */
sill_status catalog_write(struct catalog *catalog, const char *directory, bool must_fit,
                          bool *in_doubt, sill_error *error);
/* Sets aside the room to write it, and a manifest, once more, if the disk has that. */
void catalog_fill_reserve(struct catalog *catalog, const char *directory);

/* The newest with that id, or with SILL_CHECKPOINT_CURRENT the current one. A `token` other than 0
 * must match too. NULL if there is none. */
struct kept *catalog_find(const struct catalog *catalog, int64_t id, uint64_t token);
/* The same, but it fails with SILL_MISSING. */
sill_status catalog_choose(const struct catalog *catalog, const char *directory, int64_t id,
                           uint64_t token, const struct kept **kept, sill_error *error);

static inline uint64_t catalog_last_sequence(const struct catalog *catalog)
{
    return catalog->count > 0 ? catalog->kept[catalog->count - 1].sequence : 0;
}

void catalog_free(struct catalog *catalog);

#endif
