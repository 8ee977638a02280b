/* Borrowed strings and growing buffers of bytes, neither of which needs a terminator.
 *
 * The command has nothing useful to do without memory, so an allocation that fails ends it. */
#ifndef CLI_TEXT_H
#define CLI_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))

struct slice {
    const char *data;
    size_t size;
};

/* Starts from all zeros and ends with text_free(). */
struct text {
    char *data;
    size_t size;
    size_t capacity;
};

/* Returns `memory`, unless that is NULL. */
void *require_memory(void *memory);

/* A zeroed array, and one that keeps its contents. Both end with free(). */
void *allocate(size_t count, size_t item_size);
void *reallocate(void *items, size_t count, size_t item_size);

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline struct slice slice_of(const char *string)
{
    return (struct slice){string, strlen(string)};
}

static inline bool slice_equal(struct slice a, struct slice b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool slice_is(struct slice slice, const char *string)
{
    return slice_equal(slice, slice_of(string));
}

static inline bool slice_starts_with(struct slice slice, struct slice start)
{
    return slice.size >= start.size && slice_equal((struct slice){slice.data, start.size}, start);
}

/* Without the spaces and tabs at either end. */
static inline struct slice slice_trim(struct slice slice)
{
    while (slice.size > 0 && (slice.data[0] == ' ' || slice.data[0] == '\t')) {
        slice.data++;
        slice.size--;
    }
    while (slice.size > 0 &&
           (slice.data[slice.size - 1] == ' ' || slice.data[slice.size - 1] == '\t')) {
        slice.size--;
    }
    return slice;
}

/* Without the line feed at its end, and the carriage returns before that. */
static inline struct slice slice_without_line_ending(struct slice line)
{
    line.size -= line.size > 0 && line.data[line.size - 1] == '\n';
    while (line.size > 0 && line.data[line.size - 1] == '\r') {
        line.size--;
    }
    return line;
}

/* Returns what precedes the first `separator` and leaves what follows it in `rest`. If there is no
 * separator it returns everything, and `rest->data` becomes NULL. */
struct slice slice_split(struct slice *rest, char separator);

void text_grow(struct text *text, size_t extra);
void text_free(struct text *text);

/* Makes room for `extra` bytes and returns where they go. The caller then adds to `size`. */
static inline char *text_reserve(struct text *text, size_t extra)
{
    if (text->capacity - text->size <= extra) {
        text_grow(text, extra);
    }
    return text->data + text->size;
}

/* Most fields are so short that a call to memcpy would cost more than moving them. */
static inline void slice_copy(char *to, struct slice from)
{
    if (from.size > 16) {
        memcpy(to, from.data, from.size);
    } else if (from.size >= 8) {
        memcpy(to, from.data, 8);
        memcpy(to + from.size - 8, from.data + from.size - 8, 8);
    } else if (from.size >= 4) {
        memcpy(to, from.data, 4);
        memcpy(to + from.size - 4, from.data + from.size - 4, 4);
    } else if (from.size > 0) {
        to[0] = from.data[0];
        to[from.size / 2] = from.data[from.size / 2];
        to[from.size - 1] = from.data[from.size - 1];
    }
}

static inline void text_add(struct text *text, struct slice slice)
{
    if (slice.size > 0) {
        slice_copy(text_reserve(text, slice.size), slice);
        text->size += slice.size;
    }
}

static inline void text_add_char(struct text *text, char c)
{
    *text_reserve(text, 1) = c;
    text->size++;
}

static inline struct slice text_slice(const struct text *text)
{
    return (struct slice){text->data != NULL ? text->data : "", text->size};
}

void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2);
void text_vprintf(struct text *text, const char *format, va_list arguments);
/* The contents as a C string, valid until the next change. */
const char *text_string(struct text *text);

#endif
