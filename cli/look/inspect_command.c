/* The options of `sill inspect`. */
#include "output/output.h"
#include "views.h"

enum {
    CHECKPOINT,
    TOP,
    TIME_UNIT,
    JSON,
    PROMETHEUS,
    HTML
};

static const struct option options[] = {
    [CHECKPOINT] = {"checkpoint", "ID",
                    .help = "Show the tables and keys of this checkpoint, not the current one.",
                    .section = "Options"},
    [TOP] = {"top", "N",
             .help = "How many of the largest keys to list. Finding them reads every entry; with "
                     "0, none is read and the answer comes at once.",
             .fallback = "10"},
    [TIME_UNIT] = TIME_UNIT_OPTION,
    [JSON] = {"json", NULL, .help = "Write one JSON object, with every table and bucket.",
              .section = "Instead of text"},
    [PROMETHEUS] = {"prometheus", NULL, .help = "Write metrics in Prometheus's text format."},
    [HTML] = {"html", "FILE", .help = "Draw it as one page that needs no network."},
};

static const struct example examples[] = {
    {"Why is this state so large?", "sill inspect clicks.state"},
    {"The same as a page to pass around", "sill inspect clicks.state --html clicks.html"},
    {"The bytes that each checkpoint pins",
     "sill inspect clicks.state --json | jq '.checkpoints[] | [.id, .disk_bytes]'"},
    {"Cheap metrics, for a timer", "sill inspect clicks.state --prometheus --top 0"},
};

static enum outcome read_request(const struct arguments *arguments, struct survey_request *request)
{
    char *const *values = arguments->values;
    if (arguments->operand_count != 1) {
        return FAIL(WRONG_USAGE, "inspect needs one folder, such as the --state of a run");
    }
    const bool page_is_printed = values[HTML] != NULL && strcmp(values[HTML], "-") == 0;
    if ((values[JSON] != NULL) + (values[PROMETHEUS] != NULL) + page_is_printed > 1) {
        return FAIL(WRONG_USAGE,
                    "only one of --json, --prometheus and --html - can have standard output");
    }
    uint64_t keys = 0;
    if (!count_parse(slice_of(values[TOP]), &keys) || keys > LARGEST_KEYS_MAX) {
        return FAIL_VALUE(arguments, TOP, "a number of keys from 0 to 1000");
    }
    request->directory = arguments->operands[0];
    request->keys_wanted = keys;
    TRY(time_unit_choose(arguments, TIME_UNIT, &request->unit_ns));
    return visit_choose_checkpoint(arguments, CHECKPOINT, &request->checkpoint_id);
}

static enum outcome write_page(const struct survey *survey, const char *path)
{
    struct text page = {0};
    survey_add_page(survey, &page);
    const enum outcome outcome = output_write_whole(path, text_slice(&page));
    if (outcome == SUCCESS && strcmp(path, "-") != 0) {
        report("wrote %s", path);
    }
    text_free(&page);
    return outcome;
}

static enum outcome show(const struct survey *survey, char *const *values)
{
    if (values[HTML] != NULL) {
        TRY(write_page(survey, values[HTML]));
    }
    if (values[JSON] != NULL) {
        return survey_print_json(survey);
    }
    if (values[PROMETHEUS] != NULL) {
        return survey_print_prometheus(survey);
    }
    return values[HTML] == NULL ? survey_print_text(survey) : SUCCESS;
}

static enum outcome execute(const struct arguments *arguments)
{
    struct survey survey = {0};
    TRY(read_request(arguments, &survey.request));
    enum outcome outcome = survey_take(&survey);
    if (outcome == SUCCESS) {
        outcome = show(&survey, arguments->values);
    }
    survey_close(&survey);
    return outcome;
}

const struct command inspect_command = {
    .name = "inspect",
    .summary = "Show why a store is as large as it is",
    .synopsis = "DIR [options]",
    .description =
        "Shows what takes the room in a store: its largest keys, its tables, their buckets over "
        "time, and the disk that each checkpoint pins. It reads a checkpoint of any store, be it "
        "of sill run, Flink, Kafka Streams or the library. It changes nothing, takes under 64 MiB "
        "of memory, and a writer may run meanwhile.",
    .options = options,
    .option_count = COUNT_OF(options),
    .examples = examples,
    .example_count = COUNT_OF(examples),
    .execute = execute,
};
