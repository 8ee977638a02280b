#include "recovery/catalog.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "recovery/envelope.h"
#include "recovery/reserve.h"
#include "sill/checkpoint.h"

#define MAGIC "SILL-CAT"
#define DISK_BLOCK_SIZE (4 * KIB)
#define RESERVED_MANIFEST_SIZE_MAX (256 * KIB)
enum {
    EMPTY_SIZE = 52, /* With its envelope. */
    KEPT_SIZE = 32
};

static sill_status decode(struct catalog *catalog, struct reader *body, const char *path,
                          sill_error *error)
{
    catalog->groups.count = (uint32_t)read_fixed(body, 4);
    catalog->groups.owned.first = (uint32_t)read_fixed(body, 4);
    catalog->groups.owned.end = (uint32_t)read_fixed(body, 4);
    catalog->unfinished = read_fixed(body, 4) != 0;
    const size_t count = read_fixed(body, 4);
    catalog->current_token = read_fixed(body, 8);
    bool sound =
        !body->failed && body->left == count * KEPT_SIZE && group_space_is_sound(catalog->groups);
    if (sound && !ARRAY_RESERVE(catalog->heap, catalog->kept, catalog->capacity, count)) {
        return error_no_memory(error);
    }
    for (uint64_t sequence = 0; sound && catalog->count < count;) {
        struct kept *kept = &catalog->kept[catalog->count++];
        *kept = (struct kept){.id = (int64_t)read_fixed(body, 8), .files = {.heap = catalog->heap}};
        kept->token = read_fixed(body, 8);
        kept->sequence = read_fixed(body, 8);
        kept->manifest_checksum = read_fixed(body, 8);
        sound = kept->id >= 0 && kept->token != 0 && kept->sequence > sequence &&
                kept->sequence <= INT64_MAX;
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
    buffer_put_fixed(file, catalog->groups.count, 4);
    buffer_put_fixed(file, catalog->groups.owned.first, 4);
    buffer_put_fixed(file, catalog->groups.owned.end, 4);
    buffer_put_fixed(file, catalog->unfinished && count == 0, 4);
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

static sill_status write_draft(struct catalog *catalog, const char *directory, sill_bytes contents,
                               bool must_fit, struct path *draft, sill_error *error)
{
    sill_error cause; /* The caller's is filled only if all fails. */
    const sill_status status =
        file_write_synced(path_join(draft, directory, CATALOG_DRAFT_NAME), contents, &cause);
    if (status == SILL_FULL && must_fit) {
        catalog->reserve_size = 0;
        return reserve_overwrite(path_join(draft, directory, RESERVE_NAME), contents, error);
    }
    return status == SILL_OK ? SILL_OK : error_copy(error, &cause);
}

sill_status catalog_write(struct catalog *catalog, const char *directory, bool must_fit,
                          bool *in_doubt, sill_error *error)
{
    struct path draft;
    struct path path;
    struct buffer file = buffer_on(catalog->heap);
    sill_status status = encode(catalog, &file, error);
    if (status == SILL_OK) {
        status = write_draft(catalog, directory, buffer_bytes(&file), must_fit, &draft, error);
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

void catalog_fill_reserve(struct catalog *catalog, const char *directory)
{
    const struct kept *current = catalog_find(catalog, SILL_CHECKPOINT_CURRENT, 0);
    const size_t manifest_size =
        current != NULL ? size_min(current->manifest_size, RESERVED_MANIFEST_SIZE_MAX) : 0;
    const size_t size =
        size_round_up(EMPTY_SIZE + (catalog->count + 1) * KEPT_SIZE, DISK_BLOCK_SIZE) +
        size_round_up(manifest_size, DISK_BLOCK_SIZE);
    if (catalog->reserve_size < size) {
        catalog->reserve_size = reserve_fill(directory, size);
    }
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

sill_status catalog_choose(const struct catalog *catalog, const char *directory, int64_t id,
                           uint64_t token, const struct kept **kept, sill_error *error)
{
    *kept = catalog_find(catalog, id, token);
    if (*kept != NULL) {
        return SILL_OK;
    }
    if (catalog->count == 0) {
        return error_set(error, SILL_MISSING, "%s: the store has no checkpoint", directory);
    }
    return error_set(error, SILL_MISSING,
                     "%s: checkpoint %" PRId64 "%s is not kept; those that are go from %" PRId64
                     " to %" PRId64,
                     directory, id, token != 0 ? " with that token" : "", catalog->kept[0].id,
                     catalog->kept[catalog->count - 1].id);
}

void catalog_free(struct catalog *catalog)
{
    for (size_t i = 0; i < catalog->count; i++) {
        file_list_release(&catalog->kept[i].files);
    }
    ARRAY_FREE(catalog->heap, catalog->kept, catalog->capacity);
    *catalog = (struct catalog){.heap = catalog->heap};
}
