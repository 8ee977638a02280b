/* A manifest: all that one checkpoint is, in an envelope marked "SILL-MAN". No other is needed to
 * restore it. Numbers are varints, zigzag where signed, unless a width is given.
 *
 *   id, number of groups, the first that the store owns, one past the last
 *   sized  the host's metadata, as shares (recovery/shares.h)
 *   count  files:    u64 origin, number, size, u64 hash; sorted by name
 *   count  tables, sorted by name:
 *       sized name, sized combiner name, sized shares of metadata, flags, rule, bucket span,
 *       the horizon of all groups, sized shares of higher horizons
 *       count  buckets, by time:  number (floor(time / span)), its entries plus 1, or 0 if unknown
 *           count  runs, oldest first:  entries, deletes, bytes, first time less the base time,
 *                  last time less the first, first group, last group
 *               count  parts:  index of the file, index in its directory, sized fence
 *
 * A run that a file holds and no manifest lists is dead, and so are its records outside the groups
 * given here. */
#ifndef RECOVERY_MANIFEST_H
#define RECOVERY_MANIFEST_H

#include "recovery/catalog.h"
#include "recovery/shares.h"

enum {
    SCHEMA_FLAGS = SILL_TABLE_TIME_MAJOR | SILL_TABLE_COUNTED | SILL_TABLE_TIMED_BY_CHECKPOINT
};

struct manifest_table {
    sill_bytes name;
    sill_bytes combiner_name;
    sill_bytes metadata; /* Shares. */
    uint32_t flags;
    uint32_t rule;
    int64_t bucket_span;
    int64_t horizon;
    sill_bytes horizons; /* Shares, for groups whose horizon is higher. Mostly empty. */
    size_t bucket_count;
};

struct manifest_bucket {
    int64_t number;
    uint64_t entry_count; /* In a counted table. */
    bool uncounted;       /* It was clipped, so the count is not known. */
    size_t run_count;
};

/* Written and read in the order above, each count followed by that many calls. */
struct manifest {
    struct buffer bytes;
    struct file_list files;
    int64_t id; /* A writer sets these two before the header. */
    struct group_space groups;

    /* When reading. What it gives borrows from `bytes`. */
    struct path path;
    struct reader reader;
    sill_bytes metadata; /* Shares. */
    size_t table_count;
    sill_bytes last_table_name;
    int128 next_bucket_min; /* The numbers that the table's next bucket may have. */
    int64_t bucket_max;
};

void manifest_init(struct manifest *manifest, const struct file_set *files);
void manifest_free(struct manifest *manifest);

const char *manifest_path(const char *directory, uint64_t token, struct path *path);
/* False unless `name` is a manifest's. */
bool manifest_token_of(const char *name, uint64_t *token);

/* `files` must hold the file of every run by now. `metadata` is shares. */
void manifest_put_header(struct manifest *manifest, sill_bytes metadata, size_t table_count);
void manifest_put_table(struct manifest *manifest, const struct manifest_table *table);
void manifest_put_bucket(struct manifest *manifest, const struct manifest_bucket *bucket);
void manifest_put_run(struct manifest *manifest, const struct run *run);
sill_status manifest_finish(struct manifest *manifest, sill_error *error);

/* Both for one that is finished, or was read. The catalog knows it by its checksum. */
uint64_t manifest_checksum(const struct manifest *manifest);
sill_status manifest_write(struct manifest *manifest, const char *directory, uint64_t token,
                           sill_error *error);

/* Both read up to the count of tables, and adopt the files into `files` without touching them: from
 * a kept checkpoint's file in `directory`, or from a copy of one that a host has given for it. */
sill_status manifest_read(struct manifest *manifest, struct file_set *files, const char *directory,
                          const struct catalog *catalog, const struct kept *kept,
                          sill_error *error);
sill_status manifest_adopt(struct manifest *manifest, struct file_set *files, const char *directory,
                           sill_bytes bytes, sill_error *error);
sill_status manifest_get_table(struct manifest *manifest, struct manifest_table *table,
                               sill_error *error);
sill_status manifest_get_bucket(struct manifest *manifest, struct manifest_bucket *bucket,
                                sill_error *error);
/* Fills an empty run. */
sill_status manifest_get_run(struct manifest *manifest, struct run *run, sill_error *error);

static inline sill_status manifest_malformed(const struct manifest *manifest, sill_error *error)
{
    return error_damaged(error, manifest->path.text, "the manifest is malformed");
}

#endif
