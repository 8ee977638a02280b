/* The options and the summary of `sill crashtest`. */
#include <inttypes.h>

#include "common/clock.h"
#include "common/command.h"
#include "common/escape.h"
#include "crashtest.h"

enum {
    ROUNDS,
    SEED,
    JSON
};

static const struct option options[] = {
    [ROUNDS] = {"rounds", "N", .help = "How many kills.", .fallback = "100", .section = "Options"},
    [SEED] = {"seed", "N",
              .help = "Replay the workload and the kill times of an earlier run. Without it, each "
                      "run has a new seed."},
    [JSON] = {"json", NULL, .help = "Write the summary as one JSON object."},
};

static const struct example examples[] = {
    {"Try the disk that will hold the state", "sill crashtest /var/lib/jobs"},
    {"A longer run that can be repeated", "sill crashtest /var/lib/jobs --rounds 1000 --seed 7"},
};

#define NOT_TESTED                                                                                \
    "Not tested: power loss. After kill -9 the kernel still writes out what it was given, so a\n" \
    "disk or a file system that ignores fsync would pass too.\n"

static void describe_as_text(struct text *out, const struct crashtest *test)
{
    text_printf(out, "%" PRIu64 " kill%s, nothing lost (--seed %" PRIu64 ")\n", test->kills,
                plural(test->kills), test->seed);
    text_printf(out,
                "Compared %" PRIu64 " kept checkpoints, with %" PRIu64 " entries, to a model\n",
                test->checked_checkpoints, test->checked_entries);
    text_printf(out, "The writers made %" PRIu64 " spills and %" PRIu64 " merges\n\n", test->spills,
                test->merges);
    text_printf(out, "%-8s %10s %10s\n", "call", "returned", "killed");
    for (size_t i = 0; i < STEP_KINDS; i++) {
        text_printf(out, "%-8s %10" PRIu64 " %10" PRIu64 "\n", step_names[i], test->steps[i],
                    test->kills_in[i]);
    }
    text_printf(out, "\n" NOT_TESTED);
}

static void describe_as_json(struct text *out, const struct crashtest *test, enum outcome outcome)
{
    const char *result = outcome == SUCCESS ? "passed" : outcome == FAILURE ? "stopped" : "failed";
    text_printf(out,
                "{\"result\":\"%s\",\"seed\":%" PRIu64 ",\"kills\":%" PRIu64
                ",\"checked_checkpoints\":%" PRIu64 ",\"checked_entries\":%" PRIu64
                ",\"spills\":%" PRIu64 ",\"merges\":%" PRIu64 ",\"calls\":{",
                result, test->seed, test->kills, test->checked_checkpoints, test->checked_entries,
                test->spills, test->merges);
    for (size_t i = 0; i < STEP_KINDS; i++) {
        text_printf(out, "%s\"%s\":{\"returned\":%" PRIu64 ",\"killed\":%" PRIu64 "}",
                    i > 0 ? "," : "", step_names[i], test->steps[i], test->kills_in[i]);
    }
    text_add_char(out, '}');
    if (outcome == DAMAGED_STORE) {
        text_printf(out, ",\"directory\":");
        escape_for_json(out, text_slice(&test->folder));
    }
    text_printf(out, "}\n");
}

static enum outcome read_options(const struct arguments *arguments, struct crashtest *test)
{
    if (arguments->operand_count != 1) {
        return FAIL(WRONG_USAGE, "crashtest needs one folder, on the disk that is to be tested");
    }
    test->parent = arguments->operands[0];
    if (!count_parse(slice_of(arguments->values[ROUNDS]), &test->rounds) || test->rounds == 0) {
        return FAIL_VALUE(arguments, ROUNDS, "a number of kills, at least 1");
    }
    test->seed = (uint32_t)clock_wall_us();
    const char *seed = arguments->values[SEED];
    if (seed != NULL && !count_parse(slice_of(seed), &test->seed)) {
        return FAIL_VALUE(arguments, SEED, "a whole number");
    }
    return SUCCESS;
}

static enum outcome execute(const struct arguments *arguments)
{
    struct crashtest test = {0};
    TRY(read_options(arguments, &test));
    const enum outcome outcome = crashtest_run(&test);
    struct text summary = {0};
    if (arguments->values[JSON] != NULL) {
        describe_as_json(&summary, &test, outcome);
    } else if (test.kills > 0 && outcome != DAMAGED_STORE) {
        describe_as_text(&summary, &test);
    }
    const enum outcome printed = print(text_slice(&summary));
    text_free(&summary);
    text_free(&test.folder);
    return outcome != SUCCESS ? outcome : printed;
}

const struct command crashtest_command = {
    .name = "crashtest",
    .summary = "Kill a writer at random on your disk, and check each recovery",
    .synopsis = "DIR [options]",
    .description =
        "Runs seeded writes, spills, purges, checkpoints, commits and restores in a process that "
        "is killed with SIGKILL at a random moment, again and again. After each kill, every kept "
        "checkpoint must match a model, and none that was acknowledged may be missing. It works in "
        "a new folder inside DIR, which it removes unless it finds a fault (exit status 3). It "
        "does not test power loss.",
    .options = options,
    .option_count = COUNT_OF(options),
    .examples = examples,
    .example_count = COUNT_OF(examples),
    .execute = execute,
};
