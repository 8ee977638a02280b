#include "census.h"

#include <stdlib.h>

#include "common/fingerprint.h"
#include "sieve.h"

enum {
    MERGED_RUNS_MAX = 256, /* More would not all keep a block in memory. */
    SPARE_CANDIDATES = 256
};

struct census {
    struct survey *survey;
    struct table_survey *table;
    bool is_first_pass;
    void (*end_stretch)(struct census *census);

    /* The present stretch of rows that have one key. */
    uint32_t group;
    struct text key;
    struct weight weight;

    struct sieve sieve;
    struct large_key *candidates; /* One for each grain that the sieve has kept. */
};

static void weight_add(struct weight *sum, struct weight more)
{
    sum->bytes += more.bytes;
    sum->entries += more.entries;
    sum->items += more.items;
}

static bool would_be_listed(const struct survey *survey, uint64_t bytes)
{
    return survey->key_count < survey->request.keys_wanted ||
           bytes > survey->keys[survey->key_count - 1].weight.bytes;
}

static void list_key(struct survey *survey, const struct large_key *key)
{
    survey->key_count += survey->key_count < survey->request.keys_wanted;
    size_t at = survey->key_count - 1;
    for (; at > 0 && survey->keys[at - 1].weight.bytes < key->weight.bytes; at--) {
        survey->keys[at] = survey->keys[at - 1];
    }
    survey->keys[at] = *key;
}

static void add_stretch(struct large_key *key, const struct census *census)
{
    key->table = census->table;
    key->group = census->group;
    key->size = census->key.size;
    weight_add(&key->weight, census->weight);
    memcpy(key->start, text_slice(&census->key).data, large_key_start(key).size);
}

static uint64_t hash_of_key(const struct census *census)
{
    return fingerprint_of(text_slice(&census->key)).hash + census->group;
}

static void list_stretch(struct census *census)
{
    if (would_be_listed(census->survey, census->weight.bytes)) {
        struct large_key key = {0};
        add_stretch(&key, census);
        list_key(census->survey, &key);
    }
}

static void sift_stretch(struct census *census)
{
    sieve_add(&census->sieve, hash_of_key(census), census->weight.bytes);
}

static void weigh_stretch(struct census *census)
{
    const size_t index = sieve_find(&census->sieve, hash_of_key(census));
    if (index < census->sieve.count) {
        add_stretch(&census->candidates[index], census);
    }
}

static void end_stretch(struct census *census)
{
    if (census->weight.items > 0) {
        census->end_stretch(census);
    }
    census->weight = (struct weight){0};
}

static bool count_row(void *context, const sill_row *row, uint64_t value_size)
{
    struct census *census = context;
    struct table_survey *table = census->table;
    const sill_address *address = &row->address;
    const struct sight sight = lens_apply(&table->lens, address);
    struct weight weight = {.bytes = value_size, .items = 1};
    if (row->item == 0) {
        weight.bytes += address->key.size + address->field.size;
        weight.entries = 1;
        if (address->group != census->group || !slice_equal(sight.key, text_slice(&census->key))) {
            end_stretch(census);
            census->group = address->group;
            census->key.size = 0;
            text_add(&census->key, sight.key);
        }
    }
    weight_add(&census->weight, weight);
    if (census->is_first_pass) {
        weight_add(&table->live, weight);
    }
    if (census->is_first_pass && table->timeline_is_of_entries) {
        timeline_add(&table->timeline, sight.time, weight.bytes, weight.entries);
    }
    return true;
}

static sill_status pass(struct census *census, uint32_t flags, void (*use)(struct census *),
                        sill_error *error)
{
    const sill_range all = SILL_RANGE_ALL;
    census->end_stretch = use;
    const sill_status status =
        sill_table_peek(census->table->table, &all, flags, count_row, census, error);
    end_stretch(census);
    census->is_first_pass = false;
    return status;
}

static sill_status sift_and_weigh(struct census *census, sill_error *error)
{
    struct survey *survey = census->survey;
    census->sieve = sieve_new(census->table->records);
    sill_status status = pass(census, 0, sift_stretch, error);
    if (status != SILL_OK || !would_be_listed(survey, census->table->live.bytes)) {
        return status;
    }
    const uint64_t bound =
        sieve_keep(&census->sieve, survey->request.keys_wanted + SPARE_CANDIDATES);
    survey->unlisted_bytes_max =
        bound > survey->unlisted_bytes_max ? bound : survey->unlisted_bytes_max;
    census->candidates = allocate(census->sieve.count, sizeof *census->candidates);
    status = pass(census, 0, weigh_stretch, error);
    for (size_t i = 0; i < census->sieve.count && status == SILL_OK; i++) {
        if (would_be_listed(survey, census->candidates[i].weight.bytes)) {
            list_key(survey, &census->candidates[i]);
        }
    }
    return status;
}

static bool can_bring_keys_together(const struct table_survey *table)
{
    return (table->info.flags & SILL_TABLE_TIME_MAJOR) == 0 &&
           (table->bucket_count <= 1 || table->runs <= MERGED_RUNS_MAX);
}

sill_status census_take(struct survey *survey, struct table_survey *table, sill_error *error)
{
    struct census census = {.survey = survey, .table = table, .is_first_pass = true};
    const sill_status status = can_bring_keys_together(table)
                                   ? pass(&census, SILL_SCAN_ACROSS_BUCKETS, list_stretch, error)
                                   : sift_and_weigh(&census, error);
    weight_add(&survey->live, table->live);
    free(census.candidates);
    sieve_free(&census.sieve);
    text_free(&census.key);
    return status;
}
