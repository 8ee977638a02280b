/* Finds the bytes that give CSV its shape: separators, quotes and line feeds.
 *
 * A block of bytes is searched at once, since a branch for each would be mispredicted in every
 * field. */
#ifndef CLI_MARKS_H
#define CLI_MARKS_H

#include <stdint.h>
#include <string.h>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

enum {
    MARKS_BLOCK_SIZE = 32
};

#if defined(__SSE2__)

typedef __m128i marks_word;

static inline marks_word marks_word_of(char c)
{
    return _mm_set1_epi8(c);
}

static inline uint32_t marks_in_word(marks_word word, marks_word separator)
{
    const __m128i separators = _mm_cmpeq_epi8(word, separator);
    const __m128i quotes = _mm_cmpeq_epi8(word, _mm_set1_epi8('"'));
    const __m128i line_feeds = _mm_cmpeq_epi8(word, _mm_set1_epi8('\n'));
    return (uint32_t)_mm_movemask_epi8(_mm_or_si128(_mm_or_si128(separators, quotes), line_feeds));
}

#else

typedef uint64_t marks_word;

static inline marks_word marks_word_of(char c)
{
    return 0x0101010101010101U * (uint8_t)c;
}

/* The top bit of each byte in which two words agree. */
static inline uint64_t equal_bytes(marks_word a, marks_word b)
{
    const uint64_t low_bits = 0x7F7F7F7F7F7F7F7FU;
    const uint64_t differences = a ^ b;
    return ~(((differences & low_bits) + low_bits) | differences | low_bits);
}

static inline uint32_t marks_in_word(marks_word word, marks_word separator)
{
    const uint64_t tops = equal_bytes(word, separator) | equal_bytes(word, marks_word_of('"')) |
                          equal_bytes(word, marks_word_of('\n'));
    return (uint32_t)(tops * 0x0002040810204081U >> 56); /* Gathers them in the top byte. */
}

#endif

struct marks {
    marks_word separator; /* In every byte. */
    const char *block;
    uint32_t left; /* A bit for each mark in the block that has not been taken. */
};

static inline struct marks marks_from(const char *start, marks_word separator)
{
    struct marks marks = {separator, start, 0};
    for (size_t offset = 0; offset < MARKS_BLOCK_SIZE; offset += sizeof(marks_word)) {
        marks_word word;
        memcpy(&word, start + offset, sizeof word);
        marks.left |= marks_in_word(word, separator) << offset;
    }
    return marks;
}

/* There must be a next mark, and MARKS_BLOCK_SIZE bytes that can be read from there. */
static inline const char *marks_peek(struct marks *marks)
{
    while (marks->left == 0) {
        *marks = marks_from(marks->block + MARKS_BLOCK_SIZE, marks->separator);
    }
    return marks->block + (unsigned)__builtin_ctz(marks->left);
}

/* Passes the mark that has just been peeked at. */
static inline void marks_drop(struct marks *marks)
{
    marks->left &= marks->left - 1;
}

static inline const char *marks_take(struct marks *marks)
{
    const char *mark = marks_peek(marks);
    marks_drop(marks);
    return mark;
}

#endif
