/* A file that holds a little of the disk, so that what frees space still works when there is none
 * left: a commit, a restore, or a checkpoint that lets go of files. Its bytes mean nothing. */
#ifndef RECOVERY_RESERVE_H
#define RECOVERY_RESERVE_H

#include "base/file.h"

#define RESERVE_NAME "RESERVE"

/* Makes the file at least `size` bytes long if it can, and returns how long it then is. */
size_t reserve_fill(const char *directory, size_t size);

/* Gives its blocks to whoever writes next. */
void reserve_release(const char *directory);

/* Writes `contents` over the blocks that the file has, and syncs it. */
sill_status reserve_overwrite(const char *path, sill_bytes contents, sill_error *error);

#endif
