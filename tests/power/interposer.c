/* The C library's calls that change files. The program's own definitions come before the library's,
 * for shared libraries too. They go straight to the kernel, so they need nothing to be set up and
 * work under a sanitizer. A change made by any other call fails the simulation, which compares the
 * folder with the journal after each recording. */
#undef _FORTIFY_SOURCE /* It defines some of these names inline. */

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "power/recorder.h"

/* The C library's headers give the parameters reserved names. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

static long refuse(int failure)
{
    errno = failure;
    return recorder_leave(-1);
}

int open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    const mode_t mode = (flags & O_CREAT) != 0 ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);

    recorder_enter();
    const char *relative = recorder_relative(path);
    if (relative != NULL && recorder_fault_is_due(FAULT_OPEN)) {
        return (int)refuse(EMFILE);
    }
    const bool is_new = relative != NULL && (flags & O_CREAT) != 0 && access(path, F_OK) != 0;
    const int descriptor = (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
    if (relative != NULL && descriptor >= 0) {
        recorder_note((struct operation){is_new ? OPERATION_CREATE : OPERATION_OPEN, descriptor,
                                         .path = relative});
        if (!is_new && (flags & O_TRUNC) != 0) {
            recorder_note((struct operation){OPERATION_RESIZE, descriptor, .offset = 0});
        }
    }
    return (int)recorder_leave(descriptor);
}

/* The C library's own would not call the open() above. */
int mkostemp(char *pattern, int flags)
{
    recorder_enter();
    const unsigned number = (unsigned)recorder_leave((long)(recorder_random() % 1000000));
    (void)sprintf(pattern + strlen(pattern) - strlen("XXXXXX"), "%06u", number);
    return open(pattern, flags | O_RDWR | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
}

int close(int descriptor)
{
    recorder_enter();
    recorder_note_close(descriptor);
    recorder_leave(0);
    return (int)syscall(SYS_close, descriptor);
}

enum {
    AT_POSITION = -1
};

static long write_unrecorded(int descriptor, const void *data, size_t size, off_t offset)
{
    return offset == AT_POSITION ? syscall(SYS_write, descriptor, data, size)
                                 : syscall(SYS_pwrite64, descriptor, data, size, offset);
}

static ssize_t write_at(int descriptor, const void *data, size_t size, off_t offset)
{
    recorder_enter();
    if (!recorder_follows(descriptor)) {
        recorder_leave(0);
        return write_unrecorded(descriptor, data, size, offset);
    }
    if (recorder_fault_is_due(FAULT_WRITE)) {
        return refuse(ENOSPC);
    }
    if (recorder_fault_is_due(FAULT_SHORT_WRITE)) {
        size -= size / 2;
    }
    const long written = write_unrecorded(descriptor, data, size, offset);
    if (written > 0) {
        const bool is_synced = (fcntl(descriptor, F_GETFL) & O_DSYNC) != 0;
        const off_t start =
            offset == AT_POSITION ? lseek(descriptor, 0, SEEK_CUR) - written : offset;
        recorder_note((struct operation){is_synced ? OPERATION_WRITE_SYNCED : OPERATION_WRITE,
                                         descriptor, (uint64_t)start,
                                         .bytes = {data, (size_t)written}});
    }
    return recorder_leave(written);
}

ssize_t write(int descriptor, const void *data, size_t size)
{
    return write_at(descriptor, data, size, AT_POSITION);
}

ssize_t pwrite(int descriptor, const void *data, size_t size, off_t offset)
{
    return write_at(descriptor, data, size, offset);
}

ssize_t writev(int descriptor, const struct iovec *parts, int count)
{
    size_t size = 0;
    for (int i = 0; i < count; i++) {
        size += parts[i].iov_len;
    }
    char *whole = zeros(size);
    char *end = whole;
    for (int i = 0; i < count; i++) {
        end = mempcpy(end, parts[i].iov_base, parts[i].iov_len);
    }
    const ssize_t written = write_at(descriptor, whole, size, AT_POSITION);
    free(whole);
    return written;
}

int ftruncate(int descriptor, off_t size)
{
    recorder_enter();
    const long result = syscall(SYS_ftruncate, descriptor, size);
    if (result == 0 && recorder_follows(descriptor)) {
        recorder_note((struct operation){OPERATION_RESIZE, descriptor, .offset = (uint64_t)size});
    }
    return (int)recorder_leave(result);
}

int fsync(int descriptor)
{
    recorder_enter();
    const bool fails = recorder_follows(descriptor) && !recorder_sync(descriptor);
    return (int)(fails ? refuse(EIO) : recorder_leave(0));
}

int fdatasync(int descriptor)
{
    return fsync(descriptor);
}

/* It promises nothing. */
int sync_file_range(int descriptor, off_t offset, off_t size, unsigned flags)
{
    (void)descriptor;
    (void)offset;
    (void)size;
    (void)flags;
    return 0;
}

static int note_name(long result, enum operation_kind kind, const char *old_path, const char *path)
{
    if (result == 0 && recorder_relative(path) != NULL) {
        recorder_note((struct operation){kind, .path = recorder_relative(path),
                                         .old_path = recorder_relative(old_path)});
    }
    return (int)recorder_leave(result);
}

int mkdir(const char *path, mode_t mode)
{
    recorder_enter();
    return note_name(mkdirat(AT_FDCWD, path, mode), OPERATION_MKDIR, "", path);
}

int linkat(int old_directory, const char *old_path, int directory, const char *path, int flags)
{
    recorder_enter();
    return note_name(syscall(SYS_linkat, old_directory, old_path, directory, path, flags),
                     OPERATION_LINK, old_path, path);
}

int link(const char *old_path, const char *path)
{
    return linkat(AT_FDCWD, old_path, AT_FDCWD, path, 0);
}

int rename(const char *old_path, const char *path)
{
    recorder_enter();
    return note_name(renameat(AT_FDCWD, old_path, AT_FDCWD, path), OPERATION_RENAME, old_path,
                     path);
}

int unlink(const char *path)
{
    recorder_enter();
    return note_name(unlinkat(AT_FDCWD, path, 0), OPERATION_UNLINK, "", path);
}

int rmdir(const char *path)
{
    recorder_enter();
    return note_name(unlinkat(AT_FDCWD, path, AT_REMOVEDIR), OPERATION_UNLINK, "", path);
}

ssize_t getrandom(void *data, size_t size, unsigned flags)
{
    (void)flags;
    recorder_enter();
    for (size_t i = 0; i < size; i++) {
        ((uint8_t *)data)[i] = (uint8_t)recorder_random();
    }
    return recorder_leave((long)size);
}

/* The names that code built with _FILE_OFFSET_BITS=64 calls. */
int open64(const char *path, int flags, ...) __attribute__((alias("open"), nonnull(1)));
ssize_t pwrite64(int descriptor, const void *data, size_t size, off_t offset)
    __attribute__((alias("pwrite")));
int ftruncate64(int descriptor, off_t size) __attribute__((alias("ftruncate")));

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
