/* A pool's open descriptors and mappings, each under its cap. Any thread may call these. */
#ifndef SPILL_FILE_CACHE_H
#define SPILL_FILE_CACHE_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

#include "base/list.h"
#include "spill/malloc_holes.h"

struct file_cache {
    pthread_mutex_t mutex;
    struct list idle; /* Open files that nobody is using, the longest idle first. */
    atomic_uint open_count;
    unsigned open_max;
    unsigned mapping_count;
    atomic_size_t mapped_bytes;
    size_t mapped_bytes_max;
    atomic_size_t disk_bytes;  /* See file_set_charge(). */
    struct malloc_holes holes; /* For writers of files. */
};

/* One file's share of the cache. */
struct cached_file {
    struct list link;
    int descriptor;
    unsigned pins;
    atomic_bool was_closed;
    _Atomic(const uint8_t *) map;
};

void file_cache_init(struct file_cache *cache, unsigned open_max, size_t mapped_bytes_max);
void file_cache_destroy(struct file_cache *cache);
void cached_file_init(struct cached_file *file);

/* The file's descriptor, which then stays open until the unpin. If it is not open: -1. */
int file_cache_pin(struct file_cache *cache, struct cached_file *file);
/* Opens the file and pins it. Returns -1 with errno set. */
int file_cache_open(struct file_cache *cache, struct cached_file *file, const char *path,
                    int flags);
void file_cache_unpin(struct file_cache *cache, struct cached_file *file);

/* A mapping counts as all of its file, since the kernel decides how many pages one fault brings in.
 * It lasts as long as the file, and needs no descriptor. */
static inline bool file_cache_may_map(const struct file_cache *cache, size_t size)
{
    return cache->mapped_bytes + size <= cache->mapped_bytes_max;
}
/* Maps a pinned file, if the caps and the system allow. */
void file_cache_map(struct file_cache *cache, struct cached_file *file, size_t size);

/* Closes and unmaps a file that nobody can reach any more. */
void file_cache_forget(struct file_cache *cache, struct cached_file *file, size_t size);

#endif
