/* The bytes of one run file: making, checking, reading and syncing them. Any thread may call these.
 *
 * Nothing parses a file before its length and its skeleton (spill/skeleton.h) have been found
 * right. */
#ifndef SPILL_RUN_FILE_H
#define SPILL_RUN_FILE_H

#include "spill/file_set.h"

/* Creates the file, empty, and keeps it open until it is sealed or abandoned. */
sill_status run_file_create(struct run_file *file, sill_error *error);
/* In a store that takes checkpoints, lets the disk work while the rest is being written. */
void run_file_start_writeback(struct run_file *file);
/* Ends a file whose `packs` the writer has filled, and takes its length and hash. */
sill_status run_file_seal(struct run_file *file, sill_error *error);
void run_file_end_writing(struct run_file *file);

sill_status run_file_check_size(const struct run_file *file, sill_error *error);
/* Reads the whole file. */
sill_status run_file_check_hash(struct run_file *file, sill_error *error);

/* What goes into the checksum of the block at `position`, so that none passes in another place or
 * another file. */
static inline uint64_t run_file_stamp(const struct run_file *file, uint64_t position)
{
    return file->identity.origin + (file->identity.number << 32) + position;
}

/* On the first use, opens the file and checks its skeleton. From then on it needs no name, as long
 * as it stays open. */
sill_status run_file_prepare(struct run_file *file, sill_error *error);
/* Finds bytes of the file's stream, and prepares the file. */
sill_status run_file_locate(struct run_file *file, uint64_t position, uint64_t size,
                            uint64_t *offset, sill_error *error);
sill_status run_file_read(struct run_file *file, uint64_t offset, size_t size, void *to,
                          sill_error *error);
/* The checksum() of those bytes, which it reads in pieces. */
sill_status run_file_hash(struct run_file *file, uint64_t offset, uint64_t size, uint64_t *hash,
                          sill_error *error);

static inline const uint8_t *run_file_mapping(struct run_file *file)
{
    return atomic_load_explicit(&file->cached.map, memory_order_acquire);
}
/* Maps a checked file that keeps getting point reads. While it gives NULL, they use pread. */
const uint8_t *run_file_map(struct run_file *file);

/* A file whose sync has failed sets `sync_failed`, and fails ever after: the kernel has marked its
 * pages clean, so a second try would prove nothing. */
sill_status run_file_sync(struct run_file *file, sill_error *error);

void run_file_report_damage(const struct run_file *file, const char *what, sill_error *error);
#define run_file_damaged(file, what, error) \
    (run_file_report_damage(file, what, error), SILL_CORRUPT)

#endif
