#include "recovery/catalog.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "recovery/envelope.h"
#include "sill/checkpoint.h"

#define MAGIC "SILL-CAT"
enum {
    KEPT_SIZE = 32
};

static sill_status decode(struct catalog *catalog, struct reader *body, const char *path,
                          sill_error *error)
{
    catalog->group_count = (uint32_t)read_fixed(body, 4);
    const size_t count = read_fixed(body, 4);
    catalog->current_token = read_fixed(body, 8);
    bool sound = !body->failed && body->left == count * KEPT_SIZE && catalog->group_count > 0 &&
                 catalog->group_count <= SILL_GROUPS_MAX;
    if (sound && !ARRAY_RESERVE(catalog->heap, catalog->kept, catalog->capacity, count)) {
        return error_no_memory(error);
    }
    for (uint64_t sequence = 0; sound && catalog->count < count;) {
        struct kept *kept = &catalog->kept[catalog->count++];
        *kept = (struct kept){.id = (int64_t)read_fixed(body, 8), .files = {.heap = catalog->heap}};
        kept->token = read_fixed(body, 8);
        kept->sequence = read_fixed(body, 8);
        kept->manifest_checksum = read_fixed(body, 8);
        sound = kept->id >= 0 && kept->token != 0 && kept->sequence > sequence;
        sequence = kept->sequence;
    }
    if (!sound || (count > 0 && catalog_find(catalog, SILL_CHECKPOINT_CURRENT, 0) == NULL)) {
        return error_damaged(error, path, "the catalog is malformed");
    }
    return SILL_OK;
}

sill_status catalog_read(struct catalog *catalog, const char *directory, sill_error *error)
{
    struct path path;
    struct buffer file = buffer_on(catalog->heap);
    struct reader body;
    sill_status status =
        envelope_read(path_join(&path, directory, CATALOG_NAME), MAGIC, &file, &body, error);
    if (status == SILL_OK) {
        status = decode(catalog, &body, path.text, error);
    }
    buffer_free(&file);
    return status;
}

static sill_status encode(const struct catalog *catalog, struct buffer *file, sill_error *error)
{
    size_t count = 0;
    for (size_t i = 0; i < catalog->count; i++) {
        count += !catalog->kept[i].leaving;
    }
    envelope_begin(file, MAGIC);
    buffer_put_fixed(file, catalog->group_count, 4);
    buffer_put_fixed(file, count, 4);
    buffer_put_fixed(file, catalog->current_token, 8);
    for (size_t i = 0; i < catalog->count; i++) {
        const struct kept *kept = &catalog->kept[i];
        if (!kept->leaving) {
            buffer_put_fixed(file, (uint64_t)kept->id, 8);
            buffer_put_fixed(file, kept->token, 8);
            buffer_put_fixed(file, kept->sequence, 8);
            buffer_put_fixed(file, kept->manifest_checksum, 8);
        }
    }
    return envelope_end(file, error);
}

sill_status catalog_write(const struct catalog *catalog, const char *directory, bool *in_doubt,
                          sill_error *error)
{
    struct path draft;
    struct path path;
    struct buffer file = buffer_on(catalog->heap);
    sill_status status = encode(catalog, &file, error);
    if (status == SILL_OK) {
        status = file_write_synced(path_join(&draft, directory, CATALOG_DRAFT_NAME),
                                   buffer_bytes(&file), error);
    }
    buffer_free(&file);
    TRY(status);
    *in_doubt = true;
    if (rename(draft.text, path_join(&path, directory, CATALOG_NAME)) != 0) {
        return error_system(error, errno, "replace", path.text);
    }
    TRY(directory_sync(directory, error));
    *in_doubt = false;
    return SILL_OK;
}

struct kept *catalog_find(const struct catalog *catalog, int64_t id, uint64_t token)
{
    for (size_t i = catalog->count; i-- > 0;) {
        struct kept *kept = &catalog->kept[i];
        const bool chosen =
            id == SILL_CHECKPOINT_CURRENT ? kept->token == catalog->current_token : kept->id == id;
        if (chosen && (token == 0 || token == kept->token)) {
            return kept;
        }
    }
    return NULL;
}

void catalog_free(struct catalog *catalog)
{
    for (size_t i = 0; i < catalog->count; i++) {
        file_list_release(&catalog->kept[i].files);
    }
    ARRAY_FREE(catalog->heap, catalog->kept, catalog->capacity);
    *catalog = (struct catalog){.heap = catalog->heap};
}
