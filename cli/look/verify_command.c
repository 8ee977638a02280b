/* `sill verify`. */
#include <inttypes.h>
#include <stdlib.h>

#include "common/escape.h"
#include "common/units.h"
#include "visit.h"

enum {
    JSON
};

static const struct option options[] = {
    [JSON] = {"json", NULL, .help = "Write one JSON object.", .section = "Options"},
};

static const struct example examples[] = {
    {"Check a store", "sill verify clicks.state"},
    {"The checkpoint to go back to", "sill verify clicks.state --json | jq .newest_intact"},
};

struct findings {
    const char *directory;
    const sill_verdict *verdict;
    sill_verdict_stats stats;
    sill_checkpoint_health *checkpoints;
    size_t checkpoint_count;
    const sill_checkpoint_health *newest_intact; /* Or NULL. */
    bool current_is_spoiled;
};

static void gather(struct findings *findings)
{
    (void)sill_verdict_get_stats(findings->verdict, &findings->stats, NULL);
    sill_checkpoint_health health = SILL_CHECKPOINT_HEALTH_INIT;
    for (size_t i = 0; sill_verdict_checkpoint_at(findings->verdict, i, &health, NULL) == SILL_OK;
         i++) {
        findings->checkpoints = reallocate(findings->checkpoints, i + 1, sizeof health);
        findings->checkpoints[findings->checkpoint_count++] = health;
        findings->current_is_spoiled |= health.is_current && !health.is_intact;
    }
    for (size_t i = 0; i < findings->checkpoint_count; i++) {
        if (findings->checkpoints[i].is_intact) {
            findings->newest_intact = &findings->checkpoints[i];
        }
    }
}

/* Without the path before it, and the advice after it, which the report gives once. */
static struct slice reason_of(const sill_damage *damage)
{
    const char *name = strstr(damage->cause.message, damage->file);
    const char *colon = name != NULL ? strstr(name, ": ") : NULL;
    struct slice reason = slice_of(colon != NULL ? colon + 2 : damage->cause.message);
    return slice_split(&reason, ';');
}

static void add_id(struct text *out, const sill_checkpoint_health *health, const char *unknown)
{
    if (health != NULL && health->id >= 0) {
        text_printf(out, "%" PRId64, health->id);
    } else {
        text_add(out, slice_of(unknown));
    }
}

/* The ids of the checkpoints that the damage spoils, with commas between them. */
static void add_spoiled(struct text *out, const struct findings *findings, size_t damage,
                        const char *before_first)
{
    const char *separator = before_first;
    for (size_t i = 0; i < findings->checkpoint_count; i++) {
        const int64_t id = findings->checkpoints[i].id;
        if (id >= 0 && sill_verdict_spoils(findings->verdict, damage, i)) {
            text_printf(out, "%s%" PRId64, separator, id);
            separator = ", ";
        }
    }
}

static void add_text(struct text *out, const struct findings *findings)
{
    text_add(out, slice_of("Store "));
    escape_for_terminal(out, slice_of(findings->directory));
    text_printf(out, ": %zu checkpoint%s, %" PRIu64 " file%s, %s\n\n", findings->checkpoint_count,
                plural(findings->checkpoint_count), findings->stats.files,
                plural(findings->stats.files), size_label(findings->stats.bytes).string);
    for (size_t i = 0; i < findings->checkpoint_count; i++) {
        const sill_checkpoint_health *health = &findings->checkpoints[i];
        text_add(out, slice_of("Checkpoint "));
        add_id(out, health, "?");
        text_printf(out, " (%s%s) is %s\n", health->manifest, health->is_current ? ", current" : "",
                    health->is_intact ? "intact" : "spoiled");
    }
    sill_damage damage = SILL_DAMAGE_INIT;
    size_t count = 0;
    for (; sill_verdict_damage_at(findings->verdict, count, &damage, NULL) == SILL_OK; count++) {
        text_printf(out, "%sDamaged: %s: ", count == 0 ? "\n" : "", damage.file);
        escape_for_terminal(out, reason_of(&damage));
        add_spoiled(out, findings, count, "; it spoils checkpoint ");
        text_add_char(out, '\n');
    }
    text_printf(out, "\n%sThe newest intact checkpoint: ", count == 0 ? "No damage. " : "");
    add_id(out, findings->newest_intact, "none");
    text_add_char(out, '\n');
}

