#include "spill/file_copy.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"

#define CHUNK_SIZE (256 * KIB)

struct copy {
    const struct file_identity *identity;
    struct path source_path;
    struct path target_path;
    int source;
    int target;
    uint8_t *chunk;
};

/* What an earlier try left there may be a link to a source's file, which must not be written to. */
static const char *clear_draft(const struct run_file *file, struct path *draft)
{
    (void)unlink(path_join(draft, file->set->directory, FILE_COPY_DRAFT_NAME));
    return draft->text;
}

/* Renames the draft if `status` says that it is synced, and else removes it. */
static sill_status end_draft(const struct run_file *file, const char *draft, sill_status status,
                             sill_error *error)
{
    struct path path;
    if (status == SILL_OK && rename(draft, run_file_path(file, &path)) != 0) {
        status = error_system(error, errno, "create", path.text);
    }
    if (status != SILL_OK) {
        (void)unlink(draft);
    }
    return status;
}

static sill_status open_both(struct copy *copy, sill_error *error)
{
    const char *source_path = copy->source_path.text;
    struct stat info;
    copy->source = file_open(source_path, O_RDONLY);
    if (copy->source < 0 || fstat(copy->source, &info) != 0) {
        return errno == ENOENT ? error_damaged(error, source_path, "the file is missing")
                               : error_system(error, errno, "open", source_path);
    }
    if ((uint64_t)info.st_size != copy->identity->size) {
        return error_damaged(error, source_path, "the file has the wrong length");
    }
    copy->target = file_open(copy->target_path.text, O_WRONLY | O_CREAT | O_EXCL);
    return copy->target >= 0 ? SILL_OK
                             : error_system(error, errno, "create", copy->target_path.text);
}

static sill_status pour(const struct copy *copy, sill_error *error)
{
    XXH3_state_t hash;
    checksum_start(&hash);
    for (uint64_t offset = 0; offset < copy->identity->size; offset += CHUNK_SIZE) {
        const size_t size = size_min(copy->identity->size - offset, CHUNK_SIZE);
        int failure = file_read_at(copy->source, copy->chunk, size, offset);
        if (failure != 0) {
            return failure == FILE_ENDED
                       ? error_damaged(error, copy->source_path.text, "the file is cut short")
                       : error_system(error, failure, "read", copy->source_path.text);
        }
        checksum_add(&hash, copy->chunk, size);
        failure = file_write(copy->target, (sill_bytes){copy->chunk, size});
        if (failure != 0) {
            return error_system(error, failure, "write", copy->target_path.text);
        }
    }
    if (checksum_end(&hash) != copy->identity->hash) {
        return error_damaged(error, copy->source_path.text, "the file's hash is wrong");
    }
    return fdatasync(copy->target) == 0
               ? SILL_OK
               : error_system(error, errno, "sync", copy->target_path.text);
}

sill_status file_copy(struct run_file *file, const char *source_directory, sill_error *error)
{
    struct heap *heap = file->set->work_heap;
    struct copy copy = {.identity = &file->identity,
                        .source = -1,
                        .target = -1,
                        .chunk = heap_alloc(heap, CHUNK_SIZE)};
    run_file_path_in(file, source_directory, &copy.source_path);
    clear_draft(file, &copy.target_path);
    sill_status status = copy.chunk != NULL ? open_both(&copy, error) : error_no_memory(error);
    status = status == SILL_OK ? pour(&copy, error) : status;
    file_close(copy.source);
    file_close(copy.target);
    heap_free(heap, copy.chunk, CHUNK_SIZE);
    return end_draft(file, copy.target_path.text, status, error);
}

sill_status file_copy_link(struct run_file *file, const char *source_directory, sill_error *error)
{
    struct path source;
    struct path draft;
    struct stat info;
    /* A link shares its source's mode, and so must not be to a file that others can read. */
    if (stat(run_file_path_in(file, source_directory, &source), &info) != 0 ||
        (uint64_t)info.st_size != file->identity.size ||
        (info.st_mode & (S_IRWXG | S_IRWXO)) != 0 ||
        linkat(AT_FDCWD, source.text, AT_FDCWD, clear_draft(file, &draft), AT_SYMLINK_FOLLOW) !=
            0) {
        return SILL_NOT_FOUND;
    }
    /* A host that copied it may not have synced it. */
    const int descriptor = file_open(draft.text, O_RDONLY);
    const sill_status status = descriptor >= 0 && fdatasync(descriptor) == 0
                                   ? SILL_OK
                                   : error_system(error, errno, "sync", source.text);
    file_close(descriptor);
    return end_draft(file, draft.text, status, error);
}
