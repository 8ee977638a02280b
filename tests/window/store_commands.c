/* Commands for one counted table, whose buckets are 10 long, and the checkpoints of its store.
 *
 *     table               a new store
 *     put ENTRY...        in x:4@10 the key is x, the value 4 and the time 10
 *     delete ENTRY...     such as x@10
 *     purge TIME
 *     series COUNT        for each i from 0: puts k:i@i, and takes checkpoint i
 *     checkpoint ID, begin ID, finish, commit ID, rewind ID
 *     crash               closes the store and opens it again
 *     entries, kept, files
 *
 * These scripts take their own checkpoints. So the way of restoring crashes after each command that
 * leaves nothing unsaved. */
#include "script.h"

enum {
    ENTRIES_SHOWN_MAX = 8
};

static sill_table *table_of(struct script *script)
{
    sill_table_options options = SILL_TABLE_OPTIONS_INIT;
    options.flags = SILL_TABLE_COUNTED;
    options.bucket_span = 10;
    sill_table *table;
    OK(sill_table_open(script->job.store, "table", &options, &table, &test_error));
    return table;
}

static void after_writing(struct script *script)
{
    if (script->way != AS_IT_IS) {
        OK(sill_store_spill(script->job.store, &test_error));
        OK(sill_store_settle(script->job.store, &test_error));
    }
}

static void run_crash(struct script *script)
{
    job_crash(&script->job);
}

static void after_saving(struct script *script)
{
    if (script->way == RESTORING) {
        run_crash(script);
    }
}

static void run_table(struct script *script)
{
    job_end(&script->job);
    job_start(&script->job);
}

static void run_put(struct script *script)
{
    for (char *word = next_word(script); word != NULL; word = next_word(script)) {
        const char *key = strsep(&word, ":");
        const char *value = strsep(&word, "@");
        const sill_address address = {.key = text(key), .time = parse_number(word)};
        OK(sill_table_put(table_of(script), &address, text(value), &test_error));
        after_writing(script);
    }
}

static void run_delete(struct script *script)
{
    for (char *word = next_word(script); word != NULL; word = next_word(script)) {
        const char *key = strsep(&word, "@");
        const sill_address address = {.key = text(key), .time = parse_number(word)};
        OK(sill_table_delete(table_of(script), &address, &test_error));
        after_writing(script);
    }
}

static void run_purge(struct script *script)
{
    OK(sill_table_purge(table_of(script), parse_number(next_word(script)), &test_error));
    after_writing(script);
}

static void run_series(struct script *script)
{
    const int64_t count = parse_number(next_word(script));
    for (int64_t i = 0; i < count; i++) {
        char value[24];
        (void)snprintf(value, sizeof value, "%" PRId64, i);
        const sill_address address = {.key = text("k"), .time = i};
        OK(sill_table_put(table_of(script), &address, text(value), &test_error));
        after_writing(script);
        OK(sill_store_checkpoint(script->job.store, i, text(""), &test_error));
    }
    after_saving(script);
}

static void run_begin(struct script *script)
{
    OK(sill_checkpoint_begin(script->job.store, parse_number(next_word(script)), text(""),
                             &script->begun, &test_error));
}

static void run_finish(struct script *script)
{
    OK(sill_checkpoint_finish(script->begun, NULL, &test_error));
}

static void run_checkpoint(struct script *script)
{
    run_begin(script);
    run_finish(script);
    after_saving(script);
}

static void run_commit(struct script *script)
{
    OK(sill_store_commit(script->job.store, parse_number(next_word(script)), &test_error));
    after_saving(script);
}

static void run_rewind(struct script *script)
{
    const int64_t id = parse_number(next_word(script));
    const sill_status status = sill_store_restore(script->job.store, id, 0, &test_error);
    if (status != SILL_OK) {
        PRINT(script, "%s\n", sill_status_name(status));
    }
    after_saving(script);
}

static void run_entries(struct script *script)
{
    const sill_scan scan = SILL_SCAN_INIT;
    sill_page page = {0};
    uint64_t count;
    OK(sill_table_scan(table_of(script), &scan, NULL, &page, &test_error));
    OK(sill_table_count(table_of(script), &count, &test_error));
    REQUIRE(count == page.count, "the count is %" PRIu64 ", not %zu", count, page.count);
    PRINT(script, "%zu entries", page.count);
    for (size_t i = 0; i < page.count; i++) {
        const sill_row *row = &page.rows[i];
        if (page.count <= ENTRIES_SHOWN_MAX || i == 0 || i == page.count - 1) {
            PRINT(script, " %.*s:%.*s@%" PRId64, (int)row->address.key.size,
                  (const char *)row->address.key.data, (int)row->value.size,
                  (const char *)row->value.data, row->address.time);
        } else if (i == 1) {
            PRINT(script, " ...");
        }
    }
    PRINT(script, "\n");
    sill_page_free(&page);
}

static void run_kept(struct script *script)
{
    sill_checkpoint_info info = SILL_CHECKPOINT_INFO_INIT;
    PRINT(script, "checkpoints");
    for (size_t i = 0; sill_store_checkpoint_at(script->job.store, i, &info, NULL) == SILL_OK;
         i++) {
        PRINT(script, " %" PRId64, info.id);
    }
    PRINT(script, "\n");
}

static void run_files(struct script *script)
{
    OK(sill_store_settle(script->job.store, &test_error));
    PRINT(script, "%s files\n", job_stats(&script->job).files > 0 ? "some" : "no");
}

const struct command store_commands[] = {
    {"table", run_table},   {"put", run_put},       {"delete", run_delete},
    {"purge", run_purge},   {"series", run_series}, {"checkpoint", run_checkpoint},
    {"begin", run_begin},   {"finish", run_finish}, {"commit", run_commit},
    {"rewind", run_rewind}, {"crash", run_crash},   {"entries", run_entries},
    {"kept", run_kept},     {"files", run_files},   {NULL, NULL},
};
