#include "spill/run.h"

#include "base/hash.h"
#include "spill/directory.h"
#include "spill/prefix.h"

struct run *run_new(struct heap *heap, const struct run_format *format)
{
    struct run *run = heap_alloc(heap, sizeof *run);
    if (run != NULL) {
        *run = (struct run){.heap = heap, .format = *format};
    }
    return run;
}

sill_status run_add_part(struct run *run, struct run_file *file, uint32_t index, sill_bytes fence,
                         sill_error *error)
{
    if (!ARRAY_RESERVE(run->heap, run->parts, run->part_capacity, run->part_count + 1)) {
        return error_no_memory(error);
    }
    struct run_part part = {.index = index};
    if (run->part_count > 0 || run->is_tail) {
        void *copy = heap_alloc(run->heap, fence.size);
        if (copy == NULL) {
            return error_no_memory(error);
        }
        bytes_copy(copy, fence);
        part.fence = (sill_bytes){copy, fence.size};
    }
    part.file = run_file_retain(file);
    run->parts[run->part_count++] = part;
    return SILL_OK;
}

sill_status run_join(struct run *run, const struct run *tail, sill_error *error)
{
    if (tail->entries == 0) {
        return SILL_OK;
    }
    for (size_t i = 0; i < tail->part_count; i++) {
        const struct run_part *part = &tail->parts[i];
        TRY(run_add_part(run, part->file, part->index, part->fence, error));
    }
    const bool was_empty = run->entries == 0;
    run->time_first =
        was_empty || tail->time_first < run->time_first ? tail->time_first : run->time_first;
    run->time_last =
        was_empty || tail->time_last > run->time_last ? tail->time_last : run->time_last;
    run->group_first = was_empty ? tail->group_first : run->group_first;
    run->group_last = tail->group_last;
    run->entries += tail->entries;
    run->deletes += tail->deletes;
    run->disk_bytes += tail->disk_bytes;
    return SILL_OK;
}

void read_budget_drop_tables(struct read_budget *budget)
{
    LIST_EACH (link, &budget->shared_tables) {
        struct segment_table *table = CONTAINER_OF(link, struct segment_table, link);
        table->owner->table = NULL;
        segment_table_free(table);
    }
}

static void remove_parts(struct run *run, size_t first, size_t count)
{
    for (size_t i = first; i < first + count; i++) {
        segment_table_free(run->parts[i].table);
        heap_free(run->heap, (void *)run->parts[i].fence.data, run->parts[i].fence.size);
        run_file_release(run->parts[i].file);
    }
    if (count > 0) {
        ARRAY_REMOVE(run->parts, run->part_count, first, count);
    }
}

void run_free(struct run *run)
{
    if (run != NULL) {
        remove_parts(run, 0, run->part_count);
        ARRAY_FREE(run->heap, run->parts, run->part_capacity);
        heap_free(run->heap, run, sizeof *run);
    }
}

static bool part_is_before(const struct run *run, size_t part, const struct bound *bound)
{
    struct reader reader = reader_of(run->parts[part].fence);
    struct record fence;
    return record_read(&reader, run->format.time_base, &fence) &&
           record_is_before(run->format.order, &fence, bound);
}

size_t run_search_parts(const struct run *run, const struct bound *bound)
{
    size_t part = 0;
    PARTITION_POINT(part, run->part_count - 1, part_is_before(run, part + 1, bound));
    return part;
}

void run_clip(struct run *run, uint32_t group_first, uint32_t group_last)
{
    const uint64_t had = run->group_last - run->group_first + 1;
    const uint64_t kept = group_last - group_first + 1;
    run->entries = (uint64_t)(((uint128)run->entries * kept + had - 1) / had);
    run->deletes = (uint64_t)((uint128)run->deletes * kept / had);
    run->disk_bytes = (uint64_t)((uint128)run->disk_bytes * kept / had);
    run->group_first = group_first;
    run->group_last = group_last;

    const struct bound end = bound_beside_group(group_last, true);
    const size_t last = run_find_part(run, &end);
    remove_parts(run, last + 1, run->part_count - last - 1);
    const struct bound start = bound_beside_group(group_first, false);
    remove_parts(run, 0, run_find_part(run, &start));
}

