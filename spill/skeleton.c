#include "spill/skeleton.h"

static void put_extent(uint8_t *trailer, size_t index, uint64_t start, uint64_t end)
{
    uint8_t *bytes = trailer + index * SKELETON_EXTENT_SIZE;
    store_le32(bytes, (uint32_t)start);
    store_le32(bytes + 4, (uint32_t)(end - start));
}

/* The extents are the gaps between packs. It does no harm that they take in a small pack that went
 * into a freed page, or that the last takes in all that is left. */
void skeleton_outline(const struct pack_list *packs, uint64_t body_size,
                      uint8_t trailer[SKELETON_TRAILER_SIZE])
{
    memset(trailer, 0, SKELETON_TRAILER_SIZE);
    size_t count = 0;
    uint64_t start = 0;
    for (size_t i = 0; i < packs->count && count + 1 < SKELETON_EXTENTS; i++) {
        const struct pack *pack = &packs->packs[i];
        if (pack->position == PACK_DIRECTORY_POSITION || pack->file_offset < start) {
            continue;
        }
        /* Of the page headers before packs, pack_file_list() reads only the first. */
        if (pack->file_offset > start + PAGE_HEADER_SIZE) {
            put_extent(trailer, count++, start, pack->file_offset);
        }
        start = (uint64_t)pack->file_offset + pack->size;
    }
    put_extent(trailer, count, start, body_size);
}