static void add_json(struct text *out, const struct findings *findings, bool is_intact)
{
    text_add(out, slice_of("{\"directory\": "));
    escape_for_json(out, slice_of(findings->directory));
    text_printf(out, ", \"intact\": %s, \"newest_intact\": ", json_boolean(is_intact));
    add_id(out, findings->newest_intact, "null");
    text_printf(out, ", \"files\": %" PRIu64 ", \"bytes\": %" PRIu64 ",\n \"checkpoints\": [",
                findings->stats.files, findings->stats.bytes);
    for (size_t i = 0; i < findings->checkpoint_count; i++) {
        const sill_checkpoint_health *health = &findings->checkpoints[i];
        text_printf(out, "%s\n  {\"id\": ", i > 0 ? "," : "");
        add_id(out, health, "null");
        text_printf(out, ", \"manifest\": \"%s\", \"current\": %s, \"intact\": %s}",
                    health->manifest, json_boolean(health->is_current),
                    json_boolean(health->is_intact));
    }
    text_add(out, slice_of("],\n \"damage\": ["));
    sill_damage damage = SILL_DAMAGE_INIT;
    for (size_t i = 0; sill_verdict_damage_at(findings->verdict, i, &damage, NULL) == SILL_OK;
         i++) {
        text_printf(out, "%s\n  {\"file\": \"%s\", \"reason\": ", i > 0 ? "," : "", damage.file);
        escape_for_json(out, reason_of(&damage));
        text_add(out, slice_of(", \"spoils\": ["));
        add_spoiled(out, findings, i, "");
        text_add(out, slice_of("]}"));
    }
    text_add(out, slice_of("]}\n"));
}

static enum outcome advise(const struct findings *findings)
{
    const char *directory = findings->directory;
    const sill_checkpoint_health *intact = findings->newest_intact;
    if (intact == NULL) {
        return FAIL(DAMAGED_STORE, "%s is damaged, and has no intact checkpoint", directory);
    }
    if (!findings->stats.has_catalog) {
        return FAIL(DAMAGED_STORE, "%s is damaged; to recover: sill restore %s/%s --into NEW_DIR",
                    directory, directory, intact->manifest);
    }
    if (!findings->current_is_spoiled) {
        return FAIL(DAMAGED_STORE, "%s is damaged, though its current checkpoint is intact",
                    directory);
    }
    return FAIL(DAMAGED_STORE,
                "%s is damaged; to recover: sill restore %s --checkpoint %" PRId64 " --into %s",
                directory, directory, intact->id, directory);
}

static enum outcome present(struct findings *findings, bool is_intact, bool as_json)
{
    gather(findings);
    struct text out = {0};
    if (as_json) {
        add_json(&out, findings, is_intact);
    } else {
        add_text(&out, findings);
    }
    const enum outcome printed = print(text_slice(&out));
    const enum outcome outcome = is_intact ? printed : advise(findings);
    text_free(&out);
    free(findings->checkpoints);
    return outcome;
}

static enum outcome execute(const struct arguments *arguments)
{
    if (arguments->operand_count != 1) {
        return FAIL(WRONG_USAGE, "verify needs one folder, such as the --state of a run");
    }
    sill_pool *pool = NULL;
    TRY(visit_open_pool(&pool));
    sill_error error = {0};
    sill_verdict *verdict = NULL;
    const sill_status status = sill_verify(pool, arguments->operands[0], &verdict, &error);
    sill_pool_close(pool);
    if (verdict == NULL) {
        return visit_outcome_of(arguments->operands[0], status, &error);
    }
    struct findings findings = {
        .directory = arguments->operands[0], .verdict = verdict, .stats = SILL_VERDICT_STATS_INIT};
    const enum outcome outcome =
        present(&findings, status == SILL_OK, arguments->values[JSON] != NULL);
    sill_verdict_close(verdict);
    return outcome;
}

const struct command verify_command = {
    .name = "verify",
    .summary = "Read every checksum of a store, and name what is damaged",
    .synopsis = "DIR [options]",
    .description =
        "Reads all that the kept checkpoints need. It names each damaged file with the "
        "checkpoints that it spoils, and the newest checkpoint that is intact. It changes "
        "nothing, works on a store that does not open, and a writer may run meanwhile.",
    .options = options,
    .option_count = COUNT_OF(options),
    .examples = examples,
    .example_count = COUNT_OF(examples),
    .execute = execute,
};
