/* `sill restore`: into a new folder, which may rescale, or in place. */
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "common/units.h"
#include "look/visit.h"
#include "receipt.h"

enum {
    INTO,
    CHECKPOINT,
    GROUPS,
    ALLOW_GAPS,
    COPY,
    JSON
};

static const struct option options[] = {
    [INTO] = {"into", "DIR", .help = "The store to make. The source itself is rewound in place.",
              .section = "Options"},
    [CHECKPOINT] = {"checkpoint", "ID",
                    .help = "Take this checkpoint of each store, not its current one."},
    [GROUPS] = {"groups", "A-B",
                .help = "Take only the key groups from A through B. Without it, all that the "
                        "sources own."},
    [ALLOW_GAPS] = {"allow-gaps", NULL, .help = "Let groups that no source has start empty."},
    [COPY] = {"copy", NULL, .help = "Copy the files even where a hard link would do."},
    [JSON] = {"json", NULL, .help = "Write the summary to standard output, as a JSON object."},
};

static const struct example examples[] = {
    {"Bring a backup back", "sill restore /backup/clicks --into clicks.state"},
    {"Make the second of three stores from two",
     "sill restore old0 old1 --groups 43-85 --into new1"},
    {"Go back to checkpoint 7", "sill restore clicks.state --checkpoint 7 --into clicks.state"},
};

/* What a source borrows, if it is the path of a manifest. */
struct loose_manifest {
    struct text folder;
    struct text bytes;
};

static enum outcome choose_groups(const struct arguments *arguments, sill_groups *groups)
{
    if (arguments->values[GROUPS] == NULL) {
        return SUCCESS;
    }
    struct slice rest = slice_of(arguments->values[GROUPS]);
    const struct slice start = slice_split(&rest, '-');
    uint64_t first = 0;
    uint64_t last = 0;
    if (!count_parse(start, &first) || !count_parse(rest.data != NULL ? rest : start, &last) ||
        first > last || last >= SILL_GROUPS_MAX) {
        return FAIL_VALUE(arguments, GROUPS, "a first and a last group below 32768, such as 0-63");
    }
    *groups = (sill_groups){(uint32_t)first, (uint32_t)last + 1};
    return SUCCESS;
}

static enum outcome read_file(const char *path, size_t size, struct text *bytes)
{
    FILE *file = fopen(path, "re");
    if (file == NULL) {
        return FAIL_ERRNO("open", path);
    }
    bytes->size = fread(text_reserve(bytes, size), 1, size, file);
    const enum outcome outcome = ferror(file) == 0 ? SUCCESS : FAIL_ERRNO("read", path);
    (void)fclose(file);
    return outcome;
}

static enum outcome name_source(const char *path, int64_t id, struct loose_manifest *loose,
                                sill_source *source)
{
    *source = (sill_source)SILL_SOURCE_INIT;
    struct stat info;
    if (stat(path, &info) != 0) {
        return FAIL_ERRNO("find", path);
    }
    if (S_ISDIR(info.st_mode)) {
        source->directory = path;
        source->checkpoint_id = id;
        return SUCCESS;
    }
    const char *extension = strrchr(path, '.');
    if (extension == NULL || strcmp(extension, ".manifest") != 0) {
        return FAIL(FAILURE, "%s is neither a store nor a .manifest file; sill load reads dumps",
                    path);
    }
    if (id != SILL_CHECKPOINT_CURRENT) {
        return FAIL(WRONG_USAGE, "%s is one checkpoint already, so leave out --checkpoint", path);
    }
    TRY(read_file(path, (size_t)info.st_size, &loose->bytes));
    if (loose->bytes.size == 0) {
        return FAIL(DAMAGED_STORE, "%s: the file is empty", path);
    }
    text_printf(&loose->folder, "%s", path);
    source->directory = dirname(loose->folder.data);
    source->manifest = (sill_bytes){loose->bytes.data, loose->bytes.size};
    return SUCCESS;
}

