#include "local_number.h"

enum {
    PLAIN_SIZE_MAX = 512
};

const char number_needs_mark[] = "could have a decimal mark or a thousands separator, and no row "
                                 "settles it; say which with --decimal point or comma";

const char number_denies_point[] =
    "has a decimal comma, but earlier rows such as 1.234 were taken to have a decimal point; say "
    "which with --decimal comma or point";

/* A number as number_parse() reads it. */
struct plain {
    char bytes[PLAIN_SIZE_MAX];
    size_t size;
};

static bool take_prefix(struct slice *text, const char *prefix)
{
    const size_t size = strlen(prefix);
    if (text->size < size || memcmp(text->data, prefix, size) != 0) {
        return false;
    }
    *text = (struct slice){text->data + size, text->size - size};
    return true;
}

static size_t copy_digits(struct slice *text, struct plain *plain)
{
    size_t count = 0;
    for (; count < text->size && is_digit(text->data[count]); count++) {
        plain->bytes[plain->size++] = text->data[count];
    }
    *text = (struct slice){text->data + count, text->size - count};
    return count;
}

/* Copies the digits before the decimal mark. If they are in groups, those must be thousands. */
static bool copy_whole_part(struct slice *text, char mark, struct plain *plain)
{
    /* The last three are no-break spaces: two in UTF-8, and one in Windows-1252. */
    const char *const separators[] = {
        mark == MARK_POINT ? "," : ".", " ", "'", "\xC2\xA0", "\xE2\x80\xAF", "\xA0"};
    const bool starts_with_zero = text->size > 0 && text->data[0] == '0';
    const size_t first_size = copy_digits(text, plain);
    const bool may_have_groups = first_size >= 1 && first_size <= 3 && !starts_with_zero;
    for (size_t i = 0; may_have_groups && i < COUNT_OF(separators); i++) {
        const size_t size_before = plain->size;
        while (take_prefix(text, separators[i])) {
            if (copy_digits(text, plain) != 3) {
                return false;
            }
        }
        if (plain->size > size_before) {
            return memchr(text->data, 'e', text->size) == NULL &&
                   memchr(text->data, 'E', text->size) == NULL;
        }
    }
    return true;
}

/* `text` fits in a struct plain. */
static const char *read_with_mark(struct slice text, char mark, sill_value *value)
{
    struct plain plain;
    plain.size = 0;
    if (take_prefix(&text, "-") || take_prefix(&text, "\xE2\x88\x92")) {
        plain.bytes[plain.size++] = '-';
    } else if (take_prefix(&text, "+")) {
        plain.bytes[plain.size++] = '+';
    }
    if (!copy_whole_part(&text, mark, &plain)) {
        return not_a_number;
    }
    if (take_prefix(&text, mark == MARK_POINT ? "." : ",")) {
        plain.bytes[plain.size++] = '.';
    } else if (memchr(text.data, '.', text.size) != NULL) {
        return not_a_number;
    }
    memcpy(plain.bytes + plain.size, text.data, text.size);
    return number_parse((struct slice){plain.bytes, plain.size + text.size}, value);
}

static const char *read_with_known_mark(struct slice text, char mark, sill_value *value)
{
    const char *problem = read_with_mark(text, mark, value);
    const char other = mark == MARK_POINT ? MARK_COMMA : MARK_POINT;
    if (problem != not_a_number || read_with_mark(text, other, value) != NULL) {
        return problem;
    }
    return mark == MARK_POINT
               ? "has a decimal comma, but other rows or --decimal gave the column a decimal point"
               : "has a decimal point, but other rows or --decimal gave the column a decimal comma";
}

const char *local_number_read(struct slice text, char *mark, sill_value *value)
{
    text = slice_trim(text);
    if (text.size >= PLAIN_SIZE_MAX) {
        const char *problem = number_parse(text, value);
        return problem != NULL ? problem : "has too many digits";
    }
    if (*mark == MARK_POINT || *mark == MARK_COMMA) {
        return read_with_known_mark(text, *mark, value);
    }
    const bool has_comma = memchr(text.data, ',', text.size) != NULL;
    if (!has_comma && memchr(text.data, '.', text.size) == NULL) {
        return read_with_mark(text, MARK_POINT, value);
    }
    sill_value with_comma;
    const char *const point_problem = read_with_mark(text, MARK_POINT, value);
    const char *const comma_problem = read_with_mark(text, MARK_COMMA, &with_comma);
    if (point_problem == NULL && comma_problem == NULL && (has_comma || *mark == MARK_UNKNOWN)) {
        return number_needs_mark;
    }
    if (point_problem == NULL) {
        *mark = comma_problem == NULL ? MARK_PRESUMED_POINT : MARK_POINT;
        return NULL;
    }
    if (comma_problem == NULL && *mark == MARK_PRESUMED_POINT) {
        return number_denies_point;
    }
    if (comma_problem == NULL) {
        *mark = MARK_COMMA;
        *value = with_comma;
    }
    return comma_problem == not_a_number ? point_problem : comma_problem;
}
