/* The options of `sill run`, and how they become its settings. */
#include "common/command.h"
#include "common/units.h"
#include "input/decoder.h"
#include "query/local_number.h"
#include "run.h"

enum {
    TIME,
    TIME_FORMAT,
    KEY,
    WINDOW,
    OFFSET,
    AGG,
    OUTPUT,
    FORMAT,
    BAD_ROWS,
    SEPARATOR,
    QUOTES,
    DECIMAL,
    ENCODING,
    HEADER_LINE,
    TZ,
    UNCLEAR_TIMES,
    DELAY,
    LATENESS,
    LATE_OUTPUT,
    MAX_SKEW,
    IDLE_TIMEOUT,
    EARLY,
    MODE,
    MEMORY,
    TEMP_DIR,
    STATE,
    CHECKPOINT_EVERY,
    KEEP,
    FROM_CHECKPOINT,
};

static const struct option options[] = {
    [TIME] = {"time", "COL",
              .help = "The column of event times, such as 2013-01-31T10:00:00Z, 31.01.2013 10:00, "
                      "Jan 31 2013 or a count since 1970. A global window needs none.",
              .section = "Query"},
    [TIME_FORMAT] = {"time-format", "FORMAT",
                     .help = "For times that do not explain themselves: dmy or mdy for 03/04/2013; "
                             "epoch-s, epoch-ms, epoch-us or epoch-ns; spreadsheet for a day's "
                             "number; or a pattern such as '%d/%m/%y %H:%M'.",
                     .fallback = "auto",
                     .choices = "auto dmy mdy epoch-s epoch-ms epoch-us epoch-ns spreadsheet"},
    [KEY] = {"key", "COL[,COL...]", .help = "The columns to group by.", .is_list = true},
    [WINDOW] = {"window", "SPEC",
                .help = "tumbling:SIZE, sliding:SIZE/SLIDE, session:GAP or global.",
                .choices = "tumbling: sliding: session: global"},
    [OFFSET] = {"offset", "DURATION",
                .help = "Start windows this much later, or with a minus sign earlier."},
    [AGG] = {"agg", "LIST",
             .help =
                 "Any of count and NAME:COL, with commas between them. For numbers, NAME is sum, "
                 "min, max, mean, var or stddev; for any text, first, last, distinct, top or list.",
             .fallback = "count",
             .choices = "count sum: min: max: mean: var: stddev: first: last: distinct: top: list:",
             .is_list = true},
    [OUTPUT] = {"output", "FILE", .help = "Write the results here, not to standard output."},
    [FORMAT] = {"format", "FORMAT",
                .help = "csv; jsonl, one JSON object a line; table, in columns for reading; or "
                        "excel, CSV in which no text can become a formula.",
                .fallback = "csv", .choices = FORMAT_NAMES},
    [BAD_ROWS] = {"bad-rows", "FILE",
                  .help = "Copy the rows that cannot be read here, and go on. Without it, the "
                          "first one ends the run.",
                  .section = "Input"},
    [SEPARATOR] = {"separator", "CHAR",
                   .help = "Between fields: one character, or tab. A comma, semicolon, tab or | is "
                           "found without it."},
    [QUOTES] =
        {"quotes", "KIND",
         .help =
             "double, as in RFC 4180 and by default, or none if a quote is data like any other.",
         .choices = "double none"},
    [DECIMAL] = {"decimal", "MARK",
                 .help =
                     "point or comma, for a column in which no number settles what 1,234 means.",
                 .choices = "point comma"},
    [ENCODING] = {"encoding", "NAME",
                  .help = "Such as cp1251 or shift_jis; iconv -l lists them. UTF-8, UTF-16 and "
                          "Windows-1252 are found without it."},
    [HEADER_LINE] = {"header-line", "N",
                     .help = "The line that names the columns. Without it, the first that has all "
                             "those of the query."},
    [TZ] = {"tz", "ZONE",
            .help = "A zone such as Europe/Paris. Windows follow its clocks, and it is the zone of "
                    "times that name none.",
            .fallback = "UTC", .section = "Local time"},
    [UNCLEAR_TIMES] = {"unclear-times", "HOW",
                       .help = "For a local time that occurs twice or never: refuse it, or take "
                               "its earlier or later meaning.",
                       .fallback = "refuse", .choices = "refuse earlier later"},
    [DELAY] =
        {"delay", "DURATION",
         .help = "Fire a window once a row is this far past its end. Without it, windows wait for "
                 "the end of the input, and no row is late.",
         .section = "Rows out of order"},
    [LATENESS] = {"lateness", "DURATION",
                  .help = "Keep a window this much longer, and fire it again for each late row.",
                  .fallback = "0"},
    [LATE_OUTPUT] =
        {"late-output", "FILE",
         .help =
             "Copy the rows that came too late for all their windows here, under their header."},
    [MAX_SKEW] = {"max-skew", "DURATION",
                  .help = "Set aside a lone row that is further than this ahead of those around "
                          "it, so that it cannot make them late."},
    [IDLE_TIMEOUT] = {"idle-timeout", "DURATION",
                      .help = "Fire the open windows when a pipe has been silent this long. Rows "
                              "that still come for them are late."},
    [EARLY] = {"early", "N",
               .help = "Also fire a key's open window for every N of its rows or, if N is a "
                       "duration, that often while it has new rows.",
               .section = "Firing more than once"},
    [MODE] = {"mode", "MODE",
              .help = "accumulating: a result covers all rows so far. discarding: only the new "
                      "ones. retracting: all, after taking back the results that it replaces.",
              .fallback = "accumulating", .choices = "accumulating discarding retracting"},
    [MEMORY] =
        {"memory", "SIZE",
         .help = "Spill to disk above this, which is at least 1MiB. The whole process takes up to "
                 "24 MiB more.",
         .fallback = "256MiB", .section = "Memory"},
    [TEMP_DIR] = {"temp-dir", "DIR", .help = "Where to spill without --state.",
                  .fallback = "/var/tmp"},
    [STATE] =
        {"state", "DIR",
         .help = "Keep state and checkpoints here. The same command then resumes after a crash or "
                 "Ctrl-C.",
         .section = "Recovery"},
    [CHECKPOINT_EVERY] = {"checkpoint-every", "N", .help = "A number of rows, or a duration.",
                          .fallback = "10s"},
    [KEEP] = {"keep", "N", .help = "How many checkpoints to keep.", .fallback = "2"},
    [FROM_CHECKPOINT] = {"from-checkpoint", "ID",
                         .help =
                             "Go back to this checkpoint, and cut the output back to match. sill "
                             "inspect lists them."},
};

