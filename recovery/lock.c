#include "recovery/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"

enum {
    OWNER_SIZE = 12
}; /* Always as long, so that a new owner covers the last. */

static sill_status refuse(int descriptor, const char *directory, sill_error *error)
{
    char text[OWNER_SIZE + 1] = {0};
    const long owner =
        file_read_at(descriptor, text, OWNER_SIZE, 0) == 0 ? strtol(text, NULL, 10) : 0;
    if (owner <= 0) {
        return error_set(error, SILL_LOCKED, "%s: another writer has the store open", directory);
    }
    return error_set(error, SILL_LOCKED, "%s: process %ld%s has the store open for writing",
                     directory, owner, owner == getpid() ? " (this one)" : "");
}

sill_status lock_directory(const char *directory, int *descriptor, sill_error *error)
{
    struct path path;
    const int file = file_open(path_join(&path, directory, "LOCK"), O_RDWR | O_CREAT);
    if (file < 0) {
        return error_system(error, errno, "open", path.text);
    }
    /* Unlike fcntl's locks, flock also keeps out a second opening in this process. */
    if (flock(file, LOCK_EX | LOCK_NB) != 0) {
        const sill_status status = errno == EWOULDBLOCK
                                       ? refuse(file, directory, error)
                                       : error_system(error, errno, "lock", path.text);
        file_close(file);
        return status;
    }
    char text[OWNER_SIZE + 1];
    (void)snprintf(text, sizeof text, "%-*d\n", OWNER_SIZE - 1, (int)getpid());
    (void)file_write(file, (sill_bytes){text, OWNER_SIZE});
    *descriptor = file;
    return SILL_OK;
}

void lock_release(int descriptor)
{
    /* A close alone would leave the lock with any child that has been forked since. */
    if (descriptor >= 0) {
        (void)flock(descriptor, LOCK_UN);
    }
    file_close(descriptor);
}
