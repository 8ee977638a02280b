#include "recovery/rescale.h"

#include <stdlib.h>

/* What one source has of a table. */
struct table_piece {
    const struct rescale_source *source;
    struct manifest_table table;
};

struct run_piece {
    sill_bytes table_name;
    struct manifest_bucket bucket; /* Its entries count with the first run only. */
    size_t age;
    struct run *run;
};

struct pieces {
    struct heap *heap;
    struct table_piece *tables;
    size_t table_count;
    size_t table_capacity;
    struct run_piece *runs;
    size_t run_count;
    size_t run_capacity;
};

/* Sets `was_cut` if the run has groups that are not taken. */
static sill_status gather_run(struct pieces *pieces, struct rescale_source *source,
                              struct run_piece piece, bool *was_cut, sill_error *error)
{
    /* A run's times are stored less its base and written back so, whatever that is. */
    if (!ARRAY_RESERVE(pieces->heap, pieces->runs, pieces->run_capacity, pieces->run_count + 1) ||
        (piece.run = run_new(pieces->heap, &(struct run_format){0})) == NULL) {
        return error_no_memory(error);
    }
    struct run *run = piece.run;
    const sill_status status = manifest_get_run(&source->manifest, run, error);
    const sill_groups had = {run->group_first, run->group_last + 1};
    const sill_groups taken = groups_common(had, source->groups);
    *was_cut |= !groups_equal(had, taken);
    if (status != SILL_OK || groups_are_empty(taken)) {
        run_free(run);
        return status;
    }
    run_clip(run, taken.first, taken.end - 1);
    piece.age = pieces->run_count;
    pieces->runs[pieces->run_count++] = piece;
    return SILL_OK;
}

static sill_status gather_bucket(struct pieces *pieces, struct rescale_source *source,
                                 sill_bytes table_name, sill_error *error)
{
    struct manifest_bucket bucket;
    TRY(manifest_get_bucket(&source->manifest, &bucket, error));
    const struct run_piece piece = {.table_name = table_name, .bucket.number = bucket.number};
    const size_t first = pieces->run_count;
    for (size_t i = 0; i < bucket.run_count; i++) {
        TRY(gather_run(pieces, source, piece, &bucket.uncounted, error));
    }
    if (pieces->run_count > first) {
        pieces->runs[first].bucket = bucket;
    }
    return SILL_OK;
}

static sill_status gather(struct pieces *pieces, struct rescale_source *source, sill_error *error)
{
    for (size_t i = 0; i < source->manifest.table_count; i++) {
        struct manifest_table table;
        TRY(manifest_get_table(&source->manifest, &table, error));
        if (!ARRAY_RESERVE(pieces->heap, pieces->tables, pieces->table_capacity,
                           pieces->table_count + 1)) {
            return error_no_memory(error);
        }
        pieces->tables[pieces->table_count++] = (struct table_piece){source, table};
        for (size_t bucket = 0; bucket < table.bucket_count; bucket++) {
            TRY(gather_bucket(pieces, source, table.name, error));
        }
    }
    return SILL_OK;
}

static int by_name_and_group(const void *a, const void *b)
{
    const struct table_piece *left = a;
    const struct table_piece *right = b;
    const int by_name = bytes_compare(left->table.name, right->table.name);
    return by_name != 0 ? by_name : COMPARE(left->source, right->source);
}

static int by_table_bucket_and_age(const void *a, const void *b)
{
    const struct run_piece *left = a;
    const struct run_piece *right = b;
    const int by_name = bytes_compare(left->table_name, right->table_name);
    const int by_bucket = COMPARE(left->bucket.number, right->bucket.number);
    if (by_name != 0 || by_bucket != 0) {
        return by_name != 0 ? by_name : by_bucket;
    }
    return COMPARE(left->age, right->age);
}

/* Joins the shares of several sources, and leaves the groups between them empty. */
struct joiner {
    struct shares_builder shares;
    uint32_t end;
};

static struct joiner joiner_new(struct heap *heap, const struct manifest *result)
{
    return (struct joiner){{.bytes = buffer_on(heap)}, result->groups.owned.first};
}

/* For horizons, `lowest` is that of all the source's groups. Else it is NULL. */
static void join(struct joiner *joiner, const struct rescale_source *source, sill_bytes shares,
                 const int64_t *lowest)
{
    for (uint32_t group = source->groups.first; group < source->groups.end; group = joiner->end) {
        if (joiner->end < group) {
            shares_add(&joiner->shares, group, (sill_bytes){NULL, 0});
        }
        const struct share share = shares_find(shares, source->manifest.groups.owned, group);
        const int64_t horizon = lowest != NULL ? share_horizon(share, *lowest) : 0;
        joiner->end = groups_common(share.groups, source->groups).end;
        shares_add(&joiner->shares, joiner->end,
                   lowest != NULL ? (sill_bytes){&horizon, sizeof horizon} : share.value);
    }
}

static void set_horizons(struct manifest_table *table, sill_bytes horizons, sill_groups owned)
{
    const struct horizon_span span = shares_horizon_span(horizons, owned, INT64_MIN);
    table->horizon = span.lowest;
    table->horizons = span.lowest < span.highest ? horizons : (sill_bytes){NULL, 0};
}

static sill_status check_alike(const struct table_piece *first, const struct table_piece *other,
                               sill_error *error)
{
    const struct manifest_table *a = &first->table;
    const struct manifest_table *b = &other->table;
    const char *difference = a->flags != b->flags ? "flags" : NULL;
    difference = a->bucket_span != b->bucket_span ? "bucket span" : difference;
    difference = !bytes_equal(a->combiner_name, b->combiner_name) ? "combiner" : difference;
    difference = a->rule != b->rule ? "rule" : difference;
    if (difference == NULL) {
        return SILL_OK;
    }
    return error_set(error, SILL_INVALID, "table \"%.*s\" differs in its %s between %s and %s",
                     (int)a->name.size, (const char *)a->name.data, difference,
                     first->source->directory, other->source->directory);
}