static const struct example examples[] = {
    {"Orders and revenue by shop and local day",
     "sill run orders.csv --time placed --key shop --window tumbling:1d \\\n"
     "      --tz Europe/Paris --agg count,sum:price"},
    {"The last hour of a live stream, every five minutes",
     "tail -n +1 -f requests.csv | sill run - --time at --key path \\\n"
     "      --window sliding:1h/5m --delay 30s --agg count,max:millis"},
    {"A log in JSON Lines, with broken lines and wrong clocks set aside",
     "sill run app.jsonl.gz --time ts --key request.path --window tumbling:1h \\\n"
     "      --delay 1m --max-skew 1d --bad-rows bad.jsonl"},
    {"Visits that end after half an hour of silence, and the rows that missed them",
     "sill run clicks.csv --time at --key user --window session:30m \\\n"
     "      --agg count,first:page,last:page --delay 5m --late-output late.csv"},
    {"More keys than fit in memory; after a crash, run it again",
     "sill run clicks-*.csv.gz --time at --key user --window tumbling:7d \\\n"
     "      --memory 64MiB --state clicks.state --output weekly.csv"},
};

static enum outcome read_duration(const struct arguments *arguments, size_t option,
                                  int64_t *length_us)
{
    if (!duration_parse(slice_of(arguments->values[option]), length_us)) {
        return FAIL_VALUE(arguments, option, "a duration such as 500ms, 10s, 5m, 1h or 7d");
    }
    return SUCCESS;
}

