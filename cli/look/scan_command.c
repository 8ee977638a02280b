/* `sill scan`: the entries of a checkpoint, table by table. */
#include <inttypes.h>
#include <unistd.h>

#include "common/escape.h"
#include "common/suggest.h"
#include "filter.h"
#include "folder.h"
#include "listing.h"
#include "visit.h"

enum {
    CHECKPOINT,
    TABLE,
    KEY,
    PREFIX,
    CONTAINS,
    FROM,
    TO,
    LIMIT,
    JSON,
    WHOLE,
    TIME_UNIT
};

enum {
    TERMINAL_VALUE_SIZE_MAX = 48
};

static const struct option options[] = {
    [CHECKPOINT] = {"checkpoint", "ID", .help = "Read this checkpoint, not the current one.",
                    .section = "Which entries"},
    [TABLE] = {"table", "NAME", .help = "Only this table. sill inspect lists them."},
    [KEY] = {"key", "KEY",
             .help = "Only this key, typed as it is shown: \\xNN for any byte, \\\\ for a "
                     "backslash, and commas between the key columns of sill run.",
             .may_be_empty = true},
    [PREFIX] = {"prefix", "TEXT", .help = "Only keys that start with this.", .may_be_empty = true},
    [CONTAINS] = {"contains", "TEXT", .help = "Only keys that have this anywhere."},
    [FROM] = {"from", "TIME",
              .help = "Only from this time on: a date or time in UTC, or a number in the store's "
                      "own unit."},
    [TO] = {"to", "TIME", .help = "Only before this time."},
    [LIMIT] = {"limit", "N", .help = "Stop after this many rows."},
    [JSON] = {"json", NULL, .help = "Write one JSON object a line.",
              .section = "How they are shown"},
    [WHOLE] = {"whole", NULL,
               .help = "Do not cut values, at 64 KiB or on a terminal at 48 bytes. Memory then "
                       "grows with the largest."},
    [TIME_UNIT] = TIME_UNIT_OPTION,
};

static const struct example examples[] = {
    {"What one key holds", "sill scan clicks.state --key user-42"},
    {"One day of one table, as it was at checkpoint 7",
     "sill scan clicks.state --checkpoint 7 --table run/contents \\\n"
     "      --from 2024-05-01 --to 2024-05-02"},
    {"The first hundred rows of some keys, for a program",
     "sill scan clicks.state --prefix user-4 --limit 100 --json"},
};

struct scanning {
    const struct arguments *arguments;
    struct conditions conditions;
    int64_t checkpoint_id;
    int64_t unit_ns;
    uint64_t rows_max;

    struct visit visit;
    struct listing listing;
    enum outcome printed;
    size_t tables_tried;
    size_t tables_without_unit;

    /* Of the present table. */
    sill_table_info table;
    struct lens lens;
    struct filter filter;
};

static bool goes_on(const struct scanning *scanning)
{
    return scanning->printed == SUCCESS && scanning->listing.rows < scanning->rows_max;
}

static bool take_row(void *context, const sill_row *row, uint64_t value_size)
{
    struct scanning *scanning = context;
    if (filter_admits(&scanning->filter, lens_apply(&scanning->lens, &row->address))) {
        listing_add(&scanning->listing, &scanning->table, &scanning->lens, row, value_size);
        scanning->printed = print_if_full(&scanning->listing.out);
    }
    return goes_on(scanning);
}

static sill_status take_whole_rows(struct scanning *scanning, sill_table *table, sill_range range,
                                   sill_error *error)
{
    sill_scan scan = SILL_SCAN_INIT;
    scan.range = range;
    sill_buffer bookmark = {0};
    sill_page page = {.more = 1};
    sill_status status = SILL_OK;
    while (status == SILL_OK && page.more && goes_on(scanning)) {
        status = sill_table_scan(table, &scan, &bookmark, &page, error);
        for (size_t i = 0; i < page.count && goes_on(scanning); i++) {
            take_row(scanning, &page.rows[i], page.rows[i].value.size);
        }
    }
    sill_page_free(&page);
    sill_buffer_free(&bookmark);
    return status;
}

static sill_status scan_table(struct scanning *scanning, sill_table *table, sill_error *error)
{
    scanning->lens = visit_lens(&scanning->visit, table, scanning->unit_ns);
    scanning->printed = filter_set(&scanning->filter, &scanning->conditions, &scanning->lens);
    scanning->tables_tried++;
    scanning->tables_without_unit += scanning->filter.lacks_unit;
    if (scanning->filter.is_empty || !goes_on(scanning)) {
        return SILL_OK;
    }
    const sill_range range = filter_range(&scanning->filter, &scanning->lens);
    return scanning->arguments->values[WHOLE] != NULL
               ? take_whole_rows(scanning, table, range, error)
               : sill_table_peek(table, &range, 0, take_row, scanning, error);
}

/* By its name, or by how that is shown. */
static bool is_chosen(const char *name, const char *chosen)
{
    struct text shown = {0};
    escape_reversibly(&shown, slice_of(name), '\0');
    const bool matches =
        chosen == NULL || strcmp(name, chosen) == 0 || slice_is(text_slice(&shown), chosen);
    text_free(&shown);
    return matches;
}

static sill_status scan_tables(struct scanning *scanning, sill_error *error)
{
    sill_status status = SILL_OK;
    sill_table *table = NULL;
    for (size_t i = 0; status == SILL_OK && scanning->printed == SUCCESS &&
                       sill_store_table_at(scanning->visit.store, i, &table, NULL) == SILL_OK;
         i++) {
        scanning->table = (sill_table_info)SILL_TABLE_INFO_INIT;
        status = sill_table_get_info(table, &scanning->table, error);
        if (status == SILL_OK &&
            is_chosen(scanning->table.name, scanning->arguments->values[TABLE])) {
            status = scan_table(scanning, table, error);
        }
    }
    return status;
}

