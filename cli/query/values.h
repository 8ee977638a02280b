/* The fields of a row that aggregates read, as the library's values. */
#ifndef CLI_VALUES_H
#define CLI_VALUES_H

#include <stdint.h>

#include "common/text.h"
#include "sill/aggregate.h"

enum value_form {
    FORM_NUMBER,
    FORM_TEXT,
    /* Text behind its row's number. The library orders values of one time by their bytes, which
     * this turns into the order of the input. */
    FORM_NUMBERED_TEXT,
};

/* A column in one form. A query reads each of these once, however many aggregates share it. */
struct value_column {
    struct slice name;
    enum value_form form;
    bool holds_numbers; /* Some aggregate reads it as numbers, so NA and its kin mean no value. */
};

/* Sets only the value's size, and adds its bytes to `bytes`. Returns NULL, or what is wrong with
 * `field` as the end of a sentence that starts with it. */
const char *value_read_text(const struct value_column *column, struct slice field, uint64_t row,
                            struct text *bytes, sill_value *value);

/* The field that such a value was read from. */
struct slice value_text(const struct value_column *column, struct slice bytes);

#endif
