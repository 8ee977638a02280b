#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/hash.h"
#include "fuzz.h"

struct sample sample;

static size_t add_bytes(void *context, void *value, size_t size, size_t capacity, sill_bytes later)
{
    (void)context;
    (void)capacity;
    for (size_t i = 0; i < size; i++) {
        ((uint8_t *)value)[i] += ((const uint8_t *)later.data)[i];
    }
    return size;
}

const sill_combiner sample_combiner = {.struct_size = sizeof(sill_combiner),
                                       .flags = SILL_COMBINER_THREAD_SAFE,
                                       .name = "add",
                                       .combine = add_bytes,
                                       .value_size = 4};

static const struct shape {
    const char *name;
    sill_table_options options;
    uint32_t writes;
    uint32_t keys;
    size_t value_size;
} shapes[] = {
    {"values", {.flags = SILL_TABLE_COUNTED}, 14, 14, 300},
    {"timers", {.flags = SILL_TABLE_TIME_MAJOR, .bucket_span = 16}, 8, 8, 0},
    {"lists", {.rule = SILL_RULE_APPEND, .bucket_span = 100}, 12, 2, 4000},
    {"sums", {.rule = SILL_RULE_COMBINE, .combiner = &sample_combiner}, 8, 5, 4},
};

static void fill_table(sill_store *store, const struct shape *shape, sill_groups groups,
                       uint32_t round)
{
    static const uint16_t additions[] = {SILL_OP_PUT, SILL_OP_APPEND, SILL_OP_MERGE};
    static const char value[4000] = "long ones compress";
    sill_table_options options = shape->options;
    options.struct_size = sizeof options;
    sill_table *table = NULL;
    OK(sill_table_open(store, shape->name, &options, &table, &fuzz_error));
    for (uint32_t i = 0; i < shape->writes; i++) {
        const uint32_t key = i % shape->keys + round;
        sill_op op = {.address = {.key = {&key, sizeof key},
                                  .field = {"field", key % 3},
                                  .time = (int64_t)(key % 4 * 7) - 7,
                                  .group = groups.first + key % (groups.end - groups.first)},
                      .value = {value, shape->value_size},
                      .kind = i == 1 ? SILL_OP_DELETE : additions[options.rule]};
        OK(sill_table_apply(table, &op, 1, NULL, &fuzz_error));
    }
    if (round == 0) {
        OK(sill_table_purge(table, (int64_t)groups.first - 8, &fuzz_error));
        OK(sill_table_set_metadata(table, (sill_bytes){&groups, sizeof groups}, &fuzz_error));
    }
}

/* One run of two segments: each value fills a block. */
static void fill_long_table(sill_store *store, uint32_t group)
{
    static const char value[1024];
    sill_table *table = NULL;
    OK(sill_table_open(store, "long", &(sill_table_options)SILL_TABLE_OPTIONS_INIT, &table,
                       &fuzz_error));
    for (uint16_t key = 0; key < 260; key++) {
        OK(sill_table_put(table, &(sill_address){.key = {&key, sizeof key}, .group = group},
                          (sill_bytes){value, sizeof value}, &fuzz_error));
    }
    OK(sill_store_spill(store, &fuzz_error));
}

static void make_source(sill_pool *pool, const char *folder, sill_groups groups)
{
    sill_store_options options = SILL_STORE_OPTIONS_INIT;
    options.group_count = 8;
    options.groups = groups;
    sill_store *store = NULL;
    OK(sill_store_open(pool, folder, &options, &store, &fuzz_error));
    if (groups.first > 0) {
        fill_long_table(store, groups.first);
    }
    for (uint32_t round = 0; round < 2; round++) {
        for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
            fill_table(store, &shapes[i], groups, round);
        }
        OK(sill_store_checkpoint(store, round, (sill_bytes){&groups, sizeof groups}, &fuzz_error));
    }
    sill_store_close(store);
}

static void list_files(sill_pool *pool)
{
    const char *folder = sample.folder.text;
    sill_store *store = NULL;
    sill_export *files = NULL;
    sill_checkpoint_info info = SILL_CHECKPOINT_INFO_INIT;
    OK(sill_store_open(pool, folder, NULL, &store, &fuzz_error));
    OK(sill_store_checkpoint_at(store, 0, &info, &fuzz_error));
    OK(sill_export_open(store, info.id, 0, &files, &fuzz_error));
    REQUIRE(info.files <= SAMPLE_FILES_MAX);
    for (; sample.file_count < info.files; sample.file_count++) {
        sill_file_info *file = &sample.files[sample.file_count];
        *file = (sill_file_info)SILL_FILE_INFO_INIT;
        OK(sill_export_file_at(files, sample.file_count, file, &fuzz_error));
    }
    sill_export_close(files);
    sill_store_close(store);
    (void)snprintf(sample.manifest_name, sizeof sample.manifest_name, "%016" PRIx64 ".manifest",
                   info.token);
    sample.manifest = read_file(folder, sample.manifest_name);
    sample.catalog = read_file(folder, "CATALOG");
}

void sample_make(sill_pool *pool)
{
    struct path folders[2];
    sill_source sources[2] = {SILL_SOURCE_INIT, SILL_SOURCE_INIT};
    for (uint32_t i = 0; i < 2; i++) {
        sources[i].directory = fresh_folder(&folders[i], i == 0 ? "first" : "second");
        make_source(pool, sources[i].directory, (sill_groups){4 * i, 4 * i + 4});
    }
    sill_import_options options = SILL_IMPORT_OPTIONS_INIT;
    options.groups = (sill_groups){1, 7};
    OK(sill_import(pool, fresh_folder(&sample.folder, "sample"), sources, 2, &options, NULL,
                   &fuzz_error));
    list_files(pool);
}

void repair_envelope(sill_buffer *file)
{
    if (file->size >= 8) {
        store_le64((uint8_t *)file->data + file->size - 8, checksum(file->data, file->size - 8));
    }
}

const char *sample_copy(struct path *path, sill_bytes manifest)
{
    const char *folder = fresh_folder(path, "copy");
    for (size_t i = 0; i < sample.file_count; i++) {
        struct path from;
        struct path to;
        REQUIRE(link(path_join(&from, sample.folder.text, sample.files[i].name),
                     path_join(&to, folder, sample.files[i].name)) == 0);
    }
    replace_file(folder, sample.manifest_name, manifest);
    sill_buffer catalog = {0};
    append(&catalog, bytes_of(sample.catalog));
    if (manifest.size >= 8) { /* The body ends with the checksum of the last manifest. */
        memcpy((uint8_t *)catalog.data + catalog.size - 16,
               (const uint8_t *)manifest.data + manifest.size - 8, 8);
    }
    repair_envelope(&catalog);
    replace_file(folder, "CATALOG", bytes_of(catalog));
    sill_buffer_free(&catalog);
    return folder;
}
