#include "suggest.h"

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <strings.h>

enum {
    WORD_SIZE_MAX = 64,
    PREFIX_SIZE_MIN = 3
};

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, replacements and swaps of neighbours, ignoring letter case. */
static size_t edit_distance(struct slice a, struct slice b)
{
    int edits[WORD_SIZE_MAX + 1][WORD_SIZE_MAX + 1] = {{0}};
    for (size_t i = 0; i <= a.size; i++) {
        for (size_t j = 0; j <= b.size; j++) {
            if (i == 0 || j == 0) {
                edits[i][j] = (int)(i + j);
                continue;
            }
            const int replaced = edits[i - 1][j - 1] + !same_letter(a.data[i - 1], b.data[j - 1]);
            edits[i][j] = smaller(replaced, smaller(edits[i - 1][j], edits[i][j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(a.data[i - 1], b.data[j - 2]) &&
                same_letter(a.data[i - 2], b.data[j - 1])) {
                edits[i][j] = smaller(edits[i][j], edits[i - 2][j - 2] + 1);
            }
        }
    }
    return (size_t)edits[a.size][b.size];
}

static bool one_starts_the_other(struct slice a, struct slice b)
{
    const size_t size = a.size < b.size ? a.size : b.size;
    return size >= PREFIX_SIZE_MIN && strncasecmp(a.data, b.data, size) == 0;
}

void suggestion_offer(struct suggestion *suggestion, struct slice candidate)
{
    const struct slice typed = suggestion->typed;
    if (typed.size > WORD_SIZE_MAX || candidate.size > WORD_SIZE_MAX) {
        return;
    }
    const size_t distance = edit_distance(slice_trim(typed), slice_trim(candidate));
    const bool close = distance <= (typed.size + 1) / 3 || one_starts_the_other(typed, candidate);
    if (close && (suggestion->best.data == NULL || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

struct hint suggestion_hint(const struct suggestion *suggestion, const char *prefix,
                            const char *otherwise)
{
    struct hint hint;
    if (suggestion->best.data == NULL) {
        (void)snprintf(hint.string, sizeof hint.string, "; %s", otherwise);
    } else {
        (void)snprintf(hint.string, sizeof hint.string, "; did you mean \"%s%.*s\"?", prefix,
                       (int)suggestion->best.size, suggestion->best.data);
    }
    return hint;
}
