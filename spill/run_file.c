#include "spill/run_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "spill/skeleton.h"

#define HASH_CHUNK_SIZE (128 * KIB)
enum {
    READS_WORTH_A_MAP = 16 /* Mapping, its first faults and unmapping cost about that many. */
};

void run_file_report_damage(const struct run_file *file, const char *what, sill_error *error)
{
    struct path path;
    (void)error_damaged(error, run_file_path(file, &path), what);
}

static sill_status file_failure(const struct run_file *file, int failure, const char *action,
                                sill_error *error)
{
    if (failure == ENOENT || failure == FILE_ENDED) {
        return run_file_damaged(
            file, failure == ENOENT ? "the file is missing" : "the file is cut short", error);
    }
    struct path path;
    return error_system(error, failure, action, run_file_path(file, &path));
}

static sill_status pin(struct run_file *file, int *descriptor, sill_error *error)
{
    *descriptor = file_cache_pin(file->set->cache, &file->cached);
    if (*descriptor < 0) {
        struct path path;
        *descriptor =
            file_cache_open(file->set->cache, &file->cached, run_file_path(file, &path), O_RDONLY);
    }
    return *descriptor >= 0 ? SILL_OK : file_failure(file, errno, "open", error);
}

static void unpin(struct run_file *file)
{
    file_cache_unpin(file->set->cache, &file->cached);
}

sill_status run_file_read(struct run_file *file, uint64_t offset, size_t size, void *to,
                          sill_error *error)
{
    int descriptor = -1;
    TRY(pin(file, &descriptor, error));
    const int failure = file_read_at(descriptor, to, size, offset);
    unpin(file);
    return failure == 0 ? SILL_OK : file_failure(file, failure, "read", error);
}

static sill_status hash_extent(struct run_file *file, struct extent extent, XXH3_state_t *state,
                               sill_error *error)
{
    if (extent.size == 0) {
        return SILL_OK;
    }
    const size_t chunk_size = size_min(extent.size, HASH_CHUNK_SIZE);
    uint8_t *chunk = heap_alloc(file->set->work_heap, chunk_size);
    if (chunk == NULL) {
        return error_no_memory(error);
    }
    sill_status status = SILL_OK;
    for (uint64_t done = 0; done < extent.size && status == SILL_OK; done += chunk_size) {
        const size_t part = size_min(extent.size - done, chunk_size);
        status = run_file_read(file, extent.offset + done, part, chunk, error);
        if (status == SILL_OK) {
            checksum_add(state, chunk, part);
        }
    }
    heap_free(file->set->work_heap, chunk, chunk_size);
    return status;
}

sill_status run_file_hash(struct run_file *file, uint64_t offset, uint64_t size, uint64_t *hash,
                          sill_error *error)
{
    XXH3_state_t state;
    checksum_start(&state);
    TRY(hash_extent(file, (struct extent){offset, size}, &state, error));
    *hash = checksum_end(&state);
    return SILL_OK;
}

/* With the file's name, so that no other file passes for it. */
static sill_status hash_skeleton(struct run_file *file, const uint8_t *trailer, uint64_t body_size,
                                 uint64_t *hash, sill_error *error)
{
    const uint64_t name[] = {file->identity.origin, file->identity.number};
    XXH3_state_t state;
    checksum_start(&state);
    checksum_add(&state, name, sizeof name);
    for (size_t i = 0; i < SKELETON_EXTENTS; i++) {
        const struct extent extent = skeleton_extent(trailer, i);
        if (extent.offset + extent.size > body_size) {
            return run_file_damaged(file, "the file's trailer is malformed", error);
        }
        TRY(hash_extent(file, extent, &state, error));
    }
    checksum_add(&state, trailer, SKELETON_HASH_OFFSET);
    *hash = checksum_end(&state);
    return SILL_OK;
}

sill_status run_file_create(struct run_file *file, sill_error *error)
{
    struct path path;
    run_file_path(file, &path);
    if (file_cache_open(file->set->cache, &file->cached, path.text, O_RDWR | O_CREAT | O_EXCL) <
        0) {
        return error_system(error, errno, "create", path.text);
    }
    return SILL_OK;
}

