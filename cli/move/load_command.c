/* `sill load`. */
#include <errno.h>
#include <unistd.h>

#include "common/signals.h"
#include "input/source.h"
#include "look/visit.h"
#include "receipt.h"

enum {
    INPUT,
    JSON
};

static const struct option options[] = {
    [INPUT] = {"input", "FILE", .help = "Read the dump from there, not from standard input.",
               .section = "Options"},
    [JSON] = {"json", NULL, .help = "Write the summary to standard output, as a JSON object."},
};

static const struct example examples[] = {
    {"Make a store from a dump", "sill load clicks.state --input clicks.dump"},
    {"Rewrite a store without its dead entries", "sill dump old.state | sill load new.state"},
};

/* ECANCELED is a failure that has been reported. */
static int read_piece(void *context, void *data, size_t capacity, size_t *size)
{
    enum outcome outcome = SUCCESS;
    for (*size = 0; outcome == SUCCESS && *size == 0 && !source_has_ended(context);) {
        outcome = signals_stop_requested() ? FAIL(FAILURE, "stopped before the store was whole")
                                           : source_read(context, data, capacity, size);
    }
    return outcome == SUCCESS ? 0 : ECANCELED;
}

static enum outcome load(const char *directory, const char *path, struct source *source,
                         sill_dump_stats *stats)
{
    sill_pool *pool = NULL;
    TRY(visit_open_pool(&pool));
    sill_error error = {0};
    const sill_status status = sill_load(pool, directory, read_piece, source, stats, &error);
    sill_pool_close(pool);
    if (status == SILL_OK || error.system_errno == ECANCELED) {
        return status == SILL_OK ? SUCCESS : FAILURE;
    }
    /* A damaged dump is bad input, not a damaged store. */
    return FAIL(FAILURE, "cannot load %s: %s", source_label(path), error.message);
}

static enum outcome execute(const struct arguments *arguments)
{
    if (arguments->operand_count != 1) {
        return FAIL(WRONG_USAGE,
                    "load needs one folder to make, and reads a file with --input FILE");
    }
    const char *directory = arguments->operands[0];
    const char *path = arguments->values[INPUT] != NULL ? arguments->values[INPUT] : "-";
    if (source_is_standard_input(path) && isatty(STDIN_FILENO)) {
        return FAIL(WRONG_USAGE, "load needs a dump: give --input FILE, or pipe one in");
    }
    signals_catch_stop_requests();
    struct source *source = NULL;
    sill_dump_stats stats = SILL_DUMP_STATS_INIT;
    enum outcome outcome = source_open(path, &source);
    if (outcome == SUCCESS) {
        outcome = load(directory, path, source, &stats);
    }
    source_close(source);
    TRY(outcome);
    return receipt_for_dump(
        (struct receipt){"loaded", "into", directory, .as_json = arguments->values[JSON] != NULL},
        &stats);
}

const struct command load_command = {
    .name = "load",
    .summary = "Make a new store from a dump",
    .synopsis = "DIR [options]",
    .description = "Makes a store in DIR from what sill dump wrote, gzipped or not. DIR must have "
                   "no checkpoints. If the dump is cut or damaged, or the command is stopped, "
                   "no store opens there until a load succeeds.",
    .options = options,
    .option_count = COUNT_OF(options),
    .examples = examples,
    .example_count = COUNT_OF(examples),
    .execute = execute,
};
