#include "recovery/manifest.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "recovery/envelope.h"

#define MAGIC "SILL-MAN"

void manifest_init(struct manifest *manifest, const struct file_set *files)
{
    *manifest =
        (struct manifest){.bytes = buffer_on(files->work_heap), .files = {.heap = files->heap}};
}

void manifest_free(struct manifest *manifest)
{
    buffer_free(&manifest->bytes);
    file_list_release(&manifest->files);
}

static void format_name(uint64_t token, char name[FILE_NAME_SIZE_MAX])
{
    (void)snprintf(name, FILE_NAME_SIZE_MAX, "%016" PRIx64 ".manifest", token);
}

const char *manifest_path(const char *directory, uint64_t token, struct path *path)
{
    char name[FILE_NAME_SIZE_MAX];
    format_name(token, name);
    return path_join(path, directory, name);
}

bool manifest_token_of(const char *name, uint64_t *token)
{
    *token = strtoull(name, NULL, 16);
    char ours[FILE_NAME_SIZE_MAX];
    format_name(*token, ours);
    return strcmp(name, ours) == 0;
}

void manifest_put_header(struct manifest *manifest, sill_bytes metadata, size_t table_count)
{
    struct buffer *out = &manifest->bytes;
    envelope_begin(out, MAGIC);
    buffer_put_varint(out, (uint64_t)manifest->id);
    buffer_put_varint(out, manifest->groups.count);
    buffer_put_varint(out, manifest->groups.owned.first);
    buffer_put_varint(out, manifest->groups.owned.end);
    buffer_put_sized(out, metadata);
    buffer_put_varint(out, manifest->files.count);
    for (size_t i = 0; i < manifest->files.count; i++) {
        const struct file_identity *file = &manifest->files.files[i]->identity;
        buffer_put_fixed(out, file->origin, 8);
        buffer_put_varint(out, file->number);
        buffer_put_varint(out, file->size);
        buffer_put_fixed(out, file->hash, 8);
    }
    buffer_put_varint(out, table_count);
}

void manifest_put_table(struct manifest *manifest, const struct manifest_table *table)
{
    struct buffer *out = &manifest->bytes;
    buffer_put_sized(out, table->name);
    buffer_put_sized(out, table->combiner_name);
    buffer_put_sized(out, table->metadata);
    buffer_put_varint(out, table->flags);
    buffer_put_varint(out, table->rule);
    buffer_put_varint(out, (uint64_t)table->bucket_span);
    buffer_put_varint(out, zigzag_encode(table->horizon));
    buffer_put_sized(out, table->horizons);
    buffer_put_varint(out, table->bucket_count);
}

void manifest_put_bucket(struct manifest *manifest, const struct manifest_bucket *bucket)
{
    buffer_put_varint(&manifest->bytes, zigzag_encode(bucket->number));
    buffer_put_varint(&manifest->bytes, bucket->uncounted ? 0 : bucket->entry_count + 1);
    buffer_put_varint(&manifest->bytes, bucket->run_count);
}

void manifest_put_run(struct manifest *manifest, const struct run *run)
{
    struct buffer *out = &manifest->bytes;
    buffer_put_varint(out, run->entries);
    buffer_put_varint(out, run->deletes);
    buffer_put_varint(out, run->disk_bytes);
    buffer_put_varint(out, zigzag_encode(time_offset(run->time_first, run->format.time_base)));
    buffer_put_varint(out, zigzag_encode(time_offset(run->time_last, run->time_first)));
    buffer_put_varint(out, run->group_first);
    buffer_put_varint(out, run->group_last);
    buffer_put_varint(out, run->part_count);
    for (size_t i = 0; i < run->part_count; i++) {
        size_t file = 0;
        file_list_find(&manifest->files, run->parts[i].file, &file);
        buffer_put_varint(out, file);
        buffer_put_varint(out, run->parts[i].index);
        buffer_put_sized(out, i > 0 ? run->parts[i].fence : (sill_bytes){NULL, 0});
    }
}

