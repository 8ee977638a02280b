/* The input is a number. If it is read with no mark given, no mark may give it another value, and
 * the C library must agree on that value. */
#include <math.h>

#include "query/local_number.h"
#include "require.h"

static double as_double(sill_value value)
{
    if (value.type == SILL_VALUE_REAL) {
        return value.real;
    }
    return (double)value.integer / pow(10, value.type == SILL_VALUE_DECIMAL ? value.size : 0);
}

static double read_by_libc(struct slice text, char mark)
{
    struct text plain = {0};
    for (size_t i = 0; i < text.size; i++) {
        const char c = text.data[i];
        if (c == mark || c == '\x92') { /* The last byte of the typographic minus. */
            text_add_char(&plain, c == mark ? '.' : '-');
        } else if (is_digit(c) || strchr("+-eE", c) != NULL) {
            text_add_char(&plain, c);
        }
    }
    const double value = strtod(text_string(&plain), NULL);
    text_free(&plain);
    return value;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct slice text = {(const char *)data, size};
    char learned = MARK_UNKNOWN;
    sill_value value;
    if (local_number_read(text, &learned, &value) != NULL || value.type == SILL_VALUE_MISSING) {
        return 0;
    }
    const double expected = read_by_libc(text, learned == MARK_COMMA ? ',' : '.');
    REQUIRE(fabs(as_double(value) - expected) <= 1e-14 * fabs(expected));
    for (const char *marks = ".,!"; *marks != '\0'; marks++) {
        char mark = *marks;
        sill_value other;
        REQUIRE(local_number_read(text, &mark, &other) != NULL ||
                as_double(other) == as_double(value));
    }
    return 0;
}
