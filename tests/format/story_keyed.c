/* Collections of every kind, timers, and windowed storage. */
#include "format/story.h"

enum {
    WRITES_PER_CHAPTER = 40,
    KEYS = 4,
    WINDOWS = 3,
    TIME_TO_LIVE = 15,
};

static const char *const words[] = {"", "a", "ab", "b", "\xff"};

enum {
    KEY = 1,
    SUBKEY = 2,
    VALUE = 4,
    POSITION = 8,
};

static const struct plan {
    const char *name;
    unsigned parts;
    sill_collection_options options;
} plans[] = {
    {"value", VALUE, {.kind = SILL_COLLECTION_VALUE}},
    {"combining", VALUE, {.kind = SILL_COLLECTION_COMBINING, .bucket_span = 2}},
    {"list", VALUE, {.kind = SILL_COLLECTION_LIST, .bucket_span = 2}},
    {"map", KEY | VALUE, {.kind = SILL_COLLECTION_MAP}},
    {"two-key map", KEY | SUBKEY | VALUE, {.kind = SILL_COLLECTION_TWO_KEY_MAP}},
    {"set", KEY, {.kind = SILL_COLLECTION_SET}},
    {"list multimap", KEY | VALUE, {.kind = SILL_COLLECTION_LIST_MULTIMAP}},
    {"set multimap", KEY | VALUE, {.kind = SILL_COLLECTION_SET_MULTIMAP}},
    {"ordered list", POSITION | VALUE, {.kind = SILL_COLLECTION_ORDERED_LIST}},
    {"session list", VALUE, {.flags = SILL_COLLECTION_SESSIONS, .kind = SILL_COLLECTION_LIST}},
    {"expiring map", KEY | VALUE, {.kind = SILL_COLLECTION_MAP, .time_to_live = TIME_TO_LIVE}},
};

static size_t append_event(void *context, void *to, size_t size, size_t capacity, sill_bytes input,
                           int64_t time)
{
    (void)time;
    return story_concatenate(context, to, size, capacity, input);
}

static sill_collection *open_collection(sill_store *store, const struct plan *plan)
{
    sill_aggregate joining = SILL_AGGREGATE_INIT;
    joining.name = "join";
    joining.add = append_event;
    joining.merge = story_concatenate;
    sill_collection_options options = plan->options;
    options.struct_size = sizeof options;
    options.aggregate = options.kind == SILL_COLLECTION_COMBINING ? &joining : NULL;
    sill_collection *collection = NULL;
    OK(sill_collection_open(store, plan->name, &options, &collection, &test_error));
    return collection;
}

static sill_scope scope_of(uint64_t key, uint64_t window)
{
    return (sill_scope){text(words[key]), (int64_t)window, (uint32_t)key % STORY_GROUPS, 0};
}

static uint64_t windows_of(const struct plan *plan)
{
    return plan->options.time_to_live > 0 ? 1 : WINDOWS;
}

static sill_bytes some_word(bool is_used, uint64_t *random)
{
    return text(is_used ? words[story_below(random, COUNT_OF(words))] : "");
}

static void write_collection(sill_store *store, const struct plan *plan, int chapter)
{
    sill_collection *collection = open_collection(store, plan);
    if (plan->options.time_to_live > 0) {
        OK(sill_collection_advance_clock(collection, (int64_t)chapter * 10, NULL, &test_error));
    }
    uint64_t random = (uint64_t)(plan - plans) * STORY_CHAPTERS + (uint64_t)chapter;
    for (int i = 0; i < WRITES_PER_CHAPTER; i++) {
        const uint64_t key = story_below(&random, KEYS);
        const sill_scope scope = scope_of(key, story_below(&random, windows_of(plan)));
        sill_item item = {.position = (plan->parts & POSITION) != 0 ? i % 7 - 3 : 0};
        item.key = some_word((plan->parts & KEY) != 0, &random);
        item.subkey = some_word((plan->parts & SUBKEY) != 0, &random);
        item.value = some_word((plan->parts & VALUE) != 0, &random);
        if (!story_owns(store, scope.group)) {
            continue;
        }
        const sill_status status = sill_collection_add(collection, &scope, &item, 1, &test_error);
        REQUIRE(status == SILL_OK || status == SILL_EXISTS, "%s", test_error.message);
        if (i % 9 == 0 && scope.window == 0 && windows_of(plan) > 1) {
            OK(sill_collection_merge(collection, &scope, 1, &test_error));
        }
    }
    sill_collection_close(collection);
}

static void digest_scope(struct digest *digest, sill_collection *collection,
                         const struct plan *plan, const sill_scope *scope)
{
    if (plan->options.kind <= SILL_COLLECTION_COMBINING) {
        sill_buffer value = {0};
        digest->count += sill_collection_get(collection, scope, NULL, &value, NULL) == SILL_OK;
        digest_bytes(digest, bytes_of(value));
        sill_buffer_free(&value);
        return;
    }
    sill_item_page page = {0};
    uint64_t count = 0;
    OK(sill_collection_read(collection, scope, NULL, 0, NULL, &page, &test_error));
    OK(sill_collection_count(collection, scope, NULL, &count, &test_error));
    ck_assert_uint_eq(count, page.count);
    digest->count += count;
    for (size_t i = 0; i < page.count; i++) {
        digest_bytes(digest, page.items[i].key);
        digest_bytes(digest, page.items[i].subkey);
        digest_bytes(digest, page.items[i].value);
        digest_number(digest, page.items[i].position);
    }
    sill_item_page_free(&page);
}