sill_status manifest_finish(struct manifest *manifest, sill_error *error)
{
    return envelope_end(&manifest->bytes, error);
}

uint64_t manifest_checksum(const struct manifest *manifest)
{
    return envelope_checksum(&manifest->bytes);
}

sill_status manifest_write(struct manifest *manifest, const char *directory, uint64_t token,
                           sill_error *error)
{
    return file_write_synced(manifest_path(directory, token, &manifest->path),
                             buffer_bytes(&manifest->bytes), error);
}

static uint64_t read_up_to(struct reader *reader, uint64_t largest)
{
    const uint64_t value = read_varint(reader);
    reader->failed |= value > largest;
    return reader->failed ? 0 : value;
}

/* Whatever is counted takes a byte at least, which bounds what a wrong count can allocate. */
static size_t read_count(struct reader *reader)
{
    return read_up_to(reader, reader->left);
}

static sill_status reader_status(const struct manifest *manifest, sill_error *error)
{
    return manifest->reader.failed ? manifest_malformed(manifest, error) : SILL_OK;
}

static sill_status read_file(struct manifest *manifest, struct file_set *files, sill_error *error)
{
    struct reader *reader = &manifest->reader;
    const struct file_list *list = &manifest->files;
    struct file_identity identity = {.origin = read_fixed(reader, 8)};
    identity.number = read_varint(reader);
    identity.size = read_up_to(reader, UINT32_MAX);
    identity.hash = read_fixed(reader, 8);
    reader->failed |= identity.size == 0 ||
                      (list->count > 0 &&
                       file_names_compare(&list->files[list->count - 1]->identity, &identity) >= 0);
    TRY(reader_status(manifest, error));
    struct run_file *file = NULL;
    sill_status status = file_set_adopt(files, &identity, &file, error);
    if (status == SILL_CORRUPT) {
        return error_damaged(error, manifest->path.text,
                             "it gives a file another length or hash than a second manifest does");
    }
    TRY(status);
    status = file_list_add(&manifest->files, file, error);
    run_file_release(file);
    return status;
}

static sill_bytes read_shares(struct manifest *manifest, size_t value_size_max)
{
    const sill_bytes shares = read_sized(&manifest->reader);
    manifest->reader.failed |= !shares_are_sound(shares, manifest->groups.owned, value_size_max);
    return shares;
}

static sill_status read_header(struct manifest *manifest, struct file_set *files, sill_error *error)
{
    struct reader *reader = &manifest->reader;
    manifest->id = (int64_t)read_up_to(reader, INT64_MAX);
    manifest->groups.count = (uint32_t)read_up_to(reader, SILL_GROUPS_MAX);
    manifest->groups.owned.first = (uint32_t)read_up_to(reader, SILL_GROUPS_MAX);
    manifest->groups.owned.end = (uint32_t)read_up_to(reader, SILL_GROUPS_MAX);
    reader->failed |= !group_space_is_sound(manifest->groups);
    manifest->metadata = read_shares(manifest, SILL_METADATA_SIZE_MAX);
    for (size_t left = read_count(reader); left > 0; left--) {
        TRY(read_file(manifest, files, error));
    }
    manifest->table_count = read_up_to(reader, SILL_TABLES_MAX);
    return reader_status(manifest, error);
}

sill_status manifest_read(struct manifest *manifest, struct file_set *files, const char *directory,
                          const struct catalog *catalog, const struct kept *kept, sill_error *error)
{
    const char *path = manifest_path(directory, kept->token, &manifest->path);
    const sill_status status =
        envelope_read(path, MAGIC, &manifest->bytes, &manifest->reader, error);
    if (status != SILL_OK) {
        return status == SILL_NOT_FOUND ? error_damaged(error, path, "the file is missing")
                                        : status;
    }
    if (manifest_checksum(manifest) != kept->manifest_checksum) {
        return error_damaged(error, path, "it is not the manifest that the catalog names");
    }
    TRY(read_header(manifest, files, error));
    return manifest->id == kept->id && group_spaces_equal(manifest->groups, catalog->groups)
               ? SILL_OK
               : manifest_malformed(manifest, error);
}

