#include "recovery/reserve.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

size_t reserve_fill(const char *directory, size_t size)
{
    static const uint8_t block[4096];
    struct path path;
    const int descriptor = file_open(path_join(&path, directory, RESERVE_NAME), O_WRONLY | O_CREAT);
    off_t length = descriptor >= 0 ? lseek(descriptor, 0, SEEK_END) : -1;
    while (length >= 0 && (size_t)length < size) {
        const size_t step = sizeof block - (size_t)length % sizeof block;
        if (file_write(descriptor, (sill_bytes){block, step}) != 0) {
            break;
        }
        length += (off_t)step;
    }
    file_close(descriptor);
    return length >= 0 ? (size_t)length : 0;
}

void reserve_release(const char *directory)
{
    struct path path;
    (void)unlink(path_join(&path, directory, RESERVE_NAME));
}

sill_status reserve_overwrite(const char *path, sill_bytes contents, sill_error *error)
{
    const int descriptor = file_open(path, O_WRONLY | O_CREAT);
    if (descriptor < 0) {
        return error_system(error, errno, "open", path);
    }
    int failure = file_write(descriptor, contents);
    if (failure == 0 &&
        (ftruncate(descriptor, (off_t)contents.size) != 0 || fdatasync(descriptor) != 0)) {
        failure = errno;
    }
    file_close(descriptor);
    return failure == 0 ? SILL_OK : error_system(error, failure, "write", path);
}
