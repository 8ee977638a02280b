#include "collections/items.h"

#include "store/system.h"

enum {
    BATCH = 100,
    ITEMS_PER_KEY = 1000
};

static size_t concatenate(void *context, void *accumulator, size_t size, size_t capacity,
                          sill_bytes later)
{
    (void)context;
    if (later.size > 0 && size + later.size <= capacity) {
        memcpy((uint8_t *)accumulator + size, later.data, later.size);
    }
    return size + later.size;
}

static size_t add_input(void *context, void *accumulator, size_t size, size_t capacity,
                        sill_bytes input, int64_t time)
{
    (void)time;
    return bytes_equal(input, text("bad"))
               ? SILL_COMBINE_FAILED
               : concatenate(context, accumulator, size, capacity, input);
}

const sill_aggregate concatenation = {.struct_size = sizeof concatenation,
                                      .flags = SILL_AGGREGATE_THREAD_SAFE,
                                      .name = "concatenation",
                                      .add = add_input,
                                      .merge = concatenate};

sill_status try_open_collection(sill_store *store, const char *name,
                                sill_collection_options options, sill_collection **collection)
{
    options.struct_size = sizeof options;
    if (options.kind == SILL_COLLECTION_COMBINING && options.aggregate == NULL) {
        options.aggregate = &concatenation;
    }
    return sill_collection_open(store, name, &options, collection, &test_error);
}

sill_collection *open_collection(sill_store *store, const char *name,
                                 sill_collection_options options)
{
    sill_collection *collection = NULL;
    OK(try_open_collection(store, name, options, &collection));
    return collection;
}

bool kind_is_single(uint32_t kind)
{
    return kind == SILL_COLLECTION_VALUE || kind == SILL_COLLECTION_COMBINING;
}

bool kind_has_positions(uint32_t kind)
{
    return kind == SILL_COLLECTION_LIST || kind == SILL_COLLECTION_ORDERED_LIST;
}

bool kind_has_keys(uint32_t kind)
{
    return !kind_is_single(kind) && !kind_has_positions(kind);
}

void make_numbered(uint32_t kind, uint64_t number, struct numbered *numbered)
{
    struct number_key key;
    const sill_bytes shared = {numbered->bytes, 8};
    const sill_bytes own = {numbered->bytes + 8, 100};
    memcpy(numbered->bytes, number_key(&key, number / ITEMS_PER_KEY).data, 8);
    memcpy(numbered->bytes + 8, number_key(&key, number).data, 8);
    memcpy(numbered->bytes + 16, test_noise(number, 92).data, 92);
    switch (kind) {
    case SILL_COLLECTION_MAP:
        numbered->item = (sill_item){.key = {own.data, 8}, .value = own};
        break;
    case SILL_COLLECTION_TWO_KEY_MAP:
        numbered->item = (sill_item){.key = shared, .subkey = {own.data, 8}, .value = own};
        break;
    case SILL_COLLECTION_SET:
        numbered->item = (sill_item){.key = own};
        break;
    case SILL_COLLECTION_ORDERED_LIST:
        numbered->item = (sill_item){.value = own, .position = (int64_t)(number / ITEMS_PER_KEY)};
        break;
    default:
        numbered->item =
            (sill_item){.key = {shared.data, kind_has_keys(kind) ? 8 : 0}, .value = own};
    }
}

void add_numbered(sill_collection *collection, uint32_t kind, const sill_scope *scope,
                  uint64_t first, uint64_t count)
{
    struct numbered numbered[BATCH];
    sill_item items[BATCH];
    for (uint64_t done = 0; done < count; done += BATCH) {
        const size_t size = count - done < BATCH ? count - done : BATCH;
        for (size_t i = 0; i < size; i++) {
            make_numbered(kind, first + done + i, &numbered[i]);
            items[i] = numbered[i].item;
        }
        OK(sill_collection_add(collection, scope, items, size, &test_error));
    }
}

void expect_numbered(sill_collection *collection, uint32_t kind, const sill_scope *scope,
                     uint64_t first, uint64_t count)
{
    sill_buffer bookmark = {0};
    sill_item_page page = {0};
    uint64_t seen = 0;
    do {
        OK(sill_collection_read(collection, scope, NULL, 0, &bookmark, &page, &test_error));
        REQUIRE(page.byte_memory.capacity < MIB, "a page has grown too large");
        for (const sill_item *item = page.items; item != page.items + page.count; item++, seen++) {
            struct numbered wanted;
            make_numbered(kind, first + seen, &wanted);
            const int64_t position =
                kind == SILL_COLLECTION_LIST ? (int64_t)seen : wanted.item.position;
            REQUIRE(bytes_equal(item->key, wanted.item.key) &&
                        bytes_equal(item->subkey, wanted.item.subkey) &&
                        bytes_equal(item->value, wanted.item.value) && item->position == position,
                    "item %" PRIu64 " is wrong", seen);
        }
    } while (page.more != 0);
    REQUIRE(seen == count, "read %" PRIu64 " items, not %" PRIu64, seen, count);
    REQUIRE(size_of(collection, scope) == count, "the size is not %" PRIu64, count);
    sill_item_page_free(&page);
    sill_buffer_free(&bookmark);
}

uint64_t size_of(sill_collection *collection, const sill_scope *scope)
{
    uint64_t size = 0;
    OK(sill_collection_count(collection, scope, NULL, &size, &test_error));
    return size;
}

uint64_t count_all_rows(sill_store *store)
{
    uint64_t rows = 0;
    sill_table *table = NULL;
    for (size_t i = 0; sill_store_table_at(store, i, &table, &test_error) == SILL_OK; i++) {
        rows += count_rows(table);
    }
    return rows;
}

uint64_t disk_bytes_at_rest(const struct fixture *fixture)
{
    sill_checkpoint_info last = SILL_CHECKPOINT_INFO_INIT;
    (void)sill_store_find_checkpoint(fixture->store, SILL_CHECKPOINT_CURRENT, 0, &last, NULL, NULL);
    checkpoint(fixture->store, last.id + 1);
    OK(sill_store_settle(fixture->store, &test_error));
    checkpoint_and_commit(fixture->store, last.id + 2);
    OK(sill_store_settle(fixture->store, &test_error));
    return directory_bytes(fixture->directory);
}
