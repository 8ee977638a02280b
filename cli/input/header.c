#include "header.h"

#include <inttypes.h>
#include <stdlib.h>

#include "common/escape.h"
#include "common/suggest.h"

enum {
    LISTING_SIZE_MAX = 200
};

static void copy_names(struct header *header, struct csv *csv)
{
    header->column_count = csv->field_count;
    header->names = allocate(csv->field_count, sizeof *header->names);
    for (size_t i = 0; i < csv->field_count; i++) {
        const struct slice name = csv_text(csv, i);
        text_add(&header->name_bytes, name);
        header->names[i].size = name.size;
    }
    const char *at = text_slice(&header->name_bytes).data;
    for (size_t i = 0; i < csv->field_count; i++) {
        header->names[i].data = at;
        at += header->names[i].size;
    }
}

static void report_missing_column(const struct header *header, const char *label,
                                  const char *option, struct slice name)
{
    struct suggestion suggestion = {.typed = name};
    struct text listing = {0};
    text_add(&listing, slice_of("its first line names"));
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
    report("%s has no column %s for %s%s", label, excerpt_of(name).string, option,
           suggestion_hint(&suggestion, "", text_string(&listing)).string);
    text_free(&listing);
}

static enum outcome find_column(const struct header *header, const char *label, const char *option,
                                struct slice name, size_t *field)
{
    size_t matches = 0;
    for (size_t i = 0; i < header->column_count; i++) {
        if (slice_equal(header->names[i], name)) {
            *field = i;
            matches++;
        }
    }
    if (matches == 0) {
        report_missing_column(header, label, option, name);
        return WRONG_USAGE;
    }
    if (matches > 1) {
        return FAIL(FAILURE, "%s has %zu columns called %s, so %s could mean either", label,
                    matches, excerpt_of(name).string, option);
    }
    return SUCCESS;
}

enum outcome header_bind(struct header *header, struct csv *csv, const struct query *query)
{
    copy_names(header, csv);
    header->key_fields = allocate(query->key_count, sizeof *header->key_fields);
    header->value_fields = allocate(query->value_count, sizeof *header->value_fields);
    if (query->time_column.data != NULL) {
        TRY(find_column(header, csv->label, "--time", query->time_column, &header->time_field));
    }
    for (size_t i = 0; i < query->key_count; i++) {
        TRY(find_column(header, csv->label, "--key", query->key_columns[i],
                        &header->key_fields[i]));
    }
    for (size_t i = 0; i < query->value_count; i++) {
        TRY(find_column(header, csv->label, "--agg", query->value_columns[i].name,
                        &header->value_fields[i]));
    }
    return SUCCESS;
}

void header_free(struct header *header)
{
    free(header->names);
    free(header->key_fields);
    free(header->value_fields);
    text_free(&header->name_bytes);
}

void header_report_field(const struct header *header, const struct csv *csv, size_t field,
                         const char *format, ...)
{
    struct text message = {0};
    text_printf(&message, "%s, line %" PRIu64 ", column %zu", csv->label, csv->record_line,
                field + 1);
    if (field < header->column_count) {
        text_printf(&message, " (%s)", excerpt_of(header->names[field]).string);
    }
    text_add(&message, slice_of(": "));
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    report("%s", text_string(&message));
    text_free(&message);
}
