/* A run file's directory, which says what parts of runs it holds. It is the file's last pack:
 *
 *    0  8 bytes  "SILL-RUN"
 *    8  u32      format version
 *   12  u32      number of parts
 *   16  ...      40 bytes for each part:
 *
 *    0  u64  XXH3-64 of its table's name
 *    8  i64  its base time: the first of its bucket, or 0 in an untimed table
 *   16  u64  position of its segment table
 *   24  u32  size of that table
 *   28  u32  number of segments
 *   32  u64  XXH3-64 of that table */
#ifndef SPILL_DIRECTORY_H
#define SPILL_DIRECTORY_H

#include "spill/run_file.h"

struct directory_entry {
    uint64_t table_hash;
    int64_t time_base;
    uint64_t position;
    uint32_t size;
    uint32_t segment_count;
    uint64_t checksum;
};

/* Adds to the directory in `directory`, which starts empty, and gives the part's index. */
sill_status directory_add(struct buffer *directory, const struct directory_entry *entry,
                          uint32_t *index, sill_error *error);

sill_status directory_read(struct run_file *file, uint32_t index, struct directory_entry *entry,
                           sill_error *error);

#endif
