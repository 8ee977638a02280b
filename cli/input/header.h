/* The columns that a query wants, and where they stand among an input's fields.
 *
 * A name is found in any letter case and with stray spaces, unless a column has it exactly. */
#ifndef CLI_HEADER_H
#define CLI_HEADER_H

#include "query/query.h"
#include "record.h"

/* Ends with header_free(). */
struct header {
    /* The time if there is one, then the keys, then the values, in the query's order. */
    size_t wanted_count;
    struct slice *wanted;
    const char **options; /* Which option asks for each. */
    uint32_t *fields;     /* Until a header is bound, each one's own index. */
    const uint32_t *key_fields;
    const uint32_t *value_fields;

    /* Of the fields of a row. */
    size_t column_count;
    struct slice *names;
    uint64_t shapes; /* The name_shape() of each. */
    struct text name_bytes;
    struct text line; /* As it was read. JSON has none. */
};

/* Whether it starts and ends with an ASCII character that is not a space. */
static inline bool is_tidy(struct slice text)
{
    return text.size > 0 && text.data[0] > ' ' && text.data[0] < 0x7F &&
           text.data[text.size - 1] > ' ' && text.data[text.size - 1] < 0x7F;
}

/* Two names that match have a bit in common. */
static inline uint64_t name_shape(struct slice name)
{
    return is_tidy(name)
               ? (uint64_t)1 << ((name.data[0] | 0x20) + 7 * (name.data[name.size - 1] | 0x20)) % 64
               : UINT64_MAX;
}

void header_init(struct header *header, const struct query *query);
void header_free(struct header *header);

/* How well a record would do as the header. */
struct likeness {
    size_t found;  /* Of the wanted names. */
    size_t named;  /* Fields that have one of them. */
    size_t filled; /* Fields that are not blank. */
};
struct likeness header_likeness(const struct header *header, struct record *record);

/* Takes a record as the header. A column that it lacks gives WRONG_USAGE. */
enum outcome header_bind(struct header *header, struct record *record, const char *label);

/* Whether a record has the names of the bound header, in the same order. */
bool header_is_repeated_by(const struct header *header, struct record *record);

/* Sets the names to the lines of `listing`, for the message below. */
void header_list_names(struct header *header, struct slice listing);
/* Reports "`subject` has no `noun` NAME", and what `origin` names instead. */
void header_report_missing(const struct header *header, size_t wanted, const char *subject,
                           const char *noun, const char *origin);

#endif