void run_file_start_writeback(struct run_file *file)
{
    if (file->set->expects_syncs) {
        (void)sync_file_range(file->cached.descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    }
}

/* Adds the trailer, and gives the file's length. */
static sill_status write_trailer(struct run_file *file, uint64_t *size, sill_error *error)
{
    const int descriptor = file->cached.descriptor; /* Pinned since it was created. */
    const off_t body_size = lseek(descriptor, 0, SEEK_END);
    if (body_size < 0) {
        return file_failure(file, errno, "write", error);
    }
    uint8_t trailer[SKELETON_TRAILER_SIZE];
    skeleton_outline(&file->packs, (uint64_t)body_size, trailer);
    uint64_t hash = 0;
    TRY(hash_skeleton(file, trailer, (uint64_t)body_size, &hash, error));
    store_le64(trailer + SKELETON_HASH_OFFSET, hash);
    const int failure = file_write(descriptor, (sill_bytes){trailer, sizeof trailer});
    *size = (uint64_t)body_size + sizeof trailer;
    return failure == 0 ? SILL_OK : file_failure(file, failure, "write", error);
}

sill_status run_file_seal(struct run_file *file, sill_error *error)
{
    uint64_t size = 0;
    TRY(write_trailer(file, &size, error));
    run_file_start_writeback(file);
    uint64_t hash = 0;
    TRY(run_file_hash(file, 0, size, &hash, error));
    file_set_seal(file, size, hash);
    file->checked = true;
    return SILL_OK;
}

void run_file_end_writing(struct run_file *file)
{
    unpin(file);
}

static sill_status compare_size(const struct run_file *file, const struct stat *info,
                                sill_error *error)
{
    if ((uint64_t)info->st_size != file->identity.size) {
        return run_file_damaged(file, "the file has the wrong length", error);
    }
    return SILL_OK;
}

sill_status run_file_check_size(const struct run_file *file, sill_error *error)
{
    struct path path;
    struct stat info;
    if (stat(run_file_path(file, &path), &info) != 0) {
        return file_failure(file, errno, "find", error);
    }
    return compare_size(file, &info, error);
}

sill_status run_file_check_hash(struct run_file *file, sill_error *error)
{
    uint64_t hash = 0;
    TRY(run_file_hash(file, 0, file->identity.size, &hash, error));
    return hash == file->identity.hash ? SILL_OK
                                       : run_file_damaged(file, "the file's hash is wrong", error);
}

static sill_status check_skeleton(struct run_file *file, sill_error *error)
{
    uint8_t trailer[SKELETON_TRAILER_SIZE];
    const uint64_t body_size = file->identity.size - size_min(file->identity.size, sizeof trailer);
    TRY(run_file_read(file, body_size, sizeof trailer, trailer, error));
    uint64_t hash = 0;
    TRY(hash_skeleton(file, trailer, body_size, &hash, error));
    return hash == load_le64(trailer + SKELETON_HASH_OFFSET)
               ? SILL_OK
               : run_file_damaged(file, "the hash of the file's skeleton is wrong", error);
}

static sill_status load_packs(struct run_file *file, sill_error *error)
{
    TRY(check_skeleton(file, error));
    struct path path;
    TRY(pack_file_list(run_file_path(file, &path), file->set->heap, &file->packs, error));
    file->checked = true;
    return SILL_OK;
}

sill_status run_file_prepare(struct run_file *file, sill_error *error)
{
    if (file->checked) {
        return SILL_OK;
    }
    pthread_mutex_lock(&file->mutex);
    const sill_status status = file->checked ? SILL_OK : load_packs(file, error);
    pthread_mutex_unlock(&file->mutex);
    return status;
}

sill_status run_file_locate(struct run_file *file, uint64_t position, uint64_t size,
                            uint64_t *offset, sill_error *error)
{
    TRY(run_file_prepare(file, error));
    if (!pack_list_locate(&file->packs, position, size, offset) ||
        *offset + size > file->identity.size) {
        return run_file_damaged(file, "a position lies outside the file's packs", error);
    }
    return SILL_OK;
}

const uint8_t *run_file_map(struct run_file *file)
{
    int descriptor = -1;
    if (run_file_mapping(file) == NULL && ++file->unmapped_reads > READS_WORTH_A_MAP &&
        file_cache_may_map(file->set->cache, file->identity.size) &&
        pin(file, &descriptor, NULL) == SILL_OK) {
        /* Touching a map past the end of a file that was cut would be a signal. */
        struct stat info;
        if (fstat(descriptor, &info) == 0 && compare_size(file, &info, NULL) == SILL_OK) {
            file_cache_map(file->set->cache, &file->cached, file->identity.size);
        }
        unpin(file);
    }
    return run_file_mapping(file);
}

static sill_status sync_once(struct run_file *file, sill_error *error)
{
    int descriptor = -1;
    TRY(pin(file, &descriptor, error));
    sill_status status = SILL_OK;
    if (file->sync_failed || fdatasync(descriptor) != 0) {
        status = file_failure(file, file->sync_failed ? EIO : errno, "sync", error);
        file->sync_failed = true;
    } else if (file->cached.was_closed) {
        /* With no descriptor open, the kernel may have dropped the inode and forgotten a failed
         * write. It then dropped the cached pages too, so reading back shows the loss. */
        status = run_file_check_hash(file, error);
        file->sync_failed = status == SILL_CORRUPT;
    }
    unpin(file);
    file->durable = status == SILL_OK;
    return status;
}

sill_status run_file_sync(struct run_file *file, sill_error *error)
{
    pthread_mutex_lock(&file->mutex);
    const sill_status status = file->durable ? SILL_OK : sync_once(file, error);
    pthread_mutex_unlock(&file->mutex);
    return status;
}