static sill_status put_table(struct manifest *result, const struct table_piece *pieces,
                             size_t count, size_t bucket_count, sill_error *error)
{
    struct joiner metadata = joiner_new(result->bytes.heap, result);
    struct joiner horizons = metadata;
    sill_status status = SILL_OK;
    for (size_t i = 0; i < count && status == SILL_OK; i++) {
        const struct manifest_table *table = &pieces[i].table;
        join(&metadata, pieces[i].source, table->metadata, NULL);
        join(&horizons, pieces[i].source, table->horizons, &table->horizon);
        status = check_alike(&pieces[0], &pieces[i], error);
    }
    status = status == SILL_OK ? buffer_status(&metadata.shares.bytes, error) : status;
    status = status == SILL_OK ? buffer_status(&horizons.shares.bytes, error) : status;
    if (status == SILL_OK) {
        struct manifest_table table = pieces[0].table;
        table.metadata = buffer_bytes(&metadata.shares.bytes);
        table.bucket_count = bucket_count;
        set_horizons(&table, buffer_bytes(&horizons.shares.bytes), result->groups.owned);
        manifest_put_table(result, &table);
    }
    buffer_free(&metadata.shares.bytes);
    buffer_free(&horizons.shares.bytes);
    return status;
}

static void put_buckets(struct manifest *result, const struct run_piece *runs, size_t first,
                        size_t end)
{
    while (first < end) {
        struct manifest_bucket bucket = {.number = runs[first].bucket.number};
        for (size_t i = first; i < end && runs[i].bucket.number == bucket.number; i++) {
            bucket.entry_count += runs[i].bucket.entry_count;
            bucket.uncounted |= runs[i].bucket.uncounted;
            bucket.run_count++;
        }
        manifest_put_bucket(result, &bucket);
        for (size_t i = 0; i < bucket.run_count; i++) {
            manifest_put_run(result, runs[first++].run);
        }
    }
}

/* How many pieces from `first` on are of one table. */
static size_t count_alike(const struct pieces *pieces, size_t first)
{
    size_t end = first + 1;
    while (end < pieces->table_count &&
           bytes_equal(pieces->tables[end].table.name, pieces->tables[first].table.name)) {
        end++;
    }
    return end - first;
}

static sill_status put_tables(struct manifest *result, const struct pieces *pieces,
                              sill_error *error)
{
    const struct run_piece *runs = pieces->runs;
    size_t end = 0;
    for (size_t table = 0; table < pieces->table_count; table += count_alike(pieces, table)) {
        const sill_bytes name = pieces->tables[table].table.name;
        const size_t first = end;
        size_t bucket_count = 0;
        for (; end < pieces->run_count && bytes_equal(runs[end].table_name, name); end++) {
            bucket_count += end == first || runs[end].bucket.number != runs[end - 1].bucket.number;
        }
        TRY(put_table(result, &pieces->tables[table], count_alike(pieces, table), bucket_count,
                      error));
        put_buckets(result, runs, first, end);
    }
    return SILL_OK;
}

static sill_status put_header(struct manifest *result, const struct pieces *pieces,
                              const struct rescale_source *sources, size_t source_count,
                              sill_error *error)
{
    for (size_t i = 0; i < pieces->run_count; i++) {
        TRY(file_list_add_run(&result->files, pieces->runs[i].run, error));
    }
    size_t table_count = 0;
    for (size_t table = 0; table < pieces->table_count; table += count_alike(pieces, table)) {
        table_count++;
    }
    if (table_count > SILL_TABLES_MAX) {
        return error_set(error, SILL_LIMIT,
                         "the sources have %zu tables, past the limit of %u (SILL_TABLES_MAX)",
                         table_count, SILL_TABLES_MAX);
    }
    struct joiner metadata = joiner_new(pieces->heap, result);
    for (size_t i = 0; i < source_count; i++) {
        join(&metadata, &sources[i], sources[i].manifest.metadata, NULL);
    }
    const sill_status status = buffer_status(&metadata.shares.bytes, error);
    manifest_put_header(result, buffer_bytes(&metadata.shares.bytes), table_count);
    buffer_free(&metadata.shares.bytes);
    return status;
}

static sill_status combine(struct pieces *pieces, struct rescale_source *sources,
                           size_t source_count, struct manifest *result, sill_error *error)
{
    for (size_t i = 0; i < source_count; i++) {
        TRY(gather(pieces, &sources[i], error));
    }
    if (pieces->table_count > 1) {
        qsort(pieces->tables, pieces->table_count, sizeof *pieces->tables, by_name_and_group);
    }
    if (pieces->run_count > 1) {
        qsort(pieces->runs, pieces->run_count, sizeof *pieces->runs, by_table_bucket_and_age);
    }
    TRY(put_header(result, pieces, sources, source_count, error));
    TRY(put_tables(result, pieces, error));
    return manifest_finish(result, error);
}

sill_status rescale(struct rescale_source *sources, size_t source_count, struct manifest *result,
                    sill_error *error)
{
    struct pieces pieces = {.heap = result->files.heap};
    const sill_status status = combine(&pieces, sources, source_count, result, error);
    for (size_t i = 0; i < pieces.run_count; i++) {
        run_free(pieces.runs[i].run);
    }
    ARRAY_FREE(pieces.heap, pieces.runs, pieces.run_capacity);
    ARRAY_FREE(pieces.heap, pieces.tables, pieces.table_capacity);
    return status;
}