static enum outcome reject_table(const struct scanning *scanning, const char *chosen)
{
    struct suggestion suggestion = {.typed = slice_of(chosen)};
    sill_table *table = NULL;
    sill_table_info info = SILL_TABLE_INFO_INIT;
    for (size_t i = 0; sill_store_table_at(scanning->visit.store, i, &table, NULL) == SILL_OK &&
                       sill_table_get_info(table, &info, NULL) == SILL_OK;
         i++) {
        suggestion_offer(&suggestion, slice_of(info.name));
        if (suggestion.best.data == NULL && strstr(info.name, chosen) != NULL) {
            suggestion = (struct suggestion){suggestion.typed, slice_of(info.name), SIZE_MAX};
        }
    }
    return FAIL(WRONG_USAGE, "checkpoint %" PRId64 " has no table %s%s",
                scanning->visit.checkpoint.id, excerpt_of(suggestion.typed).string,
                suggestion_hint(&suggestion, "", "sill inspect lists them").string);
}

static enum outcome conclude(const struct scanning *scanning)
{
    const char *directory = scanning->arguments->operands[0];
    const struct listing *listing = &scanning->listing;
    if (!scanning->visit.has_checkpoint) {
        return FAIL(FAILURE, "%s has no checkpoint: %s", directory,
                    folder_advice_without_checkpoint(directory));
    }
    if (scanning->tables_tried == 0 && scanning->arguments->values[TABLE] != NULL) {
        return reject_table(scanning, scanning->arguments->values[TABLE]);
    }
    if (scanning->tables_tried > 0 && scanning->tables_without_unit == scanning->tables_tried) {
        return FAIL(WRONG_USAGE, "the unit of these times is not known; give --time-unit, or "
                                 "numbers for --from and --to");
    }
    if (listing->rows == 0) {
        report("checkpoint %" PRId64 " has no such entries", scanning->visit.checkpoint.id);
    }
    if (listing->cut_values > 0) {
        report("%" PRIu64 " value%s cut short; --whole shows all", listing->cut_values,
               listing->cut_values == 1 ? " was" : "s were");
    }
    return SUCCESS;
}

/* Rows of two checkpoints must not mix, so there is no second try once one has been listed. */
static enum outcome scan_store(struct scanning *scanning)
{
    const char *directory = scanning->arguments->operands[0];
    struct listing *listing = &scanning->listing;
    const struct listing fresh = *listing;
    sill_error error = {0};
    sill_status status = SILL_GONE;
    for (int i = 0; i < VISIT_ATTEMPTS_MAX && status == SILL_GONE && listing->rows == 0; i++) {
        listing_free(listing);
        *listing = fresh;
        visit_end(&scanning->visit);
        status = visit_begin(&scanning->visit, directory, scanning->checkpoint_id, true, &error);
        if (status == SILL_OK) {
            listing_learn_aggregates(listing, text_slice(&scanning->visit.metadata));
            status = scan_tables(scanning, &error);
        }
    }
    TRY(scanning->printed);
    TRY(print(text_slice(&listing->out)));
    TRY(visit_outcome_of(directory, status, &error));
    return conclude(scanning);
}

static enum outcome read_options(struct scanning *scanning)
{
    const struct arguments *arguments = scanning->arguments;
    char *const *values = arguments->values;
    if (arguments->operand_count != 1) {
        return FAIL(WRONG_USAGE, "scan needs one folder, such as the --state of a run");
    }
    if (values[LIMIT] != NULL &&
        (!count_parse(slice_of(values[LIMIT]), &scanning->rows_max) || scanning->rows_max == 0)) {
        return FAIL_VALUE(arguments, LIMIT, "a number of rows above 0");
    }
    scanning->conditions = (struct conditions){values[KEY], values[PREFIX], values[CONTAINS],
                                               values[FROM], values[TO]};
    TRY(filter_set(&scanning->filter, &scanning->conditions, &scanning->lens)); /* To fail early. */
    scanning->listing.is_json = values[JSON] != NULL;
    const bool is_brief = values[JSON] == NULL && values[WHOLE] == NULL && isatty(STDOUT_FILENO);
    scanning->listing.value_size_max = is_brief ? TERMINAL_VALUE_SIZE_MAX : SIZE_MAX;
    TRY(time_unit_choose(arguments, TIME_UNIT, &scanning->unit_ns));
    return visit_choose_checkpoint(arguments, CHECKPOINT, &scanning->checkpoint_id);
}

static enum outcome execute(const struct arguments *arguments)
{
    struct scanning scanning = {.arguments = arguments, .rows_max = UINT64_MAX};
    enum outcome outcome = read_options(&scanning);
    if (outcome == SUCCESS) {
        outcome = scan_store(&scanning);
    }
    filter_free(&scanning.filter);
    listing_free(&scanning.listing);
    visit_end(&scanning.visit);
    return outcome;
}

const struct command scan_command = {
    .name = "scan",
    .summary = "List the entries of a store",
    .synopsis = "DIR [options]",
    .description =
        "Lists the entries of a checkpoint, by table and bucket, with a row for each item of a "
        "list and each partial result. Columns are separated by tabs, and bytes that are not "
        "printable show as \\xNN. It changes nothing, takes under 64 MiB of memory, and a writer "
        "may run meanwhile.",
    .options = options,
    .option_count = COUNT_OF(options),
    .examples = examples,
    .example_count = COUNT_OF(examples),
    .execute = execute,
};