/* For an option that is off unless it is given. */
static enum outcome read_limit(const struct arguments *arguments, size_t option, int64_t *length_us)
{
    if (arguments->values[option] == NULL) {
        return SUCCESS;
    }
    TRY(read_duration(arguments, option, length_us));
    return *length_us > 0 ? SUCCESS : FAIL_VALUE(arguments, option, "a duration above 0");
}

static enum outcome read_pace(const struct arguments *arguments, size_t option, struct pace *pace)
{
    if (!pace_parse(slice_of(arguments->values[option]), pace)) {
        return FAIL_VALUE(arguments, option, "a number of rows or a duration, above 0");
    }
    return SUCCESS;
}

static enum outcome read_times(const struct arguments *arguments, struct query *query)
{
    char *const *values = arguments->values;
    if (values[TIME] != NULL) {
        query->time_column = slice_of(values[TIME]);
    } else if (query->window_kind != SILL_WINDOW_GLOBAL) {
        return FAIL(WRONG_USAGE, "run needs --time COL, the column of event times");
    }
    const char *expected = time_format_set(&query->time_rules, values[TIME_FORMAT]);
    if (expected != NULL) {
        return FAIL_VALUE(arguments, TIME_FORMAT, expected);
    }
    TRY(query_set_unclear_times(query, slice_of(values[UNCLEAR_TIMES])));
    return query_set_zone(query, values[TZ]);
}

static enum outcome read_firing(const struct arguments *arguments, struct query *query)
{
    char *const *values = arguments->values;
    query->has_delay = values[DELAY] != NULL;
    if (query->has_delay) {
        TRY(read_duration(arguments, DELAY, &query->delay_us));
    }
    TRY(read_duration(arguments, LATENESS, &query->lateness_us));
    if (values[EARLY] != NULL) {
        TRY(read_pace(arguments, EARLY, &query->early));
    }
    return query_set_mode(query, slice_of(values[MODE]));
}

static enum outcome read_separator(const struct arguments *arguments, struct query *query)
{
    const char *given = arguments->values[SEPARATOR];
    given = strcmp(given, "tab") == 0 || strcmp(given, "\\t") == 0 ? "\t" : given;
    query->separator = given[0];
    return separator_is_allowed(given[0]) && given[1] == '\0'
               ? SUCCESS
               : FAIL_VALUE(arguments, SEPARATOR,
                            "tab, or one ASCII character but a space or a quote");
}

static enum outcome read_reading(const struct arguments *arguments, struct query *query)
{
    char *const *values = arguments->values;
    query->sets_bad_rows_aside = values[BAD_ROWS] != NULL;
    if (values[SEPARATOR] != NULL) {
        TRY(read_separator(arguments, query));
    }
    if (values[QUOTES] != NULL) {
        size_t choice = 0;
        TRY(arguments_choose(arguments, QUOTES, &choice));
        query->quotes = choice == 0 ? QUOTES_DOUBLE : QUOTES_NONE;
    }
    if (values[DECIMAL] != NULL) {
        size_t choice = 0;
        TRY(arguments_choose(arguments, DECIMAL, &choice));
        query->decimal_mark = choice == 0 ? MARK_POINT : MARK_COMMA;
    }
    query->encoding = values[ENCODING];
    if (query->encoding != NULL && !decoder_knows(query->encoding)) {
        return FAIL_VALUE(arguments, ENCODING, "a name that iconv -l lists, such as cp1251");
    }
    if (values[HEADER_LINE] != NULL &&
        (!count_parse(slice_of(values[HEADER_LINE]), &query->header_line) ||
         query->header_line == 0)) {
        return FAIL_VALUE(arguments, HEADER_LINE, "the number of a line, from 1");
    }
    TRY(read_limit(arguments, MAX_SKEW, &query->max_skew_us));
    if (query->max_skew_us > 0 && !query_has_time(query)) {
        return FAIL(WRONG_USAGE, "--max-skew needs --time COL, the column of event times");
    }
    return SUCCESS;
}

