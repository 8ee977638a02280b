/* Rescaling operator state. It goes through the public calls, so it holds one handle's lock at a
 * time and one page of items. */
#include "window/collections/collection.h"
#include "window/common/times.h"

static sill_status check_member(const sill_collection *member, sill_sharing sharing,
                                sill_error *error)
{
    const struct layout *wanted =
        layout_of(sharing == SILL_SHARING_BROADCAST ? SILL_COLLECTION_MAP : SILL_COLLECTION_LIST);
    if (member == NULL || member->layout != wanted || member->time_to_live > 0) {
        return error_set(error, SILL_INVALID,
                         "for this sharing, each collection must be a %s with no time to live",
                         wanted->name);
    }
    return SILL_OK;
}

static sill_status copy_items(sill_collection *to, sill_collection *from,
                              const sill_selection *selection, sill_error *error)
{
    sill_buffer bookmark = {0};
    sill_item_page page = {.more = 1};
    sill_status status = SILL_OK;
    while (status == SILL_OK && page.more != 0) {
        status = sill_collection_read(from, NULL, selection, 0, &bookmark, &page, error);
        if (status == SILL_OK) {
            status = sill_collection_add(to, NULL, page.items, page.count, error);
        }
    }
    sill_item_page_free(&page);
    sill_buffer_free(&bookmark);
    return status;
}

/* Copies piece `index` of `count` of the lists laid end to end. */
static sill_status copy_piece(sill_collection *to, sill_collection *const *lists, size_t list_count,
                              uint32_t index, uint32_t count, sill_error *error)
{
    uint64_t size = 0;
    int128 total = 0;
    for (size_t i = 0; i < list_count; i++) {
        TRY(sill_collection_count(lists[i], NULL, NULL, &size, error));
        total += size;
    }
    int128 first = total * index / count;
    int128 last = total * (index + 1) / count - 1;
    sill_status status = SILL_OK;
    for (size_t i = 0; i < list_count && status == SILL_OK; i++, first -= size, last -= size) {
        const sill_selection piece = {SILL_SPAN_ALL, time_clamp(first), time_clamp(last)};
        TRY(sill_collection_count(lists[i], NULL, NULL, &size, error));
        status = copy_items(to, lists[i], &piece, error);
    }
    return status;
}

/* Each source's operator state lay in its first group, and an import brings it along. */
static sill_status clear_in_every_group(sill_collection *collection, sill_error *error)
{
    sill_scope unkeyed = {.group = collection->claim.owned.first};
    for (; unkeyed.group < collection->claim.owned.end; unkeyed.group++) {
        TRY(sill_collection_clear(collection, &unkeyed, NULL, error));
    }
    return SILL_OK;
}

sill_status sill_collection_redistribute(sill_collection *collection,
                                         sill_collection *const *sources, size_t source_count,
                                         sill_sharing sharing, uint32_t index, uint32_t count,
                                         sill_error *error)
{
    REQUIRE_ARGUMENT(collection, error);
    REQUIRE_ARGUMENT(sources, error);
    if ((unsigned)sharing > SILL_SHARING_BROADCAST) {
        return error_set(error, SILL_INVALID, "%u is no sill_sharing", (unsigned)sharing);
    }
    if (source_count == 0 || index >= count) {
        return error_set(error, SILL_INVALID, "there must be a source, and `index` below `count`");
    }
    TRY(check_member(collection, sharing, error));
    for (size_t i = 0; i < source_count; i++) {
        TRY(check_member(sources[i], sharing, error));
        if (sources[i] == collection) {
            return error_set(error, SILL_INVALID, "a collection cannot be its own source");
        }
    }
    TRY(clear_in_every_group(collection, error));
    switch (sharing) {
    case SILL_SHARING_SPLIT:
        return copy_piece(collection, sources, source_count, index, count, error);
    case SILL_SHARING_UNION:
        return copy_piece(collection, sources, source_count, 0, 1, error);
    default:
        return copy_items(collection, sources[index % source_count], NULL, error);
    }
}
