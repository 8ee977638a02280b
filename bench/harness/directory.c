#include "directory.h"

#include "fail.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static FTS *walk_open(const char *path)
{
    char *const roots[] = {(char *)path, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    if (walk == NULL) {
        bench_fail("cannot list %s: %s", path, strerror(errno));
    }
    return walk;
}

void directory_make(const char *parent, char path[PATH_MAX])
{
    if (snprintf(path, PATH_MAX, "%s/sill-bench-XXXXXX", parent) >= PATH_MAX) {
        bench_fail("the path %s is too long", parent);
    }
    if (mkdtemp(path) == NULL) {
        bench_fail("cannot make a directory in %s: %s", parent, strerror(errno));
    }
}

void directory_remove(const char *path)
{
    FTS *walk = walk_open(path);
    for (const FTSENT *entry = fts_read(walk); entry != NULL; entry = fts_read(walk)) {
        /* A directory comes twice: as FTS_D before its contents, and again after them. */
        if (entry->fts_info != FTS_D && remove(entry->fts_path) != 0) {
            bench_fail("cannot remove %s: %s", entry->fts_path, strerror(errno));
        }
    }
    fts_close(walk);
}

uint64_t directory_disk_bytes(const char *path)
{
    uint64_t bytes = 0;
    FTS *walk = walk_open(path);
    for (const FTSENT *entry = fts_read(walk); entry != NULL; entry = fts_read(walk)) {
        if (entry->fts_info == FTS_F && entry->fts_statp->st_nlink > 0) {
            bytes += (uint64_t)entry->fts_statp->st_blocks * S_BLKSIZE / entry->fts_statp->st_nlink;
        }
    }
    fts_close(walk);
    return bytes;
}

static void evict_file(const char *path)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0 && errno == ENOENT) {
        return; /* Background work has just deleted it. */
    }
    if (file < 0 || fdatasync(file) != 0 || posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED) != 0) {
        bench_fail("cannot evict %s from the page cache", path);
    }
    close(file);
}

void directory_evict(const char *path)
{
    FTS *walk = walk_open(path);
    for (const FTSENT *entry = fts_read(walk); entry != NULL; entry = fts_read(walk)) {
        if (entry->fts_info == FTS_F) {
            evict_file(entry->fts_path);
        }
    }
    fts_close(walk);
}
