#include "recovery/frames.h"

#include <errno.h>
#include <inttypes.h>

#include "base/hash.h"

#define MAGIC "SILL-DMP"
enum {
    MAGIC_SIZE = 8,
    HEADER_SIZE = 12,
    VERSION = 1,
    SIZE_SIZE = 4,
    CHECKSUM_SIZE = 8,
    PAYLOAD_SIZE_MAX = 64 * 1024,
    FULL_SIZE = SIZE_SIZE + PAYLOAD_SIZE_MAX,
};

/* Seals the first `size` bytes of the frame with their checksum, and writes them. */
static void send_frame(struct frames *frames, size_t size)
{
    uint8_t *data = frames->frame.data;
    frames->frame.size = SIZE_SIZE;
    if (frames->status != SILL_OK) {
        return;
    }
    frames->checksum = hash_bytes((sill_bytes){data, size}, frames->checksum);
    store_le64(data + size, frames->checksum);
    frames->stream_bytes += size + CHECKSUM_SIZE;
    const int failure = frames->writer(frames->context, (sill_bytes){data, size + CHECKSUM_SIZE});
    if (failure != 0) {
        frames->status = error_system(frames->error, failure, "write", "the dump");
    }
}

static void flush(struct frames *frames)
{
    store_le32(frames->frame.data, (uint32_t)(frames->frame.size - SIZE_SIZE));
    send_frame(frames, frames->frame.size);
}

static void put(struct frames *frames, sill_bytes bytes)
{
    struct buffer *frame = &frames->frame;
    for (struct reader rest = reader_of(bytes); rest.left > 0;) {
        const sill_bytes piece = read_bytes(&rest, size_min(rest.left, FULL_SIZE - frame->size));
        bytes_copy(frame->data + frame->size, piece);
        frame->size += piece.size;
        if (frame->size == FULL_SIZE) {
            flush(frames);
        }
    }
}

void frames_put_varint(struct frames *frames, uint64_t value)
{
    uint8_t bytes[VARINT_SIZE_MAX];
    put(frames, (sill_bytes){bytes, (size_t)(varint_write(bytes, value) - bytes)});
}

void frames_put_sized(struct frames *frames, sill_bytes bytes)
{
    frames_put_varint(frames, bytes.size);
    put(frames, bytes);
}

/* Adds `size` bytes of the stream to the frame. Gives SILL_NOT_FOUND if it ends first. */
static sill_status try_receive(struct frames *frames, size_t size)
{
    struct buffer *frame = &frames->frame;
    for (size_t got = 0; size > 0; size -= got) {
        got = 0;
        const int failure = frames->reader(frames->context, frame->data + frame->size, size, &got);
        if (failure != 0 || got > size) {
            return error_system(frames->error, failure != 0 ? failure : EINVAL, "read", "the dump");
        }
        if (got == 0) {
            return SILL_NOT_FOUND;
        }
        frame->size += got;
        frames->stream_bytes += got;
    }
    return SILL_OK;
}

static sill_status receive(struct frames *frames, size_t size)
{
    const sill_status status = try_receive(frames, size);
    if (status == SILL_NOT_FOUND) {
        return error_set(frames->error, SILL_CORRUPT,
                         "the dump is cut short: it ends after %" PRIu64 " bytes",
                         frames->stream_bytes);
    }
    return status;
}

static sill_status damaged(const struct frames *frames)
{
    return error_set(frames->error, SILL_CORRUPT,
                     "the dump is damaged: the frame at byte %" PRIu64 " fails its check",
                     frames->stream_bytes - frames->frame.size);
}

/* Of all that the frame holds so far. */
static sill_status receive_checksum(struct frames *frames)
{
    const sill_bytes covered = buffer_bytes(&frames->frame);
    TRY(receive(frames, CHECKSUM_SIZE));
    frames->checksum = hash_bytes(covered, frames->checksum);
    return frames->checksum == load_le64(frames->frame.data + covered.size) ? SILL_OK
                                                                            : damaged(frames);
}