/* It writes first, as the state must take more writes as well as open. */
static void read_collection(sill_store *store, const struct plan *plan, FILE *out)
{
    write_collection(store, plan, 2);
    sill_collection *collection = open_collection(store, plan);
    struct digest digest = {0};
    for (uint64_t i = 0; i < KEYS * windows_of(plan); i++) {
        const sill_scope scope = scope_of(i % KEYS, i / KEYS);
        if (story_owns(store, scope.group)) {
            digest_scope(&digest, collection, plan, &scope);
        }
    }
    digest_print(digest, plan->name, "items", out);
    sill_collection_close(collection);
}

static sill_timers *open_timers(sill_store *store)
{
    sill_timers_options options = SILL_TIMERS_OPTIONS_INIT;
    options.lateness = 5;
    sill_timers *timers = NULL;
    OK(sill_timers_open(store, "timers", &options, &timers, &test_error));
    return timers;
}

static void fire_timers(struct digest *digest, sill_timers *timers, sill_clock clock, int64_t now)
{
    sill_timer_page page = {0};
    do {
        OK(sill_timers_fire(timers, clock, now, 0, &page, &test_error));
        for (size_t i = 0; i < page.count; i++) {
            const sill_timer *timer = &page.timers[i];
            const int64_t numbers[] = {timer->group, timer->start, timer->end, timer->time};
            digest->count++;
            digest_bytes(digest, timer->key);
            digest_bytes(digest, timer->id);
            digest_bytes(digest, (sill_bytes){numbers, sizeof numbers});
        }
    } while (page.count > 0);
    sill_timer_page_free(&page);
}

static void set_timers(sill_store *store, sill_timers *timers, int chapter)
{
    uint64_t random = (uint64_t)chapter;
    for (int i = 0; i < WRITES_PER_CHAPTER; i++) {
        const sill_scope scope = scope_of(story_below(&random, KEYS), 0);
        sill_timer timer = {.key = scope.key, .group = scope.group, .clock = (uint32_t)i % 2};
        timer.id = some_word(true, &random);
        timer.end = (int64_t)story_below(&random, 4) * 300;
        timer.start = timer.end > 0 ? -300 : 0;
        timer.time = (int64_t)story_below(&random, 1000) - 100;
        if (story_owns(store, timer.group)) {
            REQUIRE(sill_timers_set(timers, &timer, &test_error) >= 0, "%s", test_error.message);
        }
    }
}

static void write_timers(sill_store *store, int chapter)
{
    sill_timers *timers = open_timers(store);
    set_timers(store, timers, chapter);
    fire_timers(&(struct digest){0}, timers, SILL_CLOCK_EVENT, (int64_t)chapter * 160);
    sill_timers_close(timers);
}

static void read_timers(sill_store *store, FILE *out)
{
    sill_timers *timers = open_timers(store);
    set_timers(store, timers, STORY_CHAPTERS + 1);
    struct digest digest = {0};
    fire_timers(&digest, timers, SILL_CLOCK_PROCESSING, INT64_MAX);
    fire_timers(&digest, timers, SILL_CLOCK_EVENT, INT64_MAX);
    digest_print(digest, "timers", "fired", out);
    sill_timers_close(timers);
}

static const char *const storage_names[] = {"storage", "session storage"};

static sill_storage *open_storage(sill_store *store, size_t index)
{
    sill_storage_options options = SILL_STORAGE_OPTIONS_INIT;
    options.flags = index > 0 ? SILL_STORAGE_SESSIONS : 0;
    options.bucket_span = 100;
    sill_storage *storage = NULL;
    OK(sill_storage_open(store, storage_names[index], &options, &storage, &test_error));
    return storage;
}

static void write_storage(sill_store *store, size_t index, int chapter)
{
    sill_storage *storage = open_storage(store, index);
    for (uint64_t key = 0; key < KEYS; key++) {
        const sill_scope scope = scope_of(key, 0);
        const int64_t start = (int64_t)chapter * 60 - 100;
        const sill_slot slot = {{start, start + 10 + (int64_t)key}, scope.key, scope.group, 0};
        if (!story_owns(store, slot.group)) {
            continue;
        }
        OK(sill_storage_put(storage, &slot, text(words[chapter]), &test_error));
        if (index > 0) {
            OK(sill_storage_migrate(storage, &slot, (sill_window){start - 5, start + 30},
                                    &test_error));
        }
    }
    OK(sill_storage_purge(storage, (int64_t)chapter * 60 - 185, &test_error));
    sill_storage_close(storage);
}

static void read_storage(sill_store *store, size_t index, FILE *out)
{
    sill_storage *storage = open_storage(store, index);
    sill_stored_page page = {0};
    OK(sill_storage_read(storage, NULL, NULL, 0, NULL, &page, &test_error));
    struct digest digest = {.count = page.count};
    for (size_t i = 0; i < page.count; i++) {
        const sill_stored *row = &page.rows[i];
        digest_bytes(&digest, (sill_bytes){&row->slot.window, sizeof row->slot.window});
        digest_bytes(&digest, row->slot.key);
        digest_bytes(&digest, row->value);
    }
    digest_print(digest, storage_names[index], "values", out);
    sill_stored_page_free(&page);
    sill_storage_close(storage);
}

void write_keyed_state(sill_store *store, int chapter)
{
    for (size_t i = 0; i < COUNT_OF(plans); i++) {
        write_collection(store, &plans[i], chapter);
    }
    write_timers(store, chapter);
    for (size_t i = 0; i < COUNT_OF(storage_names); i++) {
        write_storage(store, i, chapter);
    }
}

void read_keyed_state(sill_store *store, FILE *out)
{
    for (size_t i = 0; i < COUNT_OF(plans); i++) {
        read_collection(store, &plans[i], out);
    }
    read_timers(store, out);
    for (size_t i = 0; i < COUNT_OF(storage_names); i++) {
        read_storage(store, i, out);
    }
}
