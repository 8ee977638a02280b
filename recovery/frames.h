/* The outside of a dump, which lets a reader check bytes before it uses them without holding more
 * than a frame. The first 20 bytes stay the same in every version.
 *
 *    0  8 bytes  "SILL-DMP"
 *    8  u32      version
 *   12  u64      XXH3-64 of the above
 *   20  ...      frames:  u32 size, at most 65,536; that many bytes; u64 XXH3-64 of both, seeded
 *                with the checksum before it. An empty one is the last.
 *
 * The frames' bytes are one stream (recovery/dump_codec.h), cut anywhere.
 *
 * In both directions the first failure sticks in `status`, and later calls do nothing or give
 * zeros. So a codec checks once, before it acts on what it read. */
#ifndef RECOVERY_FRAMES_H
#define RECOVERY_FRAMES_H

#include "base/buffer.h"
#include "sill/dump.h"

struct frames {
    sill_dump_writer writer; /* The caller sets one of these two, `context` and `error`. */
    sill_dump_reader reader;
    void *context;
    sill_error *error;

    sill_status status;
    uint64_t stream_bytes;
    uint64_t checksum;
    struct buffer frame;
    struct reader unread; /* Of the frame. */
};

/* Writes or reads the first 20 bytes. frames_free() must follow even a failure. */
sill_status frames_begin(struct frames *frames, struct heap *heap);
/* Writes the last frames, or checks that only the empty one is left. */
sill_status frames_end(struct frames *frames);
void frames_free(struct frames *frames);

void frames_put_varint(struct frames *frames, uint64_t value);
void frames_put_sized(struct frames *frames, sill_bytes bytes);

uint64_t frames_get_varint(struct frames *frames);
/* Replaces the contents of `to`, which then has memory even if it is empty. */
void frames_get_bytes(struct frames *frames, size_t size, struct buffer *to);
/* Unless `holds`, fails with "the dump is malformed: `what`". */
void frames_require(struct frames *frames, bool holds, const char *what);

#endif
