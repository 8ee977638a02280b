/* Finds the bytes that give CSV its shape: commas, quotes and line feeds.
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

struct marks {
    const char *block;
    uint32_t left; /* A bit for each mark in the block that has not been taken. */
};

#if defined(__SSE2__)

typedef __m128i marks_word;

static inline uint32_t marks_in_word(marks_word word)
{
    const __m128i commas = _mm_cmpeq_epi8(word, _mm_set1_epi8(','));
    const __m128i quotes = _mm_cmpeq_epi8(word, _mm_set1_epi8('"'));
    const __m128i line_feeds = _mm_cmpeq_epi8(word, _mm_set1_epi8('\n'));
    return (uint32_t)_mm_movemask_epi8(_mm_or_si128(_mm_or_si128(commas, quotes), line_feeds));
}

#else

typedef uint64_t marks_word;

/* The top bit of each byte that equals `c`. */
static inline uint64_t bytes_equal_to(marks_word word, char c)
{
    const uint64_t low_bits = 0x7F7F7F7F7F7F7F7FU;
    const uint64_t differences = word ^ (0x0101010101010101U * (uint8_t)c);
    return ~(((differences & low_bits) + low_bits) | differences | low_bits);
}

static inline uint32_t marks_in_word(marks_word word)
{
    const uint64_t tops =
        bytes_equal_to(word, ',') | bytes_equal_to(word, '"') | bytes_equal_to(word, '\n');
    return (uint32_t)(tops * 0x0002040810204081U >> 56); /* Gathers them in the top byte. */
}

#endif

static inline struct marks marks_from(const char *start)
{
    struct marks marks = {start, 0};
    for (size_t offset = 0; offset < MARKS_BLOCK_SIZE; offset += sizeof(marks_word)) {
        marks_word word;
        memcpy(&word, start + offset, sizeof word);
        marks.left |= marks_in_word(word) << offset;
    }
    return marks;
}

/* There must be a next mark, and MARKS_BLOCK_SIZE bytes that can be read from there. */
static inline const char *marks_take(struct marks *marks)
{
    while (marks->left == 0) {
        *marks = marks_from(marks->block + MARKS_BLOCK_SIZE);
    }
    const char *mark = marks->block + __builtin_ctz(marks->left);
    marks->left &= marks->left - 1;
    return mark;
}

#endif
