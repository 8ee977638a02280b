#include "buffer.h"

#include <malloc.h>
#include <sys/mman.h>

#include "common/signals.h"

enum {
    READ_SIZE = 256 * 1024,
    CAPACITY = RECORD_SIZE_MAX + 2 * READ_SIZE,
    SPARE_SIZE = 4 * READ_SIZE
};

static void place_guard(struct buffer *buffer)
{
    memset(buffer->data + buffer->size, '\n', GUARD_SIZE);
}

/* A block from malloc that grew would be copied, and for a moment take its memory twice. */
void buffer_open(struct buffer *buffer, struct source *source, const char *label,
                 const char *encoding)
{
    void *room = mmap(NULL, CAPACITY, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *buffer = (struct buffer){
        .decoder = decoder_new(source, label, encoding),
        .data = require_memory(room != MAP_FAILED ? room : NULL),
        .place = PLACE_START,
    };
    (void)madvise(room, CAPACITY, MADV_NOHUGEPAGE);
    place_guard(buffer);
}

void buffer_close(struct buffer *buffer)
{
    decoder_free(buffer->decoder);
    munmap(buffer->data, CAPACITY);
}

struct slice buffer_next_line(const struct buffer *buffer)
{
    const struct slice rest = buffer_rest(buffer);
    const char *feed = memchr(rest.data, '\n', rest.size);
    return (struct slice){rest.data, feed != NULL ? (size_t)(feed + 1 - rest.data) : 0};
}

void buffer_hold(struct buffer *buffer, struct place place)
{
    buffer->is_holding = true;
    buffer->held_offset = place.offset;
}

static uint64_t start_offset(const struct buffer *buffer)
{
    return buffer->place.offset - buffer->parsed;
}

uint64_t buffer_held_size(const struct buffer *buffer)
{
    return start_offset(buffer) + buffer->size - buffer->held_offset;
}

static void drop_parsed(struct buffer *buffer)
{
    buffer->is_holding = buffer->is_holding && buffer_held_size(buffer) < HELD_SIZE_MAX;
    const size_t dropped =
        buffer->is_holding ? buffer->held_offset - start_offset(buffer) : buffer->parsed;
    if (dropped == 0) {
        return;
    }
    buffer->size -= dropped;
    buffer->parsed -= dropped;
    memmove(buffer->data, buffer->data + dropped, buffer->size);
    /* What a huge record took goes back, to leave room under the memory limit. */
    const size_t kept = (buffer->size / READ_SIZE) * READ_SIZE + SPARE_SIZE;
    if (buffer->used_size > kept) {
        (void)madvise(buffer->data + kept, CAPACITY - kept, MADV_DONTNEED);
        buffer->used_size = kept;
    }
}

/* The first line ending decides for all. `start` is where the new bytes begin. */
static void mend_line_endings(struct buffer *buffer, size_t start)
{
    char *const end = buffer->data + buffer->size;
    char *at = buffer->data + start;
    if (buffer->line_ending == ENDING_UNKNOWN) {
        char *feed = memchr(at, '\n', (size_t)(end - at));
        feed = feed != NULL ? feed : end;
        char *const first_return = memchr(at, '\r', (size_t)(feed - at));
        at = first_return != NULL ? first_return : feed;
        if (at < end) {
            buffer->line_ending = *at++ == '\r' ? ENDING_PENDING : ENDING_LINE_FEED;
        }
    }
    while (buffer->line_ending == ENDING_PENDING && at < end && *at == '\r') {
        at++;
    }
    if (buffer->line_ending == ENDING_PENDING && at < end) {
        buffer->line_ending = *at == '\n' ? ENDING_LINE_FEED : ENDING_RETURN;
        while (at > buffer->data && at[-1] == '\r') {
            at--;
        }
    }
    for (; buffer->line_ending == ENDING_RETURN && at < end; at++) {
        *at = (char)(*at == '\r' ? '\n' : *at);
    }
}

enum outcome buffer_fill(struct buffer *buffer, bool *grew)
{
    drop_parsed(buffer);
    /* An unfinished record is scanned again from its start. Letting a long one grow by half before
     * each new try keeps the total linear. */
    const size_t size_before = buffer->size;
    const size_t rest_size = buffer_rest(buffer).size;
    const size_t size_wanted = rest_size < READ_SIZE ? 0 : size_before + rest_size / 2;
    if (size_wanted > HELD_SIZE_MAX) {
        (void)malloc_trim(0); /* A huge record needs the room that others have freed. */
    }
    size_t size = 0;
    do {
        TRY(decoder_read(buffer->decoder, buffer->data + buffer->size, READ_SIZE, &size));
        buffer->size += size;
    } while (size > 0 && buffer->size < size_wanted && buffer->size <= RECORD_SIZE_MAX);

    mend_line_endings(buffer, size_before);
    buffer->has_ended = decoder_has_ended(buffer->decoder);
    if (buffer->has_ended && buffer->size > 0 && buffer->data[buffer->size - 1] != '\n') {
        buffer->data[buffer->size++] = '\n';
    }
    place_guard(buffer);
    buffer->used_size = buffer->size > buffer->used_size ? buffer->size : buffer->used_size;
    *grew = buffer->size > size_before;
    return SUCCESS;
}

/* Starts from an empty buffer, and leaves in it whatever it has read too far. */
static enum outcome skip(struct buffer *buffer, uint64_t distance, uint64_t offset)
{
    /* A leap could miss the first line ending. */
    if (buffer->line_ending == ENDING_LINE_FEED || buffer->line_ending == ENDING_RETURN) {
        TRY(decoder_leap(buffer->decoder, &distance));
    }
    while (distance > 0 && !buffer->has_ended) {
        if (signals_stop_requested()) {
            return FAIL(FAILURE, "stopped while finding the place in the input");
        }
        bool grew = false;
        buffer->place.offset = offset - distance;
        TRY(buffer_fill(buffer, &grew));
        buffer->parsed = distance < buffer->size ? distance : buffer->size;
        distance -= buffer->parsed;
    }
    return SUCCESS;
}

enum outcome buffer_move_to(struct buffer *buffer, struct place place)
{
    const uint64_t start = start_offset(buffer);
    const uint64_t end = start + buffer->size;
    buffer->is_holding = false;
    if (place.offset >= start && place.offset <= end) {
        buffer->parsed = place.offset - start;
    } else {
        const bool goes_back = place.offset < start;
        if (goes_back && buffer->line_ending == ENDING_PENDING) {
            buffer->line_ending = ENDING_UNKNOWN;
        }
        buffer->size = 0;
        buffer->parsed = 0;
        buffer->has_ended = false;
        place_guard(buffer);
        TRY(goes_back ? decoder_rewind(buffer->decoder) : SUCCESS);
        TRY(skip(buffer, goes_back ? place.offset : place.offset - end, place.offset));
    }
    buffer->place = place;
    return SUCCESS;
}
