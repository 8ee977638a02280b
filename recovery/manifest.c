#include "recovery/manifest.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "recovery/envelope.h"

#define MAGIC "SILL-MAN"

void manifest_init(struct manifest *manifest, const struct file_set *files, uint32_t group_count)
{
    *manifest = (struct manifest){.bytes = buffer_on(files->work_heap),
                                  .files = {.heap = files->heap},
                                  .group_count = group_count};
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
    buffer_put_varint(out, 1);
    buffer_put_varint(out, 0);
    buffer_put_varint(out, manifest->group_count - 1);
    buffer_put_varint(out, zigzag_encode(table->horizon));
    buffer_put_varint(out, table->bucket_count);
}

void manifest_put_bucket(struct manifest *manifest, const struct manifest_bucket *bucket)
{
    buffer_put_varint(&manifest->bytes, zigzag_encode(bucket->number));
    buffer_put_varint(&manifest->bytes, bucket->entry_count);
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
        buffer_put_sized(out, run->parts[i].fence);
    }
}

sill_status manifest_write(struct manifest *manifest, const char *directory, uint64_t token,
                           uint64_t *sum, sill_error *error)
{
    TRY(envelope_end(&manifest->bytes, error));
    *sum = envelope_checksum(&manifest->bytes);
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
    TRY(file_set_adopt(files, &identity, &file, error));
    const sill_status status = file_list_add(&manifest->files, file, error);
    run_file_release(file);
    return status;
}

sill_status manifest_read(struct manifest *manifest, struct file_set *files, uint64_t token,
                          uint64_t sum, sill_error *error)
{
    const char *path = manifest_path(files->directory, token, &manifest->path);
    struct reader *reader = &manifest->reader;
    const sill_status status = envelope_read(path, MAGIC, &manifest->bytes, reader, error);
    if (status != SILL_OK) {
        return status == SILL_NOT_FOUND ? error_damaged(error, path, "the file is missing")
                                        : status;
    }
    if (envelope_checksum(&manifest->bytes) != sum) {
        return error_damaged(error, path, "it is not the manifest that the catalog names");
    }
    manifest->metadata = read_sized(reader);
    for (size_t left = read_count(reader); left > 0; left--) {
        TRY(read_file(manifest, files, error));
    }
    manifest->table_count = read_up_to(reader, SILL_TABLES_MAX);
    return reader_status(manifest, error);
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
    table->combiner_name = read_name(reader);
    table->metadata = read_sized(reader);
    table->flags = (uint32_t)read_up_to(reader, UINT32_MAX);
    table->rule = (uint32_t)read_up_to(reader, SILL_RULE_COMBINE);
    table->bucket_span = (int64_t)read_up_to(reader, INT64_MAX);
    const uint64_t horizon_count = read_varint(reader);
    const uint64_t group_first = read_varint(reader);
    const uint64_t group_last = read_varint(reader);
    reader->failed |=
        horizon_count != 1 || group_first != 0 || group_last != manifest->group_count - 1;
    table->horizon = zigzag_decode(read_varint(reader));
    table->bucket_count = read_count(reader);
    return reader_status(manifest, error);
}

sill_status manifest_get_bucket(struct manifest *manifest, struct manifest_bucket *bucket,
                                sill_error *error)
{
    bucket->number = zigzag_decode(read_varint(&manifest->reader));
    bucket->entry_count = read_varint(&manifest->reader);
    bucket->run_count = read_count(&manifest->reader);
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
    run->group_first = (uint32_t)read_up_to(reader, manifest->group_count - 1);
    run->group_last = (uint32_t)read_up_to(reader, manifest->group_count - 1);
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
