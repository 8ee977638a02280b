/* The earliest entries over all groups of a time-major table.
 *
 * A bucket is sorted by group first, and a cursor for every group would not fit any budget. So the
 * groups are walked in turn, each only as far as it can still beat the worst of the best so far.
 * That picks how many rows each group gives; a second walk copies them.
 *
 * The first try goes only as far as the active table is in order, which most often fills the page
 * or covers all that is due. Only a second has it sort more of what it has deferred. */
#include <stdlib.h>

#include "store/deferred.h"
#include "store/floor.h"
#include "store/page.h"
#include "store/sort.h"

enum {
    DEFERRED_PER_GROUP_MIN = 64
};

struct pick {
    int64_t time;
    uint32_t group;
};

struct choosing {
    sill_table *table;
    size_t bucket;
    struct floor *floors;
    sill_groups groups;
    int64_t time_last;
    int64_t time_to_sort;  /* This try has the active table in order at least so far. */
    int64_t time_searched; /* Its walks end here. */
    size_t wanted;
    struct pick *picks; /* A heap with the latest on top. */
    size_t count;
    size_t capacity;
};

static bool is_earlier(struct pick a, struct pick b)
{
    return a.time != b.time ? a.time < b.time : a.group < b.group;
}

static bool can_take(const struct choosing *choosing, struct pick pick)
{
    return pick.time <= choosing->time_last &&
           (choosing->count < choosing->wanted || is_earlier(pick, choosing->picks[0]));
}

static sill_status take(struct choosing *choosing, struct pick pick, sill_error *error)
{
    size_t at = 0;
    if (choosing->count < choosing->wanted) {
        if (!ARRAY_RESERVE(&choosing->table->store->pool->work_heap, choosing->picks,
                           choosing->capacity, choosing->count + 1)) {
            return error_no_memory(error);
        }
        for (at = choosing->count++; at > 0 && is_earlier(choosing->picks[(at - 1) / 2], pick);
             at = (at - 1) / 2) {
            choosing->picks[at] = choosing->picks[(at - 1) / 2];
        }
    } else {
        struct pick *picks = choosing->picks;
        for (size_t child = 1; child < choosing->count; at = child, child = 2 * at + 1) {
            child += child + 1 < choosing->count && is_earlier(picks[child], picks[child + 1]);
            if (!is_earlier(pick, picks[child])) {
                break;
            }
            picks[at] = picks[child];
        }
    }
    choosing->picks[at] = pick;
    return SILL_OK;
}

static struct hot *active_table(const struct choosing *choosing)
{
    return choosing->table->contents.buckets[choosing->bucket]->active;
}

static sill_status sort_active(struct choosing *choosing, sill_error *error)
{
    struct hot *active = active_table(choosing);
    if (active != NULL) {
        store_reader_end_pause(&choosing->table->store->reader);
        TRY(hot_sort_spans(active, choosing->time_to_sort, error));
        choosing->time_searched = hot_sorted_through(active);
    }
    return SILL_OK;
}

/* Starts at the group's floor, and raises it to the first live entry, or past the search. */
static sill_status start_group(struct choosing *choosing, uint32_t group, struct walk *walk,
                               sill_error *error)
{
    TRY(sort_active(choosing, error));
    sill_range range = SILL_RANGE_ALL;
    range.group_first = range.group_last = group;
    range.time_last = choosing->time_searched;
    struct floor *floor = &choosing->floors[group];
    const sill_address lowest = floor_address(floor, group);
    const struct bound from = bound_beside(&lowest, COMPONENT_COUNT, false);
    TRY(walk_init(walk, choosing->table, &range, false, error));
    TRY(walk_start(walk, choosing->bucket, 1, &from, error));
    if (walk_is_valid(walk)) {
        floor_set(floor, merger_address(walk->merger));
    } else if (range.time_last == INT64_MAX) {
        floor->empty = true;
    } else if (floor->time <= range.time_last) {
        *floor = (struct floor){.time = range.time_last + 1};
    }
    return SILL_OK;
}

static sill_status pick_from_group(struct choosing *choosing, uint32_t group, sill_error *error)
{
    const struct floor *floor = &choosing->floors[group];
    if (floor->empty || !can_take(choosing, (struct pick){floor->time, group})) {
        return SILL_OK;
    }
    struct walk walk;
    TRY(start_group(choosing, group, &walk, error));
    while (walk_is_valid(&walk)) {
        const struct pick pick = {merger_address(walk.merger)->time, group};
        if (!can_take(choosing, pick)) {
            break;
        }
        TRY(take(choosing, pick, error));
        TRY(walk_next(&walk, error));
    }
    walk_end(&walk);
    return SILL_OK;
}

static sill_status copy_group(struct choosing *choosing, uint32_t group, size_t count,
                              struct page_writer *writer, sill_error *error)
{
    struct walk walk;
    TRY(start_group(choosing, group, &walk, error));
    while (walk_is_valid(&walk) && merger_address(walk.merger)->time <= choosing->time_last) {
        TRY(page_add_value(writer, &walk, error));
        if (--count == 0) {
            break;
        }
        TRY(walk_next(&walk, error));
    }
    walk_end(&walk);
    return SILL_OK;
}

static int by_group(const void *a, const void *b)
{
    return COMPARE(((const struct pick *)a)->group, ((const struct pick *)b)->group);
}

static int by_time(const void *a, const void *b)
{
    const sill_address *left = &((const sill_row *)a)->address;
    const sill_address *right = &((const sill_row *)b)->address;
    return left->time != right->time ? COMPARE(left->time, right->time)
                                     : address_compare(TIME_MAJOR, left, right);
}