sill_status manifest_adopt(struct manifest *manifest, struct file_set *files, const char *directory,
                           sill_bytes bytes, sill_error *error)
{
    (void)snprintf(manifest->path.text, sizeof manifest->path.text, "the manifest given for %s",
                   directory);
    TRY(buffer_assign(&manifest->bytes, bytes, error));
    TRY(envelope_open(&manifest->bytes, manifest->path.text, MAGIC, &manifest->reader, error));
    return read_header(manifest, files, error);
}

static sill_bytes read_name(struct reader *reader)
{
    const sill_bytes name = read_sized(reader);
    reader->failed |= name.size > SILL_NAME_SIZE_MAX || memchr(name.data, 0, name.size) != NULL;
    return name;
}

sill_status manifest_get_table(struct manifest *manifest, struct manifest_table *table,
                               sill_error *error)
{
    struct reader *reader = &manifest->reader;
    table->name = read_name(reader);
    reader->failed |= bytes_compare(manifest->last_table_name, table->name) >= 0;
    manifest->last_table_name = table->name;
    table->combiner_name = read_name(reader);
    table->metadata = read_shares(manifest, SILL_METADATA_SIZE_MAX);
    table->flags = (uint32_t)read_up_to(reader, UINT32_MAX);
    reader->failed |= (table->flags & ~(uint32_t)SCHEMA_FLAGS) != 0;
    table->rule = (uint32_t)read_up_to(reader, SILL_RULE_COMBINE);
    table->bucket_span = (int64_t)read_up_to(reader, INT64_MAX);
    table->horizon = zigzag_decode(read_varint(reader));
    table->horizons = read_shares(manifest, sizeof table->horizon);
    table->bucket_count = read_count(reader);
    const int64_t span = table->bucket_span;
    manifest->bucket_max = span > 0 ? INT64_MAX / span : 0;
    manifest->next_bucket_min = span > 0 ? -manifest->bucket_max - 1 : 0;
    return reader_status(manifest, error);
}

sill_status manifest_get_bucket(struct manifest *manifest, struct manifest_bucket *bucket,
                                sill_error *error)
{
    bucket->number = zigzag_decode(read_varint(&manifest->reader));
    const uint64_t count = read_varint(&manifest->reader);
    bucket->uncounted = count == 0;
    bucket->entry_count = count - (count > 0);
    bucket->run_count = read_count(&manifest->reader);
    manifest->reader.failed |= bucket->run_count == 0 ||
                               bucket->number < manifest->next_bucket_min ||
                               bucket->number > manifest->bucket_max;
    manifest->next_bucket_min = (int128)bucket->number + 1;
    return reader_status(manifest, error);
}

sill_status manifest_get_run(struct manifest *manifest, struct run *run, sill_error *error)
{
    struct reader *reader = &manifest->reader;
    run->entries = read_varint(reader);
    run->deletes = read_up_to(reader, run->entries);
    run->disk_bytes = read_varint(reader);
    run->time_first = time_at_offset(zigzag_decode(read_varint(reader)), run->format.time_base);
    run->time_last = time_at_offset(zigzag_decode(read_varint(reader)), run->time_first);
    run->group_first = (uint32_t)read_up_to(reader, manifest->groups.owned.end - 1);
    run->group_last = (uint32_t)read_up_to(reader, manifest->groups.owned.end - 1);
    reader->failed |=
        run->group_first < manifest->groups.owned.first || run->group_first > run->group_last;
    for (size_t left = read_count(reader); left > 0; left--) {
        const uint64_t file = read_varint(reader);
        const uint32_t index = (uint32_t)read_up_to(reader, UINT32_MAX);
        const sill_bytes fence = read_sized(reader);
        if (reader->failed || file >= manifest->files.count) {
            return manifest_malformed(manifest, error);
        }
        TRY(run_add_part(run, manifest->files.files[file], index, fence, error));
    }
    reader->failed |= run->part_count == 0;
    return reader_status(manifest, error);
}
