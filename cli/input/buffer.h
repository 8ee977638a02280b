/* The part of an input's text that is in memory, where the parsers work on it in place.
 *
 * Parsers never read, and buffer_fill() never parses. So the caller knows when reading might wait,
 * and can first hand on what it has. The last line of the text always ends in a line feed. */
#ifndef CLI_BUFFER_H
#define CLI_BUFFER_H

#include "decoder.h"

enum {
    RECORD_SIZE_MAX = 16 * 1024 * 1024,
    HELD_SIZE_MAX = 8 * 1024 * 1024,
    /* This many line feeds follow the buffer's bytes, so that scans need not look for its end. */
    GUARD_SIZE = 32,
};

/* Between two records. Offsets count bytes of the text: unpacked, and in UTF-8. */
struct place {
    uint64_t offset;
    uint64_t line;        /* Of what follows, from 1. */
    uint64_t line_offset; /* Where that line starts. Only JSON keeps it. */
};
#define PLACE_START ((struct place){0, 1, 0})

enum line_ending {
    ENDING_UNKNOWN,
    ENDING_PENDING,   /* The text so far ends in its first carriage returns. */
    ENDING_LINE_FEED, /* After any number of those: text mode on Windows makes CR CR LF of CRLF. */
    ENDING_RETURN,    /* As on old Macs. Each becomes a line feed. */
};

struct buffer {
    struct decoder *decoder;
    char *data; /* Room for the longest record, which takes memory only as far as it is used. */
    size_t size;
    size_t used_size;
    size_t parsed;
    struct place place; /* Of data[parsed]. */
    bool has_ended;     /* Nothing follows its bytes. */
    enum line_ending line_ending;

    bool is_holding;
    uint64_t held_offset;
};

/* Takes the arguments of decoder_new(). */
void buffer_open(struct buffer *buffer, struct source *source, const char *label,
                 const char *encoding);
void buffer_close(struct buffer *buffer);

/* What has not been parsed. */
static inline struct slice buffer_rest(const struct buffer *buffer)
{
    return (struct slice){buffer->data + buffer->parsed, buffer->size - buffer->parsed};
}

static inline void buffer_pass(struct buffer *buffer, size_t size, uint64_t lines)
{
    buffer->parsed += size;
    buffer->place.offset += size;
    buffer->place.line += lines;
}

/* The next line with its line feed, or nothing if that has not come. */
struct slice buffer_next_line(const struct buffer *buffer);

/* Drops what was parsed, and reads on. The rest must not be over RECORD_SIZE_MAX. `grew` is false
 * if the source had nothing for now. */
enum outcome buffer_fill(struct buffer *buffer, bool *grew);

/* Keeps the text from a place that is still in memory, until the next move or until a fill finds
 * that buffer_held_size() has reached HELD_SIZE_MAX. */
void buffer_hold(struct buffer *buffer, struct place place);
uint64_t buffer_held_size(const struct buffer *buffer);

/* Goes to a place that a reading of the same text has reached. A pipe can go only to one that is
 * in memory. Any other move replaces the bytes. */
enum outcome buffer_move_to(struct buffer *buffer, struct place place);

#endif
