#include "spill/file_set.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/hash.h"

void file_set_init(struct file_set *set, const char *directory, struct heap *heap,
                   struct heap *work_heap, struct file_cache *cache)
{
    *set = (struct file_set){.directory = directory,
                             .heap = heap,
                             .work_heap = work_heap,
                             .cache = cache,
                             .origin = random_u64(),
                             .reap_mutex = PTHREAD_MUTEX_INITIALIZER,
                             .mutex = PTHREAD_MUTEX_INITIALIZER};
}

void file_set_destroy(struct file_set *set)
{
    SILL_ASSERT(set->count == 0);
    file_set_reap(set);
    ARRAY_FREE(set->heap, set->files, set->capacity);
    pthread_mutex_destroy(&set->mutex);
    pthread_mutex_destroy(&set->reap_mutex);
}

void file_name_format(const struct file_identity *identity, char name[FILE_NAME_SIZE_MAX])
{
    (void)snprintf(name, FILE_NAME_SIZE_MAX, "%016" PRIx64 "-%06" PRIx64 ".run", identity->origin,
                   identity->number);
}

bool file_name_parse(const char *name, struct file_identity *identity)
{
    char *end = NULL;
    *identity = (struct file_identity){.origin = strtoull(name, &end, 16)};
    identity->number = *end == '-' ? strtoull(end + 1, NULL, 16) : 0;
    char ours[FILE_NAME_SIZE_MAX];
    file_name_format(identity, ours);
    return strcmp(name, ours) == 0;
}

const char *run_file_path_in(const struct run_file *file, const char *directory, struct path *path)
{
    char name[FILE_NAME_SIZE_MAX];
    file_name_format(&file->identity, name);
    return path_join(path, directory, name);
}

const char *run_file_path(const struct run_file *file, struct path *path)
{
    return run_file_path_in(file, file->set->directory, path);
}

void file_set_charge(struct file_set *set, uint64_t *charged_bytes, uint64_t bytes)
{
    if (set->charges_disk) {
        set->cache->disk_bytes += bytes - *charged_bytes;
    }
    *charged_bytes = bytes;
}

/* Sets `index` to where the name is, or belongs. */
static bool find(const struct file_set *set, const struct file_identity *wanted, size_t *index)
{
    PARTITION_POINT(*index, set->count,
                    file_names_compare(&set->files[*index]->identity, wanted) < 0);
    return *index < set->count && file_names_compare(&set->files[*index]->identity, wanted) == 0;
}

static struct run_file *find_or_add(struct file_set *set, const struct file_identity *identity)
{
    size_t index = 0;
    if (find(set, identity, &index)) {
        set->files[index]->references++;
        return set->files[index];
    }
    if (!ARRAY_RESERVE(set->heap, set->files, set->capacity, set->count + 1)) {
        return NULL;
    }
    struct run_file *file = heap_alloc(set->heap, sizeof *file);
    if (file == NULL) {
        return NULL;
    }
    *file = (struct run_file){.set = set,
                              .identity = *identity,
                              .references = 1,
                              .mutex = PTHREAD_MUTEX_INITIALIZER,
                              .durable = identity->size > 0,
                              .was_checkpointed = identity->size > 0};
    cached_file_init(&file->cached);
    file_set_charge(set, &file->charged_bytes, identity->size);
    ARRAY_INSERT(set->files, set->count, index, file);
    return file;
}

sill_status file_set_add_new(struct file_set *set, struct run_file **file, sill_error *error)
{
    pthread_mutex_lock(&set->mutex);
    *file = find_or_add(set, &(struct file_identity){set->origin, set->next_number++, 0, 0});
    pthread_mutex_unlock(&set->mutex);
    return *file != NULL ? SILL_OK : error_no_memory(error);
}

sill_status file_set_adopt(struct file_set *set, const struct file_identity *identity,
                           struct run_file **file, sill_error *error)
{
    pthread_mutex_lock(&set->mutex);
    *file = find_or_add(set, identity);
    const bool is_same =
        *file != NULL && memcmp(&(*file)->identity, identity, sizeof *identity) == 0;
    pthread_mutex_unlock(&set->mutex);
    if (*file == NULL || is_same) {
        return is_same ? SILL_OK : error_no_memory(error);
    }
    run_file_release(*file);
    return SILL_CORRUPT;
}

void file_set_seal(struct run_file *file, uint64_t size, uint64_t hash)
{
    pthread_mutex_lock(&file->set->mutex);
    file->identity.size = size;
    file->identity.hash = hash;
    file_set_charge(file->set, &file->charged_bytes, size);
    pthread_mutex_unlock(&file->set->mutex);
}

struct run_file *run_file_retain(struct run_file *file)
{
    pthread_mutex_lock(&file->set->mutex);
    file->references++;
    pthread_mutex_unlock(&file->set->mutex);
    return file;
}

void run_file_release(struct run_file *file)
{
    struct file_set *set = file->set;
    pthread_mutex_lock(&set->mutex);
    size_t index = 0;
    if (--file->references == 0 && find(set, &file->identity, &index)) {
        ARRAY_REMOVE(set->files, set->count, index, 1);
        file->next_dead = set->dead;
        set->dead = file;
        set->has_dead = true;
    }
    pthread_mutex_unlock(&set->mutex);
}

void run_file_close(struct run_file *file)
{
    file_cache_forget(file->set->cache, &file->cached, file->identity.size);
    cached_file_init(&file->cached);
}

static void destroy_file(struct file_set *set, struct run_file *file)
{
    run_file_close(file);
    if (!set->keeps_files) {
        struct path path;
        (void)unlink(run_file_path(file, &path)); /* If it stays, the next opening sweeps it. */
    }
    file_set_charge(set, &file->charged_bytes, 0);
    pack_list_free(&file->packs, set->heap);
    pthread_mutex_destroy(&file->mutex);
    heap_free(set->heap, file, sizeof *file);
}

static struct run_file *take_dead(struct file_set *set)
{
    pthread_mutex_lock(&set->mutex);
    struct run_file *file = set->dead;
    set->has_dead = file != NULL;
    if (file != NULL) {
        set->dead = file->next_dead;
    }
    pthread_mutex_unlock(&set->mutex);
    return file;
}

void file_set_reap(struct file_set *set)
{
    if (!set->has_dead) {
        return;
    }
    pthread_mutex_lock(&set->reap_mutex);
    for (struct run_file *file = take_dead(set); file != NULL; file = take_dead(set)) {
        destroy_file(set, file);
    }
    pthread_mutex_unlock(&set->reap_mutex);
}

bool file_set_reap_one(struct file_set *set)
{
    if (!set->has_dead || pthread_mutex_trylock(&set->reap_mutex) != 0) {
        return false;
    }
    struct run_file *file = take_dead(set);
    if (file != NULL) {
        destroy_file(set, file);
    }
    pthread_mutex_unlock(&set->reap_mutex);
    return file != NULL;
}

bool file_set_is_orphan(struct file_set *set, const char *name)
{
    struct file_identity identity;
    size_t index = 0;
    pthread_mutex_lock(&set->mutex);
    const bool orphan = file_name_parse(name, &identity) && !find(set, &identity, &index);
    pthread_mutex_unlock(&set->mutex);
    return orphan;
}

void file_set_totals(struct file_set *set, uint64_t *files, uint64_t *bytes)
{
    pthread_mutex_lock(&set->mutex);
    *files = set->count;
    *bytes = 0;
    for (size_t i = 0; i < set->count; i++) {
        *bytes += set->files[i]->identity.size;
    }
    pthread_mutex_unlock(&set->mutex);
}
