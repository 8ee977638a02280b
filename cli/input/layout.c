#include "layout.h"

#include <inttypes.h>

#include "common/escape.h"
#include "common/utf8.h"
#include "misreading.h"

enum {
    TITLES_MAX = 100,
    SEARCH_SIZE_MAX = 1024 * 1024
};

static const char usual_separators[] = ",;\t|";

static bool starts_with(struct slice text, const char *start)
{
    return slice_starts_with(text, slice_of(start));
}

static enum outcome refuse_foreign_format(const struct table *table)
{
    static const struct {
        const char *magic;
        const char *advice;
    } formats[] = {
        {"PK\x03\x04", "a workbook or a zip archive; save it as CSV, or unpack it"},
        {"\xD0\xCF\x11\xE0", "an old Excel workbook; save it as CSV"},
        {"PAR1\x15", "Parquet; convert it to CSV or JSON Lines"},
        {"\x28\xB5\x2F\xFD", "packed with zstd; pipe it through zstdcat"},
        {"\xFD\x37zXZ", "packed with xz; pipe it through xzcat"},
        {"BZh91AY", "packed with bzip2; pipe it through bzcat"},
        {"\x1F\x8B", "gzipped twice; pipe it through zcat"},
    };
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (starts_with(buffer_rest(&table->buffer), formats[i].magic)) {
            return FAIL(FAILURE, "%s is %s", table->label, formats[i].advice);
        }
    }
    return SUCCESS;
}

/* A later line counts too, so that a first record which lost its start is a bad row. */
static bool starts_json(struct slice rest, bool is_first)
{
    rest = slice_trim(rest);
    if (!is_first || rest.size == 0 || rest.data[0] != '[') {
        return starts_with(rest, is_first ? "{" : "{\"");
    }
    /* A header such as [time],[key] is not an array. */
    const struct slice inside = slice_trim((struct slice){rest.data + 1, rest.size - 1});
    return inside.size > 0 && inside.data[0] != '\0' && strchr("{[]\"\r\n", inside.data[0]) != NULL;
}

static enum outcome adopt_json(struct table *table, enum step *step)
{
    table->is_json = true;
    table->json.has_arrays = slice_trim(buffer_rest(&table->buffer)).data[0] == '[';
    *step = STEP_RECORD;
    return buffer_move_to(&table->buffer, PLACE_START);
}

static struct dialect padded_dialect(const struct table *table, char separator)
{
    return (struct dialect){separator, true, table->query->quotes != QUOTES_NONE};
}

static bool is_better(const struct candidate *one, const struct candidate *other)
{
    if (other->separator == 0 || one->likeness.found != other->likeness.found) {
        return other->separator == 0 || one->likeness.found > other->likeness.found;
    }
    return one->likeness.filled != other->likeness.filled
               ? one->likeness.filled > other->likeness.filled
               : one->place.offset == other->place.offset && one->field_count > other->field_count;
}

/* Reads the next line with each separator, and stays before it. */
static enum outcome try_separators(struct table *table, char given, struct candidate *best,
                                   bool *needs_bytes)
{
    const char only[] = {given, '\0'};
    const struct place place = table->buffer.place;
    for (const char *at = given != 0 ? only : usual_separators; *at != '\0'; at++) {
        const enum step step = csv_next(&table->buffer, padded_dialect(table, *at), &table->record);
        *needs_bytes |= step == STEP_NEEDS_BYTES;
        if (step == STEP_RECORD) {
            const struct candidate candidate = {place, *at,
                                                header_likeness(&table->header, &table->record),
                                                table->record.field_count};
            *best = is_better(&candidate, best) ? candidate : *best;
        }
        TRY(buffer_move_to(&table->buffer, place));
    }
    buffer_hold(&table->buffer, PLACE_START);
    return SUCCESS;
}

static bool is_header(const struct table *table, const struct layout_search *search,
                      const struct candidate *line)
{
    const struct likeness likeness = line->likeness;
    if (line->separator == 0 || likeness.found < table->header.wanted_count) {
        return false;
    }
    /* With no name to go by, only a line that is mostly empty is taken for a title. */
    if (table->header.wanted_count == 0) {
        return 2 * likeness.filled >= line->field_count;
    }
    /* One name may be a mistyped column that equals some row's value. */
    return query_has_time(table->query) || likeness.named > 1 || likeness.filled > search->widest;
}

/* Whether a space follows every separator of a header that was read as padded. */
static bool is_padded(const struct record *header)
{
    for (size_t i = 1; i < header->field_count; i++) {
        const char *before = header->fields[i].bytes.data - 1;
        if (*(before - (*before == '"')) != ' ' && header->fields[i].bytes.size > 0) {
            return false;
        }
    }
    return header->field_count > 1 && header->fields[1].bytes.size > 0;
}

