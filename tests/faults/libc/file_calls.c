/* The file calls that Sill and LMDB make, made to fail and held to the quota. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/uio.h>
#include <unistd.h>

#include "faults/libc/fault.h"
#include "faults/libc/quota.h"

/* How many of `size` bytes a read or a write may move, or -1. */
static ssize_t allowance(enum call_kind kind, size_t size)
{
    if (!fault_hits(kind)) {
        return (ssize_t)size;
    }
    return errno != 0 ? -1 : (ssize_t)(size - size / 2);
}

static ssize_t write_allowance(int descriptor, off_t offset, size_t size)
{
    const ssize_t allowed = allowance(CALL_WRITE, size);
    if (allowed <= 0) {
        return allowed;
    }
    const size_t fitting = quota_fit(descriptor, offset, (size_t)allowed);
    if (fitting == 0) {
        errno = ENOSPC;
        return -1;
    }
    return (ssize_t)fitting;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved. */

int open(const char *path, int flags, ...)
{
    const bool creates = (flags & O_CREAT) != 0;
    va_list arguments;
    va_start(arguments, flags);
    const mode_t mode = creates ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    if (fault_hits(creates ? CALL_OPEN | CALL_NAME : CALL_OPEN)) {
        return -1;
    }
    if ((flags & O_ACCMODE) != O_RDONLY) {
        fault_note_new_file(path);
    }
    return NEXT(open)(path, flags & ~O_DSYNC, mode);
}

/* As on Linux, the descriptor is gone whatever the outcome. */
int close(int descriptor)
{
    const int result = NEXT(close)(descriptor);
    return fault_hits(CALL_OTHER) ? -1 : result;
}

ssize_t pread(int descriptor, void *data, size_t size, off_t offset)
{
    const ssize_t allowed = allowance(CALL_READ, size);
    return allowed < 0 ? -1 : NEXT(pread)(descriptor, data, (size_t)allowed, offset);
}

ssize_t read(int descriptor, void *data, size_t size)
{
    const ssize_t allowed = allowance(CALL_READ, size);
    return allowed < 0 ? -1 : NEXT(read)(descriptor, data, (size_t)allowed);
}

ssize_t write(int descriptor, const void *data, size_t size)
{
    const ssize_t allowed = write_allowance(descriptor, -1, size);
    return allowed < 0 ? -1 : NEXT(write)(descriptor, data, (size_t)allowed);
}

ssize_t pwrite(int descriptor, const void *data, size_t size, off_t offset)
{
    const ssize_t allowed = write_allowance(descriptor, offset, size);
    return allowed < 0 ? -1 : NEXT(pwrite)(descriptor, data, (size_t)allowed, offset);
}

ssize_t writev(int descriptor, const struct iovec *pieces, int count)
{
    size_t size = 0;
    for (int i = 0; i < count; i++) {
        size += pieces[i].iov_len;
    }
    const ssize_t allowed = write_allowance(descriptor, -1, size);
    size_t left = allowed > 0 ? (size_t)allowed : 0;
    for (int i = 0; i < count && left > 0; i++) {
        const size_t part = pieces[i].iov_len < left ? pieces[i].iov_len : left;
        if (NEXT(write)(descriptor, pieces[i].iov_base, part) != (ssize_t)part) {
            return -1;
        }
        left -= part;
    }
    return allowed;
}

int fsync(int descriptor)
{
    const bool failed = fault_hits(CALL_SYNC);
    fault_note_sync(descriptor, failed);
    return failed ? -1 : 0;
}

int fdatasync(int descriptor)
{
    return fsync(descriptor);
}

int sync_file_range(int descriptor, off64_t offset, off64_t size, unsigned flags)
{
    (void)descriptor;
    (void)offset;
    (void)size;
    (void)flags;
    return fault_hits(CALL_OTHER) ? -1 : 0;
}

int statvfs(const char *path, struct statvfs *disk)
{
    if (fault_hits(CALL_OTHER) || NEXT(statvfs)(path, disk) != 0) {
        return -1;
    }
    const uint64_t free_blocks = quota_free_blocks();
    if (free_blocks != UINT64_MAX) {
        disk->f_frsize = QUOTA_BLOCK_SIZE;
        disk->f_bavail = free_blocks;
    }
    return 0;
}

int mkdir(const char *path, mode_t mode)
{
    return fault_hits(CALL_NAME) ? -1 : NEXT(mkdir)(path, mode);
}

int rename(const char *from, const char *to)
{
    return fault_hits(CALL_NAME) ? -1 : NEXT(rename)(from, to);
}

int linkat(int from_directory, const char *from, int to_directory, const char *to, int flags)
{
    if (fault_hits(CALL_NAME) || NEXT(linkat)(from_directory, from, to_directory, to, flags) != 0) {
        return -1;
    }
    fault_note_new_file(to);
    return 0;
}

int unlink(const char *path)
{
    return fault_hits(CALL_OTHER) ? -1 : NEXT(unlink)(path);
}

int ftruncate(int descriptor, off_t size)
{
    return fault_hits(CALL_OTHER) ? -1 : NEXT(ftruncate)(descriptor, size);
}

off_t lseek(int descriptor, off_t offset, int whence)
{
    return fault_hits(CALL_OTHER) ? -1 : NEXT(lseek)(descriptor, offset, whence);
}

int stat(const char *path, struct stat *info)
{
    return fault_hits(CALL_OTHER) ? -1 : NEXT(stat)(path, info);
}

int fstat(int descriptor, struct stat *info)
{
    return fault_hits(CALL_OTHER) ? -1 : NEXT(fstat)(descriptor, info);
}

int access(const char *path, int mode)
{
    return fault_hits(CALL_OTHER) ? -1 : NEXT(access)(path, mode);
}

char *realpath(const char *path, char *resolved)
{
    return fault_hits(CALL_OTHER) ? NULL : NEXT(realpath)(path, resolved);
}

int flock(int descriptor, int operation)
{
    return fault_hits(CALL_OTHER) ? -1 : NEXT(flock)(descriptor, operation);
}

DIR *opendir(const char *path)
{
    return fault_hits(CALL_OPEN) ? NULL : NEXT(opendir)(path);
}

struct dirent *readdir(DIR *stream)
{
    return fault_hits(CALL_OTHER) ? NULL : NEXT(readdir)(stream);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
