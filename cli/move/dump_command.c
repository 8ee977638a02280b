/* `sill dump`. A file is written under another name first, so that a dump which fails does not cost
 * the one before it. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/signals.h"
#include "look/visit.h"
#include "output/output.h"
#include "receipt.h"

enum {
    CHECKPOINT,
    OUTPUT,
    JSON
};

static const struct option options[] = {
    [CHECKPOINT] = {"checkpoint", "ID", .help = "Dump this checkpoint, not the current one.",
                    .section = "Options"},
    [OUTPUT] = {"output", "FILE",
                .help = "Write there, not to standard output. The file is replaced only once the "
                        "dump is whole and synced."},
    [JSON] = {"json", NULL,
              .help = "Give the summary as a JSON object: on standard output with --output, and "
                      "else on standard error."},
};

static const struct example examples[] = {
    {"Keep a checkpoint in one file", "sill dump clicks.state --output clicks.dump"},
    {"Move it to another machine",
     "sill dump clicks.state | gzip | ssh host sill load clicks.state"},
};

struct destination {
    const char *path;
    char real_path[PATH_MAX];
    struct text draft; /* The path of a file to rename or remove, or empty. */
    struct output output;
};

static enum outcome open_destination(struct destination *destination)
{
    struct output *output = &destination->output;
    struct stat info;
    const bool exists = output->is_file && stat(destination->path, &info) == 0;
    if (exists && S_ISREG(info.st_mode)) { /* It may be a link, whose file is the one to replace. */
        if (realpath(destination->path, destination->real_path) == NULL) {
            return FAIL_ERRNO("find", destination->path);
        }
        destination->path = output->path = destination->real_path;
    }
    if (output->is_file && (!exists || S_ISREG(info.st_mode))) {
        text_printf(&destination->draft, "%s.part-XXXXXX", destination->path);
        output->fd = mkostemp(destination->draft.data, O_CLOEXEC);
        if (output->fd < 0) {
            destination->draft.size = 0;
            return FAIL_ERRNO("write to", destination->path);
        }
        return SUCCESS;
    }
    TRY(output_open(output));
    if (output->is_terminal) {
        return FAIL(WRONG_USAGE, "a dump is binary: give --output FILE, or send it into a pipe");
    }
    return output_cut_back(output, false);
}

static enum outcome finish_destination(struct destination *destination)
{
    TRY(output_flush(&destination->output));
    TRY(output_sync(&destination->output));
    if (destination->draft.size > 0 && rename(destination->draft.data, destination->path) != 0) {
        return FAIL_ERRNO("replace", destination->path);
    }
    destination->draft.size = 0;
    return output_cut_back(&destination->output, true); /* Only to make its name durable. */
}

/* ECANCELED is a failure that has been reported. */
static int write_piece(void *context, sill_bytes bytes)
{
    const enum outcome outcome =
        signals_stop_requested() ? FAIL(FAILURE, "stopped before the dump was whole")
                                 : output_write(context, (struct slice){bytes.data, bytes.size});
    return outcome == SUCCESS ? 0 : ECANCELED;
}

static enum outcome dump(sill_pool *pool, const char *directory, int64_t id,
                         struct destination *destination, sill_dump_stats *stats)
{
    TRY(open_destination(destination));
    sill_error error = {0};
    const sill_status status =
        sill_dump(pool, directory, id, 0, write_piece, &destination->output, stats, &error);
    if (status == SILL_GONE) {
        return FAIL(FAILURE,
                    "%s: the writer dropped the checkpoint while it was being dumped; let it keep "
                    "more, or dump the copy that sill restore --into makes in a moment",
                    directory);
    }
    TRY(error.system_errno == ECANCELED ? FAILURE : visit_outcome_of(directory, status, &error));
    return finish_destination(destination);
}

static enum outcome execute(const struct arguments *arguments)
{
    if (arguments->operand_count != 1) {
        return FAIL(WRONG_USAGE, "dump needs one folder, and writes to a file with --output FILE");
    }
    int64_t id = 0;
    TRY(visit_choose_checkpoint(arguments, CHECKPOINT, &id));
    sill_pool *pool = NULL;
    TRY(visit_open_pool(&pool));
    signals_catch_stop_requests();
    const char *path = arguments->values[OUTPUT];
    struct destination destination = {.path = path != NULL ? path : "-"};
    output_init(&destination.output, destination.path);
    sill_dump_stats stats = SILL_DUMP_STATS_INIT;
    const enum outcome outcome = dump(pool, arguments->operands[0], id, &destination, &stats);
    const struct receipt receipt = {"dumped", "to", destination.output.label,
                                    .as_json = arguments->values[JSON] != NULL,
                                    .output_is_taken = destination.output.path == NULL};
    if (destination.draft.size > 0) {
        (void)unlink(destination.draft.data);
    }
    text_free(&destination.draft);
    output_free(&destination.output);
    sill_pool_close(pool);
    return outcome == SUCCESS ? receipt_for_dump(receipt, &stats) : outcome;
}

const struct command dump_command = {
    .name = "dump",
    .summary = "Write a checkpoint as one portable stream",
    .synopsis = "DIR [options]",
    .description =
        "Writes a checkpoint's metadata, tables and entries as a checksummed binary stream that "
        "does not depend on the format of the store's files. sill load reads it back. It changes "
        "nothing in DIR, and a writer may run meanwhile.",
    .options = options,
    .option_count = COUNT_OF(options),
    .examples = examples,
    .example_count = COUNT_OF(examples),
    .execute = execute,
};