static sill_status receive_header(struct frames *frames)
{
    const uint8_t *data = frames->frame.data;
    TRY(try_receive(frames, MAGIC_SIZE));
    if (frames->frame.size == 0) {
        return error_set(frames->error, SILL_CORRUPT, "the dump is empty");
    }
    if (memcmp(data, MAGIC, frames->frame.size) != 0) {
        return error_set(frames->error, SILL_CORRUPT,
                         "this is not a dump: it does not start with " MAGIC);
    }
    TRY(receive(frames, HEADER_SIZE - frames->frame.size));
    TRY(receive_checksum(frames));
    if (load_le32(data + MAGIC_SIZE) != VERSION) {
        return error_set(frames->error, SILL_FOREIGN,
                         "the dump has format %u, but Sill %s reads format %d",
                         load_le32(data + MAGIC_SIZE), SILL_VERSION, VERSION);
    }
    return SILL_OK;
}

static sill_status receive_frame(struct frames *frames)
{
    frames->frame.size = 0;
    TRY(receive(frames, SIZE_SIZE));
    const size_t size = load_le32(frames->frame.data);
    TRY(size <= PAYLOAD_SIZE_MAX ? receive(frames, size) : damaged(frames));
    TRY(receive_checksum(frames));
    frames->unread = reader_of((sill_bytes){frames->frame.data + SIZE_SIZE, size});
    return SILL_OK;
}

void frames_require(struct frames *frames, bool holds, const char *what)
{
    if (!holds && frames->status == SILL_OK) {
        frames->status = error_set(frames->error, SILL_CORRUPT, "the dump is malformed: %s", what);
    }
}

/* Whether there is a byte to read. */
static bool fill(struct frames *frames)
{
    if (UNLIKELY(frames->unread.left == 0) && frames->status == SILL_OK) {
        frames->status = receive_frame(frames);
        frames_require(frames, frames->unread.left > 0, "its last frame comes too soon");
    }
    return frames->status == SILL_OK;
}

uint64_t frames_get_varint(struct frames *frames)
{
    uint64_t value = 0;
    for (unsigned shift = 0; fill(frames); shift += 7) {
        const uint64_t byte = read_fixed(&frames->unread, 1);
        if (shift == 63 && byte > 1) {
            frames_require(frames, false, "a number has more than 64 bits");
            break;
        }
        value |= (byte & 0x7F) << shift;
        if (byte < 0x80) {
            return value;
        }
    }
    return 0;
}

void frames_get_bytes(struct frames *frames, size_t size, struct buffer *to)
{
    if (size > to->capacity) {
        buffer_free(to); /* Rather than have the old contents copied. */
    }
    to->size = 0;
    if (frames->status == SILL_OK) {
        frames->status = buffer_reserve(to, size, frames->error);
    }
    while (to->size < size && fill(frames)) {
        buffer_put(to, read_bytes(&frames->unread, size_min(size - to->size, frames->unread.left)));
    }
}

sill_status frames_begin(struct frames *frames, struct heap *heap)
{
    frames->frame = buffer_on(heap);
    frames->status = buffer_reserve(&frames->frame, FULL_SIZE + CHECKSUM_SIZE, frames->error);
    TRY(frames->status);
    if (frames->reader != NULL) {
        frames->status = receive_header(frames);
    } else {
        store_le32(bytes_copy(frames->frame.data, (sill_bytes){MAGIC, MAGIC_SIZE}), VERSION);
        send_frame(frames, HEADER_SIZE);
    }
    return frames->status;
}

static sill_status receive_end(struct frames *frames)
{
    TRY(frames->unread.left == 0 ? receive_frame(frames) : SILL_OK);
    frames_require(frames, frames->unread.left == 0, "it goes on after its last table");
    TRY(frames->status);
    const sill_status status = try_receive(frames, 1);
    if (status == SILL_OK) {
        return error_set(frames->error, SILL_CORRUPT,
                         "the dump ends after %" PRIu64 " bytes, but more follow",
                         frames->stream_bytes - 1);
    }
    return status == SILL_NOT_FOUND ? SILL_OK : status;
}

sill_status frames_end(struct frames *frames)
{
    TRY(frames->status);
    if (frames->reader != NULL) {
        return receive_end(frames);
    }
    if (frames->frame.size > SIZE_SIZE) {
        flush(frames);
    }
    flush(frames);
    return frames->status;
}

void frames_free(struct frames *frames)
{
    buffer_free(&frames->frame);
}