static enum outcome read_query(const struct arguments *arguments, struct query *query)
{
    char *const *values = arguments->values;
    if (values[WINDOW] == NULL) {
        return FAIL(WRONG_USAGE, "run needs --window, such as " WINDOW_EXAMPLES);
    }
    TRY(query_set_window(query, slice_of(values[WINDOW])));
    if (values[OFFSET] != NULL) {
        TRY(query_set_offset(query, slice_of(values[OFFSET])));
    }
    TRY(read_times(arguments, query));
    TRY(read_reading(arguments, query));
    TRY(read_firing(arguments, query));
    if (values[KEY] != NULL) {
        TRY(query_set_keys(query, slice_of(values[KEY])));
    }
    return query_set_measures(query, slice_of(values[AGG]));
}

static enum outcome read_recovery(const struct arguments *arguments, struct settings *settings)
{
    char *const *values = arguments->values;
    TRY(read_pace(arguments, CHECKPOINT_EVERY, &settings->checkpoint_pace));
    if (!count_parse(slice_of(values[KEEP]), &settings->checkpoints_kept) ||
        settings->checkpoints_kept == 0) {
        return FAIL_VALUE(arguments, KEEP, "a number above 0");
    }
    settings->rewinds = values[FROM_CHECKPOINT] != NULL;
    if (settings->rewinds && settings->state == NULL) {
        return FAIL(WRONG_USAGE, "--from-checkpoint needs --state, the folder that keeps them");
    }
    if (settings->rewinds && !id_parse(slice_of(values[FROM_CHECKPOINT]), &settings->rewind_id)) {
        return FAIL_VALUE(arguments, FROM_CHECKPOINT, "the number of a checkpoint");
    }
    return SUCCESS;
}

static enum outcome read_settings(const struct arguments *arguments, struct settings *settings)
{
    char *const *values = arguments->values;
    if (arguments->operand_count == 0) {
        return FAIL(WRONG_USAGE, "run needs an input: CSV or JSON files, or - for standard input; "
                                 "sill run --help has examples");
    }
    settings->inputs = arguments->operands;
    settings->input_count = arguments->operand_count;
    settings->outputs[OUTPUT_RESULTS] = values[OUTPUT] != NULL ? values[OUTPUT] : "-";
    settings->outputs[OUTPUT_LATE_ROWS] = values[LATE_OUTPUT];
    settings->outputs[OUTPUT_BAD_ROWS] = values[BAD_ROWS];
    settings->state = values[STATE];
    settings->temporary_parent = values[TEMP_DIR];
    TRY(read_query(arguments, &settings->query));
    TRY(read_limit(arguments, IDLE_TIMEOUT, &settings->idle_timeout_us));
    if (settings->idle_timeout_us > 0 && settings->query.window_kind == SILL_WINDOW_GLOBAL) {
        return FAIL(
            WRONG_USAGE,
            "--idle-timeout cannot close a global window; --early fires one while it is open");
    }
    size_t format = 0;
    TRY(arguments_choose(arguments, FORMAT, &format));
    settings->format = (enum format)format;
    if (!size_parse(slice_of(values[MEMORY]), &settings->memory_bytes) ||
        settings->memory_bytes < SILL_MEMORY_BYTES_MIN) {
        return FAIL_VALUE(arguments, MEMORY, "a size of at least 1MiB, such as 64MiB");
    }
    return read_recovery(arguments, settings);
}

static enum outcome execute(const struct arguments *arguments)
{
    struct settings settings = {0};
    enum outcome outcome = read_settings(arguments, &settings);
    if (outcome == SUCCESS) {
        outcome = run_with(&settings);
    }
    query_free(&settings.query);
    return outcome;
}

const struct command run_command = {
    .name = "run",
    .summary = "Aggregate CSV or JSON by key and window, in bounded memory",
    .synopsis = "INPUT... --time COL [--key COL[,COL...]] --window SPEC [options]",
    .description = "Aggregates rows by key and event-time window. Each INPUT is CSV or TSV with a "
                   "header, JSON Lines or a JSON array, gzipped or not, or - for standard input. A "
                   "column of JSON is a path such as user.id. Durations look like 500ms, 10s, 5m, "
                   "1h or 7d, and sizes like 64MiB.",
    .options = options,
    .option_count = COUNT_OF(options),
    .examples = examples,
    .example_count = COUNT_OF(examples),
    .execute = execute,
};