size_t segment_table_search(const struct segment_table *table, enum order order,
                            const struct bound *bound, struct fence_span span)
{
    const struct segment *tied = table->segments + span.first;
    size_t before = 0;
    PARTITION_POINT(before, span.end - span.first,
                    is_before_bound(order, &tied[before].first, tied[before].first_item, bound));
    return size_max(span.first + before, 1) - 1;
}

static void abbreviate(struct segment_table *table, enum order order)
{
    const struct segment *segments = table->segments;
    uint64_t *words = (uint64_t *)&table->segments[table->count];
    const size_t shared = prefix_shared(order, &segments[0].first,
                                        &segments[table->count - 1].first, PREFIX_SHARED_MAX);
    table->shared_size = shared > 3 ? shared : 0; /* A short one is not worth checking. */
    for (size_t i = 0; i < table->count; i++) {
        words[i] = address_word(order, &segments[i].first, table->shared_size);
    }
}

static sill_status fill_table(struct segment_table *table, const struct run *run,
                              struct run_file *file, const struct directory_entry *entry,
                              uint64_t offset, sill_error *error)
{
    uint8_t *bytes = (uint8_t *)table + table->allocated_size - entry->size;
    TRY(run_file_read(file, offset, entry->size, bytes, error));
    if (checksum(bytes, entry->size) != entry->checksum) {
        return run_file_damaged(file, "a segment table's checksum is wrong", error);
    }
    struct reader reader = reader_of((sill_bytes){bytes, entry->size});
    for (size_t i = 0; i < table->count; i++) {
        struct segment *segment = &table->segments[i];
        if (!segment_read(&reader, &run->format, segment)) {
            return run_file_damaged(file, "a segment table is malformed", error);
        }
        const uint64_t size =
            (uint64_t)segment->blocks_size + segment->index_size + segment->filter_size;
        TRY(run_file_locate(file, segment->position, size, &segment->file_offset, error));
        segment->stamp = run_file_stamp(file, segment->position);
    }
    abbreviate(table, run->format.order);
    return SILL_OK;
}

sill_status segment_table_load(const struct run *run, size_t part, struct read_budget *budget,
                               struct segment_table **table, sill_error *error)
{
    struct run_file *file = run->parts[part].file;
    struct directory_entry entry;
    TRY(directory_read(file, run->parts[part].index, &entry, error));
    if (entry.table_hash != run->format.table_hash || entry.time_base != run->format.time_base ||
        entry.segment_count == 0 || entry.segment_count > entry.size / 8) {
        return run_file_damaged(file, "a run is not the one that the manifest names", error);
    }
    uint64_t offset = 0;
    TRY(run_file_locate(file, entry.position, entry.size, &offset, error));
    const size_t size = sizeof **table +
                        entry.segment_count * (sizeof(struct segment) + sizeof(uint64_t)) +
                        entry.size;
    struct segment_table *loaded = heap_alloc(budget->heap, size);
    if (loaded == NULL) {
        return error_no_memory(error);
    }
    *loaded = (struct segment_table){
        .budget = budget, .allocated_size = size, .count = entry.segment_count};
    list_init(&loaded->link);
    budget->segment_table_bytes += size;
    const sill_status status = fill_table(loaded, run, file, &entry, offset, error);
    if (status != SILL_OK) {
        segment_table_free(loaded);
        return status;
    }
    *table = loaded;
    return SILL_OK;
}

void segment_table_free(struct segment_table *table)
{
    if (table != NULL) {
        list_remove(&table->link);
        table->budget->segment_table_bytes -= table->allocated_size;
        heap_free(table->budget->heap, table, table->allocated_size);
    }
}

sill_status segment_check(struct segment *segment, struct run_file *file, sill_error *error)
{
    if (segment->checked) {
        return SILL_OK;
    }
    const size_t size = (size_t)segment->index_size + segment->filter_size;
    void *bytes = heap_alloc(file->set->work_heap, size);
    if (bytes == NULL) {
        return error_no_memory(error);
    }
    sill_status status =
        run_file_read(file, segment->file_offset + segment->blocks_size, size, bytes, error);
    if (status == SILL_OK && checksum(bytes, size) != segment->checksum) {
        status = run_file_damaged(file, "an index's checksum is wrong", error);
    }
    heap_free(file->set->work_heap, bytes, size);
    segment->checked = status == SILL_OK;
    return status;
}
