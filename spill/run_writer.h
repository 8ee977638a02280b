/* Writes runs, one after another, into as few files as suits them.
 *
 * A file is cut near 32 MiB. Small runs share one, so that many buckets do not make many files, but
 * a large run keeps to itself, so that purging it frees its disk. Runs can be read only after
 * run_writer_finish(). After a failure the writer can only be freed. */
#ifndef SPILL_RUN_WRITER_H
#define SPILL_RUN_WRITER_H

#include "spill/run.h"

struct run_writer;

/* NULL if there is no memory. */
struct run_writer *run_writer_new(struct file_set *files);
/* NULL is allowed. */
void run_writer_free(struct run_writer *writer);

/* Has `guard` asked before each write, when the pool already counts it. A failure is the writer's.
 */
void run_writer_set_guard(struct run_writer *writer, sill_status (*guard)(void *, sill_error *),
                          void *context);

/* Starts to fill `run`, which is empty, and stays the caller's. */
sill_status run_writer_begin(struct run_writer *writer, struct run *run, size_t block_bytes,
                             uint64_t expected_bytes, sill_error *error);

/* Entries must come in order. This writes a whole one, with one item or, for NULL, with none. */
sill_status run_writer_put(struct run_writer *writer, const sill_address *address, bool resets,
                           const sill_bytes *value, sill_error *error);

/* Starts an entry whose items follow, at least one. */
void run_writer_start_items(struct run_writer *writer, bool resets);
/* Adds the items of a record that has the entry's address. */
sill_status run_writer_add_items(struct run_writer *writer, const struct record *record,
                                 sill_error *error);

sill_status run_writer_end(struct run_writer *writer, sill_error *error);

/* Seals the last file, without a sync, and gives the size of all the files. */
sill_status run_writer_finish(struct run_writer *writer, uint64_t *file_bytes, sill_error *error);

#endif
