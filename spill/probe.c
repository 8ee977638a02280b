#include "spill/probe.h"

#include "spill/filter.h"

#define NO_BLOCK UINT32_MAX

sill_status probe_ask(struct probe *probe, struct run *run, const sill_address *address,
                      uint64_t hash, struct read_budget *budget, sill_error *error)
{
    probe->file = NULL;
    if (address->group < run->group_first || address->group > run->group_last) {
        return SILL_OK;
    }
    /* A key may span segments. If it is anywhere, it is in the last that starts before its end. */
    const struct bound end = bound_beside(address, filter_depth(run->format.order), true);
    const size_t part = run_find_part(run, &end);
    struct run_file *file = run->parts[part].file;
    struct segment_table *table = NULL;
    TRY(run_shared_table(run, part, budget, &table, error));
    probe->place =
        (struct block_place){part, segment_table_find(table, run->format.order, &end), 0};
    struct segment *segment = &table->segments[probe->place.segment];
    TRY(segment->checked ? SILL_OK : segment_check(segment, file, error));

    probe->file = file;
    probe->segment = segment;
    probe->block_bytes = (sill_bytes){NULL, 0};
    probe->filter_offset = segment->file_offset + segment->blocks_size + segment->index_size +
                           filter_line_offset(hash, segment->filter_size);
    const uint8_t *map = run_file_map(file);
    if (map != NULL) {
        prefetch(map + probe->filter_offset);
    }
    return SILL_OK;
}

sill_status probe_hear(const struct probe *probe, uint64_t hash, sill_error *error)
{
    if (probe->file == NULL) {
        return SILL_NOT_FOUND;
    }
    const uint8_t *map = run_file_mapping(probe->file);
    uint8_t copy[FILTER_LINE_SIZE];
    if (map == NULL) {
        TRY(run_file_read(probe->file, probe->filter_offset, sizeof copy, copy, error));
    }
    const uint8_t *line = map != NULL ? map + probe->filter_offset : copy;
    if (UNLIKELY(filter_line_parity(line) != 0)) {
        return run_file_damaged(probe->file, "a filter's parity is wrong", error);
    }
    return filter_line_may_hold(line, hash) ? SILL_OK : SILL_NOT_FOUND;
}

static const uint8_t *mapped_index(const struct probe *probe)
{
    const uint8_t *map = run_file_mapping(probe->file);
    return map != NULL ? map + probe->segment->file_offset + probe->segment->blocks_size : NULL;
}

void probe_approach_index(const struct probe *probe)
{
    const uint8_t *index = mapped_index(probe);
    if (index != NULL) {
        segment_prefetch_index(probe->segment, index);
    }
}

void probe_search_index(struct probe *probe, const struct run *run, const sill_address *address)
{
    const struct segment *segment = probe->segment;
    const uint8_t *index = mapped_index(probe);
    const struct bound bound = bound_after_item(address, 0);
    probe->block = NO_BLOCK;
    /* Else its key spans segments, and it is in an earlier one. */
    if (index != NULL &&
        is_before_bound(run->format.order, &segment->first, segment->first_item, &bound)) {
        probe->block = segment_find_block(segment, index, &run->format, &bound);
        prefetch(segment_block_pair(segment, index, probe->block));
    }
}

void probe_locate_block(struct probe *probe)
{
    const struct segment *segment = probe->segment;
    if (probe->block == NO_BLOCK) {
        return;
    }
    const uint8_t *index = mapped_index(probe);
    const uint32_t start = segment_block_offset(segment, index, probe->block);
    const uint32_t end = probe->block + 1 < segment->block_count
                             ? segment_block_offset(segment, index, probe->block + 1)
                             : segment->blocks_size;
    if (start < end && end <= segment->blocks_size) {
        probe->place.offset = start;
        probe->block_bytes = (sill_bytes){index - segment->blocks_size + start, end - start};
        prefetch(probe->block_bytes.data); /* For its page; all lines at once would be too many. */
    }
}
