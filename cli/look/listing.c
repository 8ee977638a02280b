#include "listing.h"

#include <inttypes.h>

#include "common/escape.h"
#include "query/number.h"

void listing_learn_aggregates(struct listing *listing, struct slice metadata)
{
    const struct slice list = run_option(metadata, "--agg");
    struct query *query = &listing->query;
    struct text complaints = {0};
    report_hold(&complaints); /* What another version wrote is still shown, as bytes. */
    if (list.data != NULL && query_set_measures(query, list) == SUCCESS) {
        (void)sill_measures_open(query->measures, query->measure_count, &listing->aggregate, NULL);
    }
    report_hold(NULL);
    text_free(&complaints);
    listing->results = (struct results){.query = query};
}

void listing_free(struct listing *listing)
{
    results_free(&listing->results);
    sill_measures_close(listing->aggregate);
    query_free(&listing->query);
    text_free(&listing->result);
    text_free(&listing->out);
}

/* Leaves in `listing->result` what the accumulator would give, if the value is one. */
static bool extract_result(struct listing *listing, const sill_table_info *table, sill_bytes value,
                           uint64_t value_size)
{
    const sill_aggregate *aggregate = listing->aggregate;
    if (aggregate == NULL || value.size < value_size ||
        strcmp(table->combiner_name, aggregate->name) != 0) {
        return false;
    }
    struct text *result = &listing->result;
    for (size_t needed = 1;;) {
        result->size = 0;
        text_reserve(result, needed);
        needed = aggregate->extract(aggregate->context, value, result->data, result->capacity);
        if (needed <= result->capacity || needed == SILL_COMBINE_FAILED) {
            result->size = needed <= result->capacity ? needed : 0;
            return result->size > 0;
        }
    }
}

static void add_result(struct listing *listing)
{
    results_add_object(&listing->results, (sill_bytes){listing->result.data, listing->result.size},
                       &listing->out);
}

static struct slice slice_of_bytes(sill_bytes bytes)
{
    return (struct slice){bytes.data, bytes.size};
}

static struct slice shown_part(struct listing *listing, sill_bytes value, uint64_t value_size)
{
    const size_t size = value.size < listing->value_size_max ? value.size : listing->value_size_max;
    listing->cut_values += size < value_size;
    return (struct slice){value.data, size};
}

static void add_number(struct text *out, const char *before, uint64_t number)
{
    text_add(out, slice_of(before));
    number_add_padded(out, number, 1);
}

static void add_member(struct text *out, const char *name, struct slice bytes)
{
    text_printf(out, ", \"%s\": ", name);
    escape_for_json(out, bytes);
    if (!is_utf8(bytes)) {
        text_printf(out, ", \"%s_hex\": ", name);
        escape_as_hex_string(out, bytes);
    }
}

static void add_object(struct listing *listing, const sill_table_info *table,
                       const struct lens *lens, const sill_row *row, uint64_t value_size)
{
    struct text *out = &listing->out;
    const struct sight sight = lens_apply(lens, &row->address);
    text_add(out, slice_of("{\"table\": "));
    escape_for_json(out, slice_of(table->name));
    add_number(out, ", \"group\": ", row->address.group);
    text_add(out, slice_of(", "));
    lens_add_key_members(lens, sight.key, slice_of_bytes(row->address.key), out);
    text_printf(out, ", \"time\": %" PRId64, sight.time);
    add_member(out, "field", slice_of_bytes(row->address.field));
    add_number(out, ", \"item\": ", row->item);
    add_number(out, ", \"value_bytes\": ", value_size);
    const struct slice shown = shown_part(listing, row->value, value_size);
    add_member(out, "value", shown);
    text_add(out, slice_of(shown.size < value_size ? ", \"cut\": true" : ""));
    if (extract_result(listing, table, row->value, value_size)) {
        text_add(out, slice_of(", \"result\": "));
        add_result(listing);
    }
    text_add(out, slice_of("}\n"));
}

static void add_line(struct listing *listing, const sill_table_info *table, const struct lens *lens,
                     const sill_row *row, uint64_t value_size)
{
    struct text *out = &listing->out;
    const struct sight sight = lens_apply(lens, &row->address);
    if (listing->rows == 0) {
        text_add(out, slice_of("table\tgroup\tkey\ttime\tfield\titem\tvalue_bytes\tvalue\n"));
    }
    escape_reversibly(out, slice_of(table->name), '\0');
    add_number(out, "\t", row->address.group);
    text_add_char(out, '\t');
    lens_add_key(lens, sight.key, out);
    text_add_char(out, '\t');
    text_add(out, slice_of(lens_time_label(lens, sight.time).string));
    text_add_char(out, '\t');
    escape_reversibly(out, slice_of_bytes(row->address.field), '\0');
    add_number(out, "\t", row->item);
    add_number(out, "\t", value_size);
    text_add_char(out, '\t');
    if (extract_result(listing, table, row->value, value_size)) {
        add_result(listing);
    } else {
        const struct slice shown = shown_part(listing, row->value, value_size);
        escape_reversibly(out, shown, '\0');
        text_add(out, slice_of(shown.size < value_size ? "..." : ""));
    }
    text_add_char(out, '\n');
}

void listing_add(struct listing *listing, const sill_table_info *table, const struct lens *lens,
                 const sill_row *row, uint64_t value_size)
{
    (listing->is_json ? add_object : add_line)(listing, table, lens, row, value_size);
    listing->rows++;
}