static enum outcome adopt_header(struct table *table, struct candidate line, enum step *step)
{
    TRY(buffer_move_to(&table->buffer, line.place));
    table->dialect = padded_dialect(table, (char)(line.separator != 0 ? line.separator : ','));
    *step = csv_next(&table->buffer, table->dialect, &table->record);
    if (*step != STEP_RECORD) {
        return table_refuse(table, table_malformation(table), "");
    }
    const struct slice header = table->record.bytes;
    TRY(misreading_check_returns(table, header));
    table->record.has_crlf = slice_without_line_ending(header).size + 1 < header.size;
    table->dialect.is_padded = is_padded(&table->record);
    return header_bind(&table->header, &table->record, table->label);
}

/* No line has all the columns, so the one that comes closest gives the message. */
static enum outcome give_up(struct table *table, const struct layout_search *search,
                            enum step *step)
{
    if (search->best.separator == 0 && buffer_held_size(&table->buffer) > SEARCH_SIZE_MAX) {
        return FAIL(FAILURE,
                    "%s, line %" PRIu64 ": the header does not end within 1 MiB (and no record may "
                    "be over 16 MiB); is this CSV or JSON?",
                    table->label, table->buffer.place.line);
    }
    if (search->title_count > 0) {
        return adopt_header(table, search->best, step);
    }
    *step = STEP_END;
    return table->query->header_line == 0 || table->buffer.place.offset == 0
               ? SUCCESS
               : FAIL(FAILURE, "%s ends before the line that --header-line names", table->label);
}

static enum outcome wait_or_give_up(struct table *table, const struct layout_search *search,
                                    enum step *step)
{
    if (table->buffer.has_ended || buffer_held_size(&table->buffer) > SEARCH_SIZE_MAX ||
        (search->has_waited && search->widest > 1)) {
        return give_up(table, search, step);
    }
    return SUCCESS;
}

static void note_title(struct layout_search *search, const struct candidate *line)
{
    /* One that equals a value is no help in saying which column is missing. */
    const bool is_a_row = line->likeness.named == 1 && line->likeness.filled <= search->widest;
    if (search->title_count++ == 0 ||
        (line->separator != 0 && !is_a_row && is_better(line, &search->best))) {
        search->best = *line;
    }
    search->widest =
        line->likeness.filled > search->widest ? line->likeness.filled : search->widest;
}

/* Whether a line says nothing of the columns. It may name the separator, as Excel allows. */
static bool is_preamble(const struct table *table, struct layout_search *search, struct slice line)
{
    line = slice_without_line_ending(line);
    if (starts_with(line, "sep=") && line.size == strlen("sep=") + 1 &&
        separator_is_allowed(line.data[line.size - 1])) {
        search->separator = line.data[line.size - 1];
        return true;
    }
    return slice_trim(line).size == 0 || table->buffer.place.line < table->query->header_line;
}

static void announce_header(const struct table *table, const struct layout_search *search)
{
    if (table->header.wanted_count == 0 && table->query->header_line == 0) {
        report("%s: the query names no column, so line %" PRIu64
               ", which starts with %s, is taken for the header; --header-line names another",
               table->label, table->record.start.line, excerpt_of(table->header.names[0]).string);
    } else if (search->title_count > 0) {
        report("%s: the header is on line %" PRIu64 ", and what stands above it is not read",
               table->label, table->record.start.line);
    }
}

enum outcome layout_find(struct table *table, struct layout_search *search, enum step *step)
{
    const struct query *query = table->query;
    struct buffer *buffer = &table->buffer;
    *step = STEP_NEEDS_BYTES;
    buffer_hold(buffer, PLACE_START);
    TRY(buffer->place.offset == 0 ? refuse_foreign_format(table) : SUCCESS);
    while (search->title_count < TITLES_MAX) {
        while (starts_with(buffer_rest(buffer), BYTE_ORDER_MARK)) {
            buffer_pass(buffer, strlen(BYTE_ORDER_MARK), 0);
        }
        if (query->separator == 0 && query->header_line == 0 &&
            starts_json(buffer_rest(buffer), search->title_count == 0)) {
            return adopt_json(table, step);
        }
        const struct slice line = buffer_next_line(buffer);
        if (line.size == 0) {
            return wait_or_give_up(table, search, step);
        }
        if (!is_preamble(table, search, line)) {
            struct candidate candidate = {.place = buffer->place};
            bool needs_bytes = false;
            TRY(try_separators(table,
                               (char)(query->separator != 0 ? query->separator : search->separator),
                               &candidate, &needs_bytes));
            if (is_header(table, search, &candidate) || (query->header_line > 0 && !needs_bytes)) {
                if (search->separator != 0) {
                    /* So that copied rows can be read again. */
                    text_printf(&table->header.line, "sep=%c\n", search->separator);
                }
                TRY(adopt_header(table, candidate, step));
                announce_header(table, search);
                return SUCCESS;
            }
            if (needs_bytes) {
                return wait_or_give_up(table, search, step);
            }
            note_title(search, &candidate);
        }
        buffer_pass(buffer, line.size, 1);
    }
    return give_up(table, search, step);
}
