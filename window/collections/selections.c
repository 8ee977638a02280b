/* The calls that take a selection: read, contains, size and clear.
 *
 * A read's bookmark is the lowest field that it has not passed: the last one given, and a zero
 * byte. The store's own bookmark would not do, since it names the home. */
#include "window/collections/collection.h"
#include "window/common/buffers.h"
#include "window/common/keyed.h"
#include "window/common/times.h"

/* The selected items of one scope. */
struct choice {
    struct instance instance;
    sill_selection selection; /* In a list, of serials. */
    int64_t list_start;       /* The serial of index 0; 0 in other kinds. */
    sill_span fields;
};

static sill_status find_fields(struct choice *choice, sill_error *error)
{
    sill_collection *collection = choice->instance.collection;
    sill_selection *selection = &choice->selection;
    TRY(layout_check_selection(collection->layout, selection, error));
    if (layout_is_list(collection->layout)) {
        TRY(instance_list_start(&choice->instance, &choice->list_start, error));
        const int128 start = choice->list_start;
        const int64_t last = choice->instance.head.serial_end - 1;
        selection->position_first = time_clamp(start + time_max(selection->position_first, 0));
        selection->position_last = time_clamp(time_min(start + selection->position_last, last));
    }
    return layout_span(collection->layout, selection, collection->bounds, &choice->fields, error);
}

/* If it succeeds, scope_leave() must follow. */
static sill_status choose(sill_collection *collection, const sill_scope *scope,
                          const sill_selection *given, struct choice *choice, sill_error *error)
{
    const sill_selection all = SILL_SELECTION_ALL;
    *choice = (struct choice){.selection = given != NULL ? *given : all};
    TRY(scope_enter(collection, scope, NEED_HEAD, &choice->instance, error));
    const sill_status status = find_fields(choice, error);
    return status < 0 ? collection_leave(collection, status) : status;
}

static void empty_page(sill_item_page *page)
{
    *page = (sill_item_page){.item_memory = page->item_memory, .byte_memory = page->byte_memory};
    page->item_memory.size = page->byte_memory.size = 0;
}

void sill_item_page_free(sill_item_page *page)
{
    if (page != NULL) {
        sill_buffer_free(&page->item_memory);
        sill_buffer_free(&page->byte_memory);
        empty_page(page);
    }
}

/* The bytes may have moved as they grew, so the items have only their sizes so far. */
static void point_at_bytes(sill_item_page *page)
{
    sill_item *items = page->item_memory.data;
    struct reader bytes = reader_of(bytes_of(&page->byte_memory));
    for (size_t i = 0; i < page->count; i++) {
        items[i].key = read_bytes(&bytes, items[i].key.size);
        items[i].subkey = read_bytes(&bytes, items[i].subkey.size);
        items[i].value = read_bytes(&bytes, items[i].value.size);
    }
    page->items = items;
}

static sill_status set_bookmark(sill_buffer *bookmark, sill_bytes last_field, sill_error *error)
{
    TRY(sill_buffer_reserve(bookmark, last_field.size + 1, error));
    *bytes_copy(bookmark->data, last_field) = 0;
    bookmark->size = last_field.size + 1;
    return SILL_OK;
}

static sill_status fill_page(struct choice *choice, uint32_t items_max, sill_buffer *bookmark,
                             sill_item_page *page, sill_error *error)
{
    sill_collection *collection = choice->instance.collection;
    if (bookmark != NULL && bookmark->size > 0) {
        REQUIRE_ARGUMENT(bookmark->data, error);
        if (bytes_compare(bytes_of(bookmark), choice->fields.from) > 0) {
            choice->fields.from = bytes_of(bookmark);
        }
    }
    struct pass pass = pass_over(&choice->instance, choice->fields, items_max);
    sill_status status = SILL_OK;
    while (page->more == 0 && (status = pass_next(&pass, error)) == SILL_OK) {
        sill_item item;
        TRY(layout_decode(collection->layout, pass.entry.field, pass.entry.value, &item,
                          &page->byte_memory, error));
        item.position -= choice->list_start;
        TRY(append_bytes(&page->item_memory, (sill_bytes){&item, sizeof item}, error));
        /* The pass may fetch other rows, and find nothing in them. */
        TRY(assign_bytes(&collection->field, pass.entry.field, error));
        page->more = ++page->count == items_max || page->byte_memory.size >= PAGE_BYTES_MAX;
    }
    TRY(status);
    point_at_bytes(page);
    return bookmark != NULL && page->count > 0
               ? set_bookmark(bookmark, bytes_of(&collection->field), error)
               : SILL_OK;
}

