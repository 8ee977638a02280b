/* Commands for a table of lists, whose buckets are 40 long, in stores that share out eight groups.
 *
 *     stores END...       new stores, whose groups end there
 *     append ITEM...      in 3:x@10 the group is 3, the item x and the time 10
 *     cut STORE TIME      purges one store
 *     rescale END...
 *     lists */
#include "script.h"

static sill_table *lists_of(struct script *script, size_t store)
{
    sill_table_options options = SILL_TABLE_OPTIONS_INIT;
    options.rule = SILL_RULE_APPEND;
    options.bucket_span = 40;
    sill_table *table;
    OK(sill_table_open(script->cluster.stores[store], "lists", &options, &table, &test_error));
    return table;
}

static void after_writing(struct script *script, size_t store)
{
    if (script->way == SPILLING) {
        OK(sill_store_spill(script->cluster.stores[store], &test_error));
        OK(sill_store_settle(script->cluster.stores[store], &test_error));
    } else if (script->way == RESTORING) {
        cluster_reopen(&script->cluster);
    }
}

static struct split parse_split(struct script *script)
{
    struct split split = {{0}};
    for (size_t i = 0; i < CLUSTER_STORES_MAX && script->words != NULL; i++) {
        split.ends[i] = (uint32_t)parse_number(next_word(script));
    }
    return split;
}

static void run_stores(struct script *script)
{
    cluster_close(&script->cluster);
    script->cluster = cluster_open(parse_split(script));
}

static void run_append(struct script *script)
{
    for (char *word = next_word(script); word != NULL; word = next_word(script)) {
        sill_address address = {.group = (uint32_t)parse_number(strsep(&word, ":"))};
        const char *item = strsep(&word, "@");
        address.time = parse_number(word);
        const size_t store = cluster_owner(&script->cluster, address.group);
        const sill_status status =
            sill_table_append(lists_of(script, store), &address, text(item), &test_error);
        if (status != SILL_OK) {
            PRINT(script, "%s is %s\n", item, sill_status_name(status));
        }
        after_writing(script, store);
    }
}

static void run_cut(struct script *script)
{
    const size_t store = (size_t)parse_number(next_word(script));
    OK(sill_table_purge(lists_of(script, store), parse_number(next_word(script)), &test_error));
    after_writing(script, store);
}

static void run_rescale(struct script *script)
{
    cluster_rescale(&script->cluster, parse_split(script));
}

static void run_lists(struct script *script)
{
    sill_scan scan = SILL_SCAN_INIT;
    scan.flags = SILL_SCAN_ACROSS_BUCKETS;
    sill_page page = {0};
    for (size_t store = 0; store < script->cluster.count; store++) {
        OK(sill_table_scan(lists_of(script, store), &scan, NULL, &page, &test_error));
        PRINT(script, "store %zu has", store);
        for (size_t i = 0; i < page.count; i++) {
            const sill_row *row = &page.rows[i];
            PRINT(script, " %" PRIu32 ":%.*s@%" PRId64, row->address.group, (int)row->value.size,
                  (const char *)row->value.data, row->address.time);
        }
        PRINT(script, "\n");
    }
    sill_page_free(&page);
}

const struct command rescale_commands[] = {
    {"stores", run_stores},   {"append", run_append}, {"cut", run_cut},
    {"rescale", run_rescale}, {"lists", run_lists},   {NULL, NULL},
};
