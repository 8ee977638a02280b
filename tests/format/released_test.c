/* What release 0.1 wrote must open, whole, in every later build. format-1/ has its stores, and what
 * reading each of their checkpoints gave then. They are never written again. */
#include <stdlib.h>

#include "format/story.h"
#include "store/system.h"

#define RELEASED "format-1"

static const char *const names[] = {"whole", "rescaled"};

static const char *tell_story(sill_pool *pool, sill_groups groups, int chapters)
{
    const char *directory = test_directory();
    sill_store_options options = SILL_STORE_OPTIONS_INIT;
    options.group_count = STORY_GROUPS;
    options.groups = groups;
    sill_store *store = NULL;
    OK(sill_store_open(pool, directory, &options, &store, &test_error));
    for (int chapter = 1; chapter <= chapters; chapter++) {
        write_tables(store, chapter);
        write_windows(store, chapter);
        write_keyed_state(store, chapter);
        const char metadata[] = {'c', 'h', '.', (char)('0' + chapter), '\0'};
        OK(sill_store_checkpoint(store, chapter, text(metadata), &test_error));
        OK(sill_store_commit(store, 1, &test_error));
    }
    sill_store_close(store);
    return directory;
}

/* Its sources stood at different chapters, and the first is clipped. */
static const char *tell_rescaled_story(sill_pool *pool)
{
    sill_source sources[] = {SILL_SOURCE_INIT, SILL_SOURCE_INIT};
    sources[0].directory = tell_story(pool, (sill_groups){0, 2}, 1);
    sources[1].directory = tell_story(pool, (sill_groups){2, STORY_GROUPS}, 2);
    sill_import_options options = SILL_IMPORT_OPTIONS_INIT;
    options.groups = (sill_groups){1, STORY_GROUPS};
    const char *directory = test_directory();
    OK(sill_import(pool, directory, sources, COUNT_OF(sources), &options, NULL, &test_error));
    return directory;
}

static void read_checkpoint(sill_store *store, int64_t id, FILE *out)
{
    restore(store, id);
    sill_share share = SILL_SHARE_INIT;
    sill_buffer metadata = {0};
    for (size_t i = 0;
         sill_store_checkpoint_share_at(store, id, 0, i, &share, &metadata, NULL) == SILL_OK; i++) {
        (void)fprintf(out, "checkpoint %" PRId64 ", groups %u up to %u: %.*s\n", id,
                      share.groups.first, share.groups.end, (int)metadata.size,
                      (const char *)metadata.data);
    }
    sill_buffer_free(&metadata);
    read_tables(store, out);
    read_windows(store, out);
    read_keyed_state(store, out);
}

/* The caller frees it. */
static char *read_store(sill_pool *pool, const char *directory)
{
    char *reading = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&reading, &size);
    ck_assert_ptr_nonnull(out);
    OK(sill_verify(pool, directory, NULL, &test_error));
    sill_store *store = open_store(pool, directory, SILL_STORE_MUST_EXIST);
    sill_checkpoint_info info = SILL_CHECKPOINT_INFO_INIT;
    for (size_t i = 0; sill_store_checkpoint_at(store, i, &info, NULL) == SILL_OK; i++) {
        read_checkpoint(store, info.id, out);
    }
    sill_store_close(store);
    ck_assert_int_eq(fclose(out), 0);
    return reading;
}

static const char *copy_of_released(const char *name)
{
    const struct path released = path_in(RELEASED, name);
    const char *copy = test_directory();
    struct listing listing = list_files(released.text, "");
    for (size_t i = 0; i < listing.count; i++) {
        sill_buffer bytes = read_file(released.text, listing.files[i].name);
        write_file(copy, listing.files[i].name, bytes_of(bytes));
        sill_buffer_free(&bytes);
    }
    listing_free(&listing);
    return copy;
}

/* From the line that starts with `first_line` on. */
static void expect_reading(sill_pool *pool, const char *directory, const char *name,
                           const char *first_line)
{
    char path[64];
    (void)snprintf(path, sizeof path, "%s.txt", name);
    sill_buffer kept = read_file(RELEASED, path);
    OK(sill_buffer_reserve(&kept, kept.size + 1, &test_error));
    ((char *)kept.data)[kept.size] = '\0';
    char *reading = read_store(pool, directory);
    const char *expected = strstr(kept.data, first_line);
    ck_assert_ptr_nonnull(expected);
    size_t line = 0;
    for (size_t i = 0; expected[i] != '\0' && expected[i] == reading[i]; i++) {
        line = expected[i] == '\n' ? i + 1 : line;
    }
    REQUIRE(strcmp(expected, reading) == 0, "%s has\n%.200s\nbut this build reads\n%.200s", path,
            expected + line, reading + line);
    free(reading);
    sill_buffer_free(&kept);
}

START_TEST(released_stores_read_as_they_did)
{
    sill_pool *pool = open_pool(_i < 2 ? MIB : 64 * MIB, 0);
    expect_reading(pool, copy_of_released(names[_i % 2]), names[_i % 2], "");
    sill_pool_close(pool);
}
END_TEST

static int read_stream(void *file, void *data, size_t capacity, size_t *size)
{
    *size = fread(data, 1, capacity, file);
    return 0;
}

START_TEST(a_released_dump_loads)
{
    sill_pool *pool = open_pool(64 * MIB, 0);
    const char *directory = test_directory();
    FILE *file = popen("gzip -dc " RELEASED "/whole.dump.gz", "r"); /* NOLINT(cert-env33-c) */
    ck_assert_ptr_nonnull(file);
    OK(sill_load(pool, directory, read_stream, file, NULL, &test_error));
    ck_assert_int_eq(pclose(file), 0);
    expect_reading(pool, directory, "whole", "checkpoint 3");
    sill_pool_close(pool);
}
END_TEST

/* If this fails too, it is behaviour that has changed, and not how old files are read. */
START_TEST(the_story_told_anew_reads_the_same)
{
    sill_pool *pool = open_pool(64 * MIB, SILL_POOL_NO_WORKERS);
    const char *directory =
        _i == 0 ? tell_story(pool, SILL_GROUPS_ALL, STORY_CHAPTERS) : tell_rescaled_story(pool);
    expect_reading(pool, directory, names[_i], "");
    sill_pool_close(pool);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("released");
    TCase *format_1 = test_case(suite, "format 1");
    tcase_add_loop_test(format_1, released_stores_read_as_they_did, 0, 4);
    tcase_add_test(format_1, a_released_dump_loads);
    tcase_add_loop_test(format_1, the_story_told_anew_reads_the_same, 0, 2);
    return suite;
}
