/* The scratch directory of one run, with all that lies below it. */
#ifndef BENCH_DIRECTORY_H
#define BENCH_DIRECTORY_H

#include <limits.h>
#include <stdint.h>

/* Makes an empty directory with a new name inside `parent`. */
void directory_make(const char *parent, char path[PATH_MAX]);
void directory_remove(const char *path);

/* Disk in use, with hard links counted once. Files may come and go meanwhile. */
uint64_t directory_disk_bytes(const char *path);

/* Writes the files back and drops them from the page cache, but for pages that are mapped. */
void directory_evict(const char *path);

#endif
