/* The options of `sill inspect`. */
#include "survey.h"
#include "visit.h"

enum {
    CHECKPOINT,
    JSON
};

static const struct option options[] = {
    [CHECKPOINT] = {"checkpoint", "ID",
                    .help = "Show the tables of this checkpoint, not the current one.",
                    .section = "Options"},
    [JSON] = {"json", NULL, .help = "Write one JSON object, with every bucket."},
};

static const struct example examples[] = {
    {"What takes the room in a store", "sill inspect clicks.state"},
    {"The bytes that each checkpoint pins",
     "sill inspect clicks.state --json | jq '.checkpoints[] | [.id, .disk_bytes]'"},
};

static enum outcome execute(const struct arguments *arguments)
{
    if (arguments->operand_count != 1) {
        return FAIL(WRONG_USAGE, "inspect needs one folder, such as the --state of a run");
    }
    int64_t id = 0;
    TRY(visit_choose_checkpoint(arguments, CHECKPOINT, &id));
    struct survey survey = {0};
    enum outcome outcome = survey_open(&survey, arguments->operands[0], id);
    if (outcome == SUCCESS) {
        outcome = arguments->values[JSON] != NULL ? survey_print_json(&survey)
                                                  : survey_print_text(&survey);
    }
    survey_close(&survey);
    return outcome;
}

const struct command inspect_command = {
    .name = "inspect",
    .summary = "Show the checkpoints, tables and buckets of a store",
    .synopsis = "DIR [options]",
    .description =
        "Shows a store's checkpoints with the disk that each one pins, and the tables "
        "and buckets of one of them. It changes nothing, and a writer may run meanwhile.",
    .options = options,
    .option_count = COUNT_OF(options),
    .examples = examples,
    .example_count = COUNT_OF(examples),
    .execute = execute,
};
