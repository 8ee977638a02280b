/* A manifest: all that one checkpoint is, in an envelope marked "SILL-MAN". No other is needed to
 * restore it. Numbers are varints, zigzag where signed, unless a width is given.
 *
 *   sized  the host's metadata
 *   count  files:    u64 origin, number, size, u64 hash; sorted by name
 *   count  tables, sorted by name:
 *       sized name, sized combiner name, sized metadata, flags, rule, bucket span
 *       count  horizons:  first group, last group, horizon
 *       count  buckets, by time:  number (floor(time / span)), count of entries if counted
 *           count  runs, oldest first:  entries, deletes, bytes, first time less the base time,
 *                  last time less the first, first group, last group
 *               count  parts:  index of the file, index in its directory, sized fence
 *
 * A run that a file holds and no manifest lists is dead. Horizons and runs carry ranges of groups
 * so that a store can be made of parts of others; a store of one origin has one horizon a table. */
#ifndef RECOVERY_MANIFEST_H
#define RECOVERY_MANIFEST_H

#include "recovery/file_list.h"

struct manifest_table {
    sill_bytes name;
    sill_bytes combiner_name;
    sill_bytes metadata;
    uint32_t flags;
    uint32_t rule;
    int64_t bucket_span;
    int64_t horizon;
    size_t bucket_count;
};

struct manifest_bucket {
    int64_t number;
    uint64_t entry_count;
    size_t run_count;
};

/* Written and read in the order above, each count followed by that many calls. */
struct manifest {
    struct buffer bytes;
    struct file_list files;
    uint32_t group_count;

    /* When reading. What it gives borrows from `bytes`. */
    struct path path;
    struct reader reader;
    sill_bytes metadata;
    size_t table_count;
};

void manifest_init(struct manifest *manifest, const struct file_set *files, uint32_t group_count);
void manifest_free(struct manifest *manifest);

const char *manifest_path(const char *directory, uint64_t token, struct path *path);
/* False unless `name` is a manifest's. */
bool manifest_token_of(const char *name, uint64_t *token);

/* `files` must hold the file of every run by now. */
void manifest_put_header(struct manifest *manifest, sill_bytes metadata, size_t table_count);
void manifest_put_table(struct manifest *manifest, const struct manifest_table *table);
void manifest_put_bucket(struct manifest *manifest, const struct manifest_bucket *bucket);
void manifest_put_run(struct manifest *manifest, const struct run *run);
/* Writes and syncs the file, and gives the checksum by which the catalog knows it. */
sill_status manifest_write(struct manifest *manifest, const char *directory, uint64_t token,
                           uint64_t *sum, sill_error *error);

/* Reads up to the count of tables, and adopts the files into `files` without touching them. */
sill_status manifest_read(struct manifest *manifest, struct file_set *files, uint64_t token,
                          uint64_t sum, sill_error *error);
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