static sill_status pick_from_all(struct choosing *choosing, sill_error *error)
{
    /* The group that looks earliest goes first, since it rules out the most. */
    const sill_groups groups = choosing->groups;
    const struct floor *floors = choosing->floors;
    uint32_t best = groups.first;
    for (uint32_t group = best + 1; group < groups.end; group++) {
        if (floors[best].empty ||
            (!floors[group].empty && floors[group].time < floors[best].time)) {
            best = group;
        }
    }
    choosing->count = 0;
    TRY(pick_from_group(choosing, best, error));
    for (uint32_t group = groups.first; group < groups.end; group++) {
        TRY(group != best ? pick_from_group(choosing, group, error) : SILL_OK);
    }
    return SILL_OK;
}

static sill_status try_bucket(struct choosing *choosing, int64_t time_to_sort,
                              struct page_writer *writer, sill_error *error)
{
    choosing->time_to_sort = time_to_sort;
    choosing->time_searched = INT64_MAX;
    const size_t first_row = writer->page->count;
    choosing->wanted = writer->rows_max - first_row;
    if (choosing->table->store->groups.count == 1) {
        const struct floor *floor = choosing->floors;
        return floor->empty || floor->time > choosing->time_last
                   ? SILL_OK
                   : copy_group(choosing, 0, choosing->wanted, writer, error);
    }
    TRY(pick_from_all(choosing, error));
    if (choosing->count == 0) {
        return SILL_OK;
    }
    qsort(choosing->picks, choosing->count, sizeof *choosing->picks, by_group);
    for (size_t start = 0, end = 0; start < choosing->count; start = end) {
        const uint32_t group = choosing->picks[start].group;
        while (end < choosing->count && choosing->picks[end].group == group) {
            end++;
        }
        TRY(copy_group(choosing, group, end - start, writer, error));
    }
    qsort(page_rows(writer->page) + first_row, writer->page->count - first_row, sizeof(sill_row),
          by_time);
    return SILL_OK;
}

static sill_status copy_bucket(struct choosing *choosing, struct page_writer *writer,
                               sill_error *error)
{
    const size_t first_row = writer->page->count;
    TRY(try_bucket(choosing, INT64_MIN, writer, error));
    if (page_is_full(writer) || choosing->time_searched >= choosing->time_last) {
        return SILL_OK;
    }
    /* No floor passes a deferred entry, so reaching one may cost a walk in every group. */
    struct hot *active = active_table(choosing);
    const size_t group_count = choosing->groups.end - choosing->groups.first;
    if (active != NULL && active->deferred.count < DEFERRED_PER_GROUP_MIN * group_count) {
        deferred_give_up(active);
    }
    writer->page->count = first_row;
    return try_bucket(choosing, choosing->time_last, writer, error);
}

static sill_status make_floors(sill_store *store, struct bucket *bucket, sill_error *error)
{
    if (bucket->floors != NULL) {
        return SILL_OK;
    }
    bucket->floors = heap_alloc(store->heap, store->groups.count * sizeof *bucket->floors);
    if (bucket->floors == NULL) {
        return error_no_memory(error);
    }
    for (uint32_t group = 0; group < store->groups.count; group++) {
        bucket->floors[group] = (struct floor){.time = bucket->times.first,
                                               .empty = !groups_hold(store->groups.owned, group)};
    }
    return SILL_OK;
}

static sill_status choose_groups(struct choosing *choosing, sill_error *error)
{
    const sill_groups owned = choosing->table->store->groups.owned;
    const sill_groups given = choosing->groups;
    if (given.first == 0 && given.end == 0) {
        choosing->groups = owned;
    } else if (given.first >= given.end || given.first < owned.first || given.end > owned.end) {
        return error_set(error, SILL_INVALID,
                         "the groups [%u, %u) are not some of the store's, which are [%u, %u)",
                         given.first, given.end, owned.first, owned.end);
    }
    return SILL_OK;
}

static sill_status find_earliest(struct choosing *choosing, struct page_writer *writer,
                                 sill_error *error)
{
    sill_table *table = choosing->table;
    const struct contents *contents = &table->contents;
    if (contents->schema->order != TIME_MAJOR || schema_reads_as_list(contents->schema)) {
        return error_set(error, SILL_INVALID,
                         "table \"%s\" must be SILL_TABLE_TIME_MAJOR, and hold no lists",
                         table->name);
    }
    TRY(choose_groups(choosing, error));
    for (; choosing->bucket < contents->bucket_count && !page_is_full(writer); choosing->bucket++) {
        struct bucket *bucket = contents->buckets[choosing->bucket];
        if (bucket->times.first > choosing->time_last) {
            break;
        }
        TRY(make_floors(table->store, bucket, error));
        choosing->floors = bucket->floors;
        TRY(copy_bucket(choosing, writer, error));
    }
    return SILL_OK;
}

sill_status sill_table_earliest(sill_table *table, sill_groups groups, int64_t time_last,
                                uint32_t rows_max, sill_page *page, sill_error *error)
{
    REQUIRE_ARGUMENT(page, error);
    struct page_writer writer = page_begin(page, rows_max, SIZE_MAX);
    TRY(table_lock_for_reading(table, error));
    struct choosing choosing = {.table = table, .groups = groups, .time_last = time_last};
    const sill_status status = find_earliest(&choosing, &writer, error);
    ARRAY_FREE(&table->store->pool->work_heap, choosing.picks, choosing.capacity);
    return page_end(&writer, table_end_reading(table, status, error));
}
