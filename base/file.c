#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

const char *path_join(struct path *path, const char *directory, const char *name)
{
    (void)snprintf(path->text, sizeof path->text, "%s/%s", directory, name);
    return path->text;
}

bool paths_name_one_file(const char *a, const char *b)
{
    struct stat left;
    struct stat right;
    return stat(a, &left) == 0 && stat(b, &right) == 0 && left.st_dev == right.st_dev &&
           left.st_ino == right.st_ino;
}

int file_open(const char *path, int flags)
{
    int descriptor;
    do {
        descriptor = open(path, flags | O_CLOEXEC, S_IRUSR | S_IWUSR);
    } while (descriptor < 0 && errno == EINTR);
    return descriptor;
}

void file_close(int descriptor)
{
    if (descriptor >= 0) {
        (void)close(descriptor); /* What had to be durable was synced, and checked, before. */
    }
}

int file_read_at(int descriptor, void *data, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        const ssize_t got =
            pread(descriptor, (uint8_t *)data + done, size - done, (off_t)(offset + done));
        if (got > 0) {
            done += (size_t)got;
        } else if (got == 0) {
            return FILE_ENDED;
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

int file_write(int descriptor, sill_bytes bytes)
{
    for (size_t done = 0; done < bytes.size;) {
        const ssize_t put =
            write(descriptor, (const uint8_t *)bytes.data + done, bytes.size - done);
        if (put > 0) {
            done += (size_t)put;
        } else if (put == 0) {
            return EIO;
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

static sill_status read_open_file(int descriptor, const char *path, struct buffer *contents,
                                  sill_error *error)
{
    struct stat info;
    if (fstat(descriptor, &info) != 0) {
        return error_system(error, errno, "read", path);
    }
    TRY(buffer_reserve(contents, (size_t)info.st_size, error));
    const int failure = file_read_at(descriptor, contents->data, (size_t)info.st_size, 0);
    if (failure != 0) {
        return error_system(error, failure == FILE_ENDED ? EIO : failure, "read", path);
    }
    contents->size = (size_t)info.st_size;
    return SILL_OK;
}

sill_status file_read_whole(const char *path, struct buffer *contents, sill_error *error)
{
    const int descriptor = file_open(path, O_RDONLY);
    if (descriptor < 0) {
        return errno == ENOENT ? SILL_NOT_FOUND : error_system(error, errno, "open", path);
    }
    const sill_status status = read_open_file(descriptor, path, contents, error);
    file_close(descriptor);
    return status;
}

sill_status file_write_synced(const char *path, sill_bytes contents, sill_error *error)
{
    const int descriptor = file_open(path, O_WRONLY | O_CREAT | O_TRUNC);
    if (descriptor < 0) {
        return error_system(error, errno, "create", path);
    }
    sill_status status = SILL_OK;
    const int failure = file_write(descriptor, contents);
    if (failure != 0) {
        status = error_system(error, failure, "write", path);
    } else if (fdatasync(descriptor) != 0) {
        status = error_system(error, errno, "sync", path);
    }
    file_close(descriptor);
    if (status != SILL_OK) {
        (void)unlink(path);
    }
    return status;
}

sill_status directory_check_length(const char *directory, sill_error *error)
{
    return strlen(directory) <= DIRECTORY_SIZE_MAX
               ? SILL_OK
               : error_system(error, ENAMETOOLONG, "use the directory", directory);
}

sill_status directory_find(const char *directory, bool creates, struct path *path,
                           sill_error *error)
{
    if (creates && mkdir(directory, S_IRWXU) != 0 && errno != EEXIST) {
        return error_system(error, errno, "make the directory", directory);
    }
    if (realpath(directory, path->text) == NULL) {
        return errno == ENOENT && !creates
                   ? error_set(error, SILL_MISSING, "%s: there is no such directory", directory)
                   : error_system(error, errno, "find the directory", directory);
    }
    return directory_check_length(path->text, error);
}

sill_status directory_sync(const char *directory, sill_error *error)
{
    const int descriptor = file_open(directory, O_RDONLY | O_DIRECTORY);
    if (descriptor < 0) {
        return error_system(error, errno, "open", directory);
    }
    const int failure = fsync(descriptor) == 0 ? 0 : errno;
    file_close(descriptor);
    return failure == 0 ? SILL_OK : error_system(error, failure, "sync", directory);
}

sill_status directory_list(const char *directory, void (*visit)(void *context, const char *name),
                           void *context, sill_error *error)
{
    DIR *stream = opendir(directory);
    if (stream == NULL) {
        return error_system(error, errno, "list", directory);
    }
    int failure = 0;
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(stream);
        if (entry == NULL) {
            failure = errno;
            break;
        }
        visit(context, entry->d_name);
    }
    (void)closedir(stream);
    return failure == 0 ? SILL_OK : error_system(error, failure, "list", directory);
}
