/* Reading a block that holds a huge value, in memory that does not depend on its size.
 *
 * A value that overfills a block is the last thing in it. So it is enough to decode the block's
 * start, and to make its last record say that the value ends there. */
#ifndef SPILL_GLIMPSE_H
#define SPILL_GLIMPSE_H

#include "spill/run_file.h"

/* Of its records. A block that is no larger is read as usual. */
#define GLIMPSE_ABOVE_BYTES (256 * KIB)

struct glimpse {
    struct run_file *file;
    uint64_t offset;
    size_t size; /* Of the block, with its header. */
    uint64_t stamp;
    uint32_t cut_bytes; /* Out: what the last value has lost. It keeps SILL_PEEK_SIZE_MAX. */
};

/* Checks all of the block, and replaces `records`. */
sill_status glimpse_read(struct glimpse *glimpse, struct buffer *records, sill_error *error);

#endif