static enum outcome import(sill_pool *pool, const struct arguments *arguments,
                           const sill_source *sources, sill_transfer_stats *stats)
{
    sill_import_options chosen = SILL_IMPORT_OPTIONS_INIT;
    chosen.flags = SILL_IMPORT_VERIFY | (arguments->values[COPY] != NULL ? SILL_IMPORT_COPY : 0) |
                   (arguments->values[ALLOW_GAPS] != NULL ? SILL_IMPORT_ALLOW_GAPS : 0);
    TRY(choose_groups(arguments, &chosen.groups));
    const char *target = arguments->values[INTO];
    for (size_t i = 0; i < arguments->operand_count; i++) {
        if (is_same_file(sources[i].directory, target)) {
            return FAIL(WRONG_USAGE,
                        "%s is also a source; give --into a new folder, or rewind it with nothing "
                        "but --checkpoint ID",
                        target);
        }
    }
    sill_error error = {0};
    sill_status status = SILL_GONE;
    for (int i = 0; i < VISIT_ATTEMPTS_MAX && status == SILL_GONE; i++) {
        status =
            sill_import(pool, target, sources, arguments->operand_count, &chosen, stats, &error);
    }
    return outcome_of(status, &error);
}

static enum outcome restore_elsewhere(sill_pool *pool, const struct arguments *arguments,
                                      int64_t id, sill_transfer_stats *stats)
{
    const size_t count = arguments->operand_count;
    sill_source *sources = allocate(count, sizeof *sources);
    struct loose_manifest *manifests = allocate(count, sizeof *manifests);
    enum outcome outcome = SUCCESS;
    for (size_t i = 0; i < count && outcome == SUCCESS; i++) {
        outcome = name_source(arguments->operands[i], id, &manifests[i], &sources[i]);
    }
    if (outcome == SUCCESS) {
        outcome = import(pool, arguments, sources, stats);
    }
    for (size_t i = 0; i < count; i++) {
        text_free(&manifests[i].folder);
        text_free(&manifests[i].bytes);
    }
    free(manifests);
    free(sources);
    return outcome;
}

/* Those who rewind are often fleeing damage, so the hashes are checked before anything changes. */
static enum outcome rewind_in_place(sill_pool *pool, const char *directory, int64_t id,
                                    sill_transfer_stats *stats)
{
    sill_error error = {0};
    sill_store *store = NULL;
    sill_checkpoint_info info = SILL_CHECKPOINT_INFO_INIT;
    sill_status status = visit_open_store(pool, directory, id, SILL_STORE_VERIFY, &store, &error);
    if (status == SILL_OK) {
        status = sill_store_find_checkpoint(store, id, 0, &info, NULL, &error);
    }
    sill_store_close(store);
    stats->checkpoint_id = info.id;
    stats->files = info.files;
    stats->bytes = info.disk_bytes;
    return outcome_of(status, &error);
}

static enum outcome execute(const struct arguments *arguments)
{
    const char *target = arguments->values[INTO];
    if (arguments->operand_count == 0 || target == NULL) {
        return FAIL(WRONG_USAGE, "restore needs one or more sources, and --into DIR");
    }
    int64_t id = 0;
    TRY(visit_choose_checkpoint(arguments, CHECKPOINT, &id));
    const bool rewinds = arguments->operand_count == 1 && id != SILL_CHECKPOINT_CURRENT &&
                         arguments->values[GROUPS] == NULL &&
                         is_same_file(arguments->operands[0], target);
    sill_pool *pool = NULL;
    TRY(visit_open_pool(&pool));
    sill_transfer_stats stats = SILL_TRANSFER_STATS_INIT;
    const enum outcome outcome = rewinds ? rewind_in_place(pool, target, id, &stats)
                                         : restore_elsewhere(pool, arguments, id, &stats);
    sill_pool_close(pool);
    TRY(outcome);
    return receipt_for_transfer((struct receipt){"restored", rewinds ? "in" : "into", target,
                                                 .as_json = arguments->values[JSON] != NULL},
                                &stats);
}

const struct command restore_command = {
    .name = "restore",
    .summary = "Make a store from checkpoints of others, or rewind one",
    .synopsis = "SOURCE... --into DIR [options]",
    .description =
        "Makes a new store from a checkpoint of each source. A source is a store, which may have "
        "a running writer, or a .manifest file beside the files that it names. To rescale, run it "
        "once for each new store, with the sources and a range of groups. If the command is "
        "stopped, DIR does not open until it is repeated.",
    .options = options,
    .option_count = COUNT_OF(options),
    .examples = examples,
    .example_count = COUNT_OF(examples),
    .execute = execute,
};
