/* `sill export`. */
#include "common/units.h"
#include "look/visit.h"
#include "receipt.h"

enum {
    CHECKPOINT,
    KEEP,
    JSON
};

static const struct option options[] = {
    [CHECKPOINT] = {"checkpoint", "ID", .help = "Copy this checkpoint, not the current one.",
                    .section = "Options"},
    [KEEP] = {"keep", "N",
              .help = "Then drop the oldest checkpoints of TARGET until N are left. "
                      "Without it, all stay."},
    [JSON] = {"json", NULL, .help = "Write the summary to standard output, as a JSON object."},
};

static const struct example examples[] = {
    {"Back up a running job; each repeat copies only what is new",
     "sill export clicks.state /backup/clicks --keep 5"},
};

/* An attempt that the writer overtakes is not wasted: the next lacks fewer files. */
static enum outcome copy(sill_pool *pool, const char *directory, int64_t id, const char *target,
                         sill_transfer_stats *stats)
{
    sill_error error = {0};
    sill_status status = SILL_GONE;
    for (int i = 0; i < VISIT_ATTEMPTS_MAX && status == SILL_GONE; i++) {
        sill_store *store = NULL;
        status = visit_open_store(pool, directory, id, SILL_STORE_READ_ONLY, &store, &error);
        if (status == SILL_OK) {
            status = sill_store_export(store, id, 0, target, stats, &error);
        }
        sill_store_close(store);
    }
    return visit_outcome_of(directory, status, &error);
}

static sill_status keep_newest(sill_store *store, uint64_t keep, sill_error *error)
{
    sill_checkpoint_info info = SILL_CHECKPOINT_INFO_INIT;
    size_t count = 0;
    while (sill_store_checkpoint_at(store, count, &info, error) == SILL_OK) {
        count++;
    }
    /* By age, not by id as a commit would: a job that was rewound uses lower ids again. */
    sill_status status = SILL_OK;
    for (size_t oldest = 0; count > keep && status == SILL_OK;) {
        status = sill_store_checkpoint_at(store, oldest, &info, error);
        if (status == SILL_OK && info.is_current) {
            oldest++;
        } else if (status == SILL_OK) {
            status = sill_store_drop_checkpoint(store, info.id, info.token, error);
            count--;
        }
    }
    return status;
}

static enum outcome prune(sill_pool *pool, const char *target, uint64_t keep)
{
    sill_error error = {0};
    sill_store *store = NULL;
    sill_status status = visit_open_store(pool, target, SILL_CHECKPOINT_CURRENT, 0, &store, &error);
    if (status == SILL_OK) {
        status = keep_newest(store, keep, &error);
    }
    sill_store_close(store);
    return outcome_of(status, &error);
}

static enum outcome execute(const struct arguments *arguments)
{
    if (arguments->operand_count != 2) {
        return FAIL(WRONG_USAGE, "export needs two folders: a store, and where to copy it");
    }
    const char *directory = arguments->operands[0];
    const char *target = arguments->operands[1];
    if (is_same_file(directory, target)) {
        return FAIL(WRONG_USAGE, "%s is both the store and the target", target);
    }
    int64_t id = 0;
    TRY(visit_choose_checkpoint(arguments, CHECKPOINT, &id));
    uint64_t keep = 0;
    const char *kept = arguments->values[KEEP];
    if (kept != NULL && (!count_parse(slice_of(kept), &keep) || keep == 0)) {
        return FAIL_VALUE(arguments, KEEP, "a number of checkpoints, from 1");
    }
    sill_pool *pool = NULL;
    TRY(visit_open_pool(&pool));
    sill_transfer_stats stats = SILL_TRANSFER_STATS_INIT;
    enum outcome outcome = copy(pool, directory, id, target, &stats);
    if (outcome == SUCCESS && keep > 0) {
        outcome = prune(pool, target, keep);
    }
    sill_pool_close(pool);
    TRY(outcome);
    return receipt_for_transfer(
        (struct receipt){"exported", "to", target, .as_json = arguments->values[JSON] != NULL},
        &stats);
}

const struct command export_command = {
    .name = "export",
    .summary = "Copy a checkpoint, but only the files that the target lacks",
    .synopsis = "DIR TARGET [options]",
    .description =
        "Copies a checkpoint into the store TARGET, which is made if there is none, and makes it "
        "the current one there. Each file is checked as it is copied. If the command is stopped, "
        "TARGET keeps what it had, and a repeat goes on from there. A writer may run in DIR.",
    .options = options,
    .option_count = COUNT_OF(options),
    .examples = examples,
    .example_count = COUNT_OF(examples),
    .execute = execute,
};
