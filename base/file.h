/* File calls that finish short reads and writes, and name the file when they fail. Everything is
 * made readable by its owner only. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include <limits.h>

#include "base/buffer.h"

enum {
    FILE_NAME_SIZE_MAX = 64,
    DIRECTORY_SIZE_MAX = PATH_MAX - FILE_NAME_SIZE_MAX - 1
};

struct path {
    char text[PATH_MAX];
};

/* Stores refuse a directory longer than DIRECTORY_SIZE_MAX, so this always fits. */
const char *path_join(struct path *path, const char *directory, const char *name);

/* False also if either cannot be looked at. */
bool paths_name_one_file(const char *a, const char *b);

/* With O_CLOEXEC. Returns the descriptor, or -1 with errno set. */
int file_open(const char *path, int flags);
void file_close(int descriptor);

/* Return 0, an errno, or FILE_ENDED if the file is too short. */
enum {
    FILE_ENDED = -1
};
int file_read_at(int descriptor, void *data, size_t size, uint64_t offset);
int file_write(int descriptor, sill_bytes bytes);

/* Gives SILL_NOT_FOUND, without a message, if there is no such file. */
sill_status file_read_whole(const char *path, struct buffer *contents, sill_error *error);
/* Makes the contents durable, though not the name. Leaves no file on failure. */
sill_status file_write_synced(const char *path, sill_bytes contents, sill_error *error);

sill_status directory_check_length(const char *directory, sill_error *error);
/* Gives its absolute path, since the process may change its working directory. Unless `creates`, a
 * missing one is SILL_MISSING. */
sill_status directory_find(const char *directory, bool creates, struct path *path,
                           sill_error *error);
sill_status directory_sync(const char *directory, sill_error *error);
/* Calls `visit` with each name in the directory. */
sill_status directory_list(const char *directory, void (*visit)(void *context, const char *name),
                           void *context, sill_error *error);

#endif