sill_status sill_collection_read(sill_collection *collection, const sill_scope *scope,
                                 const sill_selection *selection, uint32_t items_max,
                                 sill_buffer *bookmark, sill_item_page *page, sill_error *error)
{
    REQUIRE_ARGUMENT(page, error);
    empty_page(page);
    REQUIRE_ARGUMENT(collection, error);
    if (layout_is_single(collection->layout)) {
        return error_set(error, SILL_INVALID, "read a %s with sill_collection_get()",
                         collection->layout->name);
    }
    struct choice choice;
    TRY(choose(collection, scope, selection, &choice, error));
    sill_status status =
        fill_page(&choice, items_max > 0 ? items_max : PAGE_ITEMS_DEFAULT, bookmark, page, error);
    status = scope_leave(&choice.instance, status, error);
    if (status != SILL_OK) {
        empty_page(page);
    }
    return status;
}

/* It may stop once it has counted `enough`. */
static sill_status count_items(const struct choice *choice, uint64_t enough, uint64_t *count,
                               sill_error *error)
{
    const sill_collection *collection = choice->instance.collection;
    const sill_selection *selection = &choice->selection;
    if (layout_is_list(collection->layout)) {
        const int128 distance = (int128)selection->position_last - selection->position_first;
        *count = (uint64_t)time_max(distance + 1, 0);
        return SILL_OK;
    }
    if (collection->heads != NULL && collection->time_to_live == 0 && selection_is_all(selection)) {
        *count = choice->instance.head.size;
        return SILL_OK;
    }
    struct pass pass =
        pass_over(&choice->instance, choice->fields, (uint32_t)size_min(enough, PASS_ALL));
    sill_status status = SILL_OK;
    for (*count = 0; *count < enough && (status = pass_next(&pass, error)) == SILL_OK;) {
        ++*count;
    }
    return status < 0 ? status : SILL_OK;
}

static sill_status count_selected(sill_collection *collection, const sill_scope *scope,
                                  const sill_selection *selection, uint64_t enough, uint64_t *count,
                                  sill_error *error)
{
    struct choice choice;
    TRY(choose(collection, scope, selection, &choice, error));
    return scope_leave(&choice.instance, count_items(&choice, enough, count, error), error);
}

sill_status sill_collection_contains(sill_collection *collection, const sill_scope *scope,
                                     const sill_selection *selection, sill_error *error)
{
    REQUIRE_ARGUMENT(collection, error);
    uint64_t count = 0;
    TRY(count_selected(collection, scope, selection, 1, &count, error));
    return count > 0 ? SILL_OK : SILL_NOT_FOUND;
}

sill_status sill_collection_count(sill_collection *collection, const sill_scope *scope,
                                  const sill_selection *selection, uint64_t *count,
                                  sill_error *error)
{
    REQUIRE_ARGUMENT(count, error);
    *count = 0;
    REQUIRE_ARGUMENT(collection, error);
    return count_selected(collection, scope, selection, UINT64_MAX, count, error);
}

static sill_status clear_items(struct choice *choice, sill_error *error)
{
    struct instance *instance = &choice->instance;
    if (layout_is_single(instance->collection->layout)) {
        return instance_delete(instance, (sill_bytes){NULL, 0}, error);
    }
    struct pass pass = pass_over(instance, choice->fields, PASS_ALL);
    sill_status status;
    while ((status = pass_next(&pass, error)) == SILL_OK) {
        TRY(instance_delete(instance, pass.entry.field, error));
    }
    return status < 0 ? status : SILL_OK;
}

sill_status sill_collection_clear(sill_collection *collection, const sill_scope *scope,
                                  const sill_selection *selection, sill_error *error)
{
    REQUIRE_ARGUMENT(collection, error);
    if (layout_is_list(collection->layout) && selection != NULL && !selection_is_all(selection)) {
        return error_set(error, SILL_INVALID, "a list can only be cleared whole");
    }
    struct choice choice;
    TRY(choose(collection, scope, selection, &choice, error));
    return scope_leave(&choice.instance, clear_items(&choice, error), error);
}
