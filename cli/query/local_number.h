/* Numbers as people write them: with a decimal point or comma, and their thousands set apart. */
#ifndef CLI_LOCAL_NUMBER_H
#define CLI_LOCAL_NUMBER_H

#include "number.h"

/* What is known of a column's decimal mark. The values are stored in checkpoints. */
enum {
    MARK_POINT = '.',
    MARK_COMMA = ',',
    MARK_UNKNOWN = '?',
    MARK_LIKELY_POINT = '!',   /* Unknown too, but 1.234 will be taken to have a decimal point. */
    MARK_PRESUMED_POINT = '~', /* One has been. */
};

/* The problem of a number that only the mark can settle. Compare it by address. */
extern const char number_needs_mark[];
/* Likewise, of one that shows MARK_PRESUMED_POINT to have been wrong. */
extern const char number_denies_point[];

/* As number_parse(). A number that can be read with only one mark sets `mark`, if that is unknown.
 */
const char *local_number_read(struct slice text, char *mark, sill_value *value);

/* A short cut: whether a value that number_parse() gave stands as it is. */
static inline bool local_number_is_plain(struct slice text, const sill_value *value, char mark)
{
    if (mark == MARK_POINT || value->type == SILL_VALUE_INTEGER ||
        value->type == SILL_VALUE_MISSING) {
        return true;
    }
    /* One more like 12.345 has nothing to teach. */
    if (mark != MARK_PRESUMED_POINT || text.size < strlen("1.234")) {
        return false;
    }
    const char *const first = text.data + (text.data[0] == '-');
    const char *const point = text.data + text.size - strlen(".234");
    return *first >= '1' && *first <= '9' && point - first <= 3 && *point == '.' &&
           is_digit(point[2]);
}

#endif
