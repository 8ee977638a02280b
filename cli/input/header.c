#include "header.h"

#include <inttypes.h>
#include <stdlib.h>

#include "common/escape.h"
#include "common/suggest.h"
#include "names.h"

enum {
    LISTING_SIZE_MAX = 200
};

static void want(struct header *header, struct slice name, const char *option)
{
    const size_t index = header->wanted_count++;
    header->wanted[index] = name;
    header->options[index] = option;
    header->fields[index] = (uint32_t)index;
}

void header_init(struct header *header, const struct query *query)
{
    const size_t count_max = 1 + query->key_count + query->value_count;
    *header = (struct header){
        .wanted = allocate(count_max, sizeof *header->wanted),
        .options = allocate(count_max, sizeof *header->options),
        .fields = allocate(count_max, sizeof *header->fields),
    };
    if (query_has_time(query)) {
        want(header, query->time_column, "--time");
    }
    header->key_fields = header->fields + header->wanted_count;
    for (size_t i = 0; i < query->key_count; i++) {
        want(header, query->key_columns[i], "--key");
    }
    header->value_fields = header->fields + header->wanted_count;
    for (size_t i = 0; i < query->value_count; i++) {
        want(header, query->value_columns[i].name, "--agg");
    }
}

void header_free(struct header *header)
{
    free(header->wanted);
    free(header->options);
    free(header->fields);
    free(header->names);
    text_free(&header->name_bytes);
    text_free(&header->line);
}

struct likeness header_likeness(const struct header *header, struct record *record)
{
    struct likeness likeness = {0};
    bool *is_found = allocate(header->wanted_count, sizeof *is_found);
    for (size_t field = 0; field < record->field_count; field++) {
        const struct slice name = record_text(record, &record->fields[field]);
        bool is_named = false;
        for (size_t i = 0; i < header->wanted_count; i++) {
            if (names_match(name, header->wanted[i])) {
                likeness.found += !is_found[i];
                is_found[i] = true;
                is_named = true;
            }
        }
        likeness.named += is_named;
        likeness.filled += slice_trim(name).size > 0;
    }
    free(is_found);
    return likeness;
}

/* The names' sizes are set, and their bytes stand one after another, `gap` apart. */
static void point_to_names(struct header *header, size_t count, size_t gap)
{
    const char *at = text_slice(&header->name_bytes).data;
    for (size_t i = 0; i < count; i++) {
        header->names[i].data = at;
        at += header->names[i].size + gap;
    }
    header->column_count = count;
}

static void copy_names(struct header *header, struct record *record)
{
    header->names = allocate(record->field_count, sizeof *header->names);
    for (size_t i = 0; i < record->field_count; i++) {
        const struct slice name = record_text(record, &record->fields[i]);
        text_add(&header->name_bytes, name);
        header->names[i].size = name.size;
        header->shapes |= name.size > 0 ? name_shape(name) : 0;
    }
    point_to_names(header, record->field_count, 0);
}

void header_list_names(struct header *header, struct slice listing)
{
    text_add(&header->name_bytes, listing);
    size_t count = 0;
    for (; listing.size > 0; count++) {
        header->names = reallocate(header->names, count + 1, sizeof *header->names);
        header->names[count] = slice_split(&listing, '\n');
    }
    point_to_names(header, count, 1);
}

void header_report_missing(const struct header *header, size_t wanted, const char *subject,
                           const char *noun, const char *origin)
{
    struct suggestion suggestion = {.typed = header->wanted[wanted]};
    struct text listing = {0};
    text_printf(&listing, "%s names%s", origin, header->column_count == 0 ? " none" : "");
    size_t listed = 0;
    for (size_t i = 0; i < header->column_count; i++) {
        suggestion_offer(&suggestion, header->names[i]);
        if (listing.size < LISTING_SIZE_MAX) {
            text_printf(&listing, "%s %s", i > 0 ? "," : "", excerpt_of(header->names[i]).string);
            listed++;
        }
    }
    if (listed < header->column_count) {
        text_printf(&listing, " and %zu more", header->column_count - listed);
    }
    report("%s has no %s %s for %s%s", subject, noun, excerpt_of(suggestion.typed).string,
           header->options[wanted], suggestion_hint(&suggestion, "", text_string(&listing)).string);
    text_free(&listing);
}

static size_t count_columns(struct header *header, size_t wanted,
                            bool (*is_same)(struct slice, struct slice))
{
    size_t count = 0;
    for (size_t i = 0; i < header->column_count; i++) {
        if (is_same(header->names[i], header->wanted[wanted])) {
            header->fields[wanted] = (uint32_t)i;
            count++;
        }
    }
    return count;
}

static void report_missing_column(const struct header *header, size_t wanted, const char *label,
                                  uint64_t line)
{
    struct text origin = {0};
    text_printf(&origin, line == 1 ? "its first line" : "its line %" PRIu64, line);
    header_report_missing(header, wanted, label, "column", text_string(&origin));
    text_free(&origin);
    if (header->column_count == 1) {
        report("if that is several columns, give their separator with --separator");
    }
}

enum outcome header_bind(struct header *header, struct record *record, const char *label)
{
    copy_names(header, record);
    text_add(&header->line, record->bytes);
    for (size_t i = 0; i < header->wanted_count; i++) {
        size_t count = count_columns(header, i, slice_equal);
        count = count > 0 ? count : count_columns(header, i, names_match);
        if (count == 0) {
            report_missing_column(header, i, label, record->start.line);
            return WRONG_USAGE;
        }
        if (count > 1) {
            return FAIL(FAILURE, "%s has %zu columns called %s, so %s could mean either", label,
                        count, excerpt_of(header->wanted[i]).string, header->options[i]);
        }
    }
    return SUCCESS;
}

bool header_is_repeated_by(const struct header *header, struct record *record)
{
    if (record->field_count != header->column_count) {
        return false;
    }
    for (size_t i = 0; i < header->column_count; i++) {
        if (!names_match(record_text(record, &record->fields[i]), header->names[i])) {
            return false;
        }
    }
    return true;
}
