#include "spill/file_cache.h"

#include <errno.h>
#include <sys/mman.h>

#include "base/file.h"

/* A process has 65,530 mappings by default, shared with malloc and any JVM. */
enum {
    MAPPINGS_MAX = 8192
};

void file_cache_init(struct file_cache *cache, unsigned open_max, size_t mapped_bytes_max)
{
    *cache = (struct file_cache){.mutex = PTHREAD_MUTEX_INITIALIZER,
                                 .open_max = open_max,
                                 .mapped_bytes_max = mapped_bytes_max};
    list_init(&cache->idle);
    malloc_holes_init(&cache->holes);
}

void file_cache_destroy(struct file_cache *cache)
{
    malloc_holes_destroy(&cache->holes);
    pthread_mutex_destroy(&cache->mutex);
}

void cached_file_init(struct cached_file *file)
{
    *file = (struct cached_file){.descriptor = -1};
    list_init(&file->link);
}

static void close_file(struct file_cache *cache, struct cached_file *file)
{
    list_remove(&file->link);
    file_close(file->descriptor);
    file->descriptor = -1;
    file->was_closed = true;
    cache->open_count--;
}

static void close_idle_files(struct file_cache *cache, unsigned open_max)
{
    while (cache->open_count > open_max && !list_is_empty(&cache->idle)) {
        close_file(cache, CONTAINER_OF(cache->idle.next, struct cached_file, link));
    }
}

static int pin_if_open(struct cached_file *file)
{
    if (file->descriptor >= 0) {
        list_remove(&file->link);
        file->pins++;
    }
    return file->descriptor;
}

int file_cache_pin(struct file_cache *cache, struct cached_file *file)
{
    pthread_mutex_lock(&cache->mutex);
    const int descriptor = pin_if_open(file);
    pthread_mutex_unlock(&cache->mutex);
    return descriptor;
}

int file_cache_open(struct file_cache *cache, struct cached_file *file, const char *path, int flags)
{
    pthread_mutex_lock(&cache->mutex);
    int failure = 0;
    if (file->descriptor < 0) {
        close_idle_files(cache, cache->open_max - 1);
        file->descriptor = file_open(path, flags);
        if (file->descriptor < 0 && errno == EMFILE) {
            close_idle_files(cache, 0);
            file->descriptor = file_open(path, flags);
        }
        failure = errno;
        cache->open_count += file->descriptor >= 0;
    }
    const int descriptor = pin_if_open(file);
    pthread_mutex_unlock(&cache->mutex);
    errno = failure;
    return descriptor;
}

void file_cache_unpin(struct file_cache *cache, struct cached_file *file)
{
    pthread_mutex_lock(&cache->mutex);
    if (--file->pins == 0) {
        list_move_last(&cache->idle, &file->link);
        close_idle_files(cache, cache->open_max);
    }
    pthread_mutex_unlock(&cache->mutex);
}

void file_cache_map(struct file_cache *cache, struct cached_file *file, size_t size)
{
    pthread_mutex_lock(&cache->mutex);
    if (file->map == NULL && cache->mapping_count < MAPPINGS_MAX &&
        file_cache_may_map(cache, size)) {
        void *map = mmap(NULL, size, PROT_READ, MAP_SHARED, file->descriptor, 0);
        if (map != MAP_FAILED) {
            (void)madvise(map, size, MADV_RANDOM);
            file->map = map;
            cache->mapping_count++;
            cache->mapped_bytes += size;
        }
    }
    pthread_mutex_unlock(&cache->mutex);
}

void file_cache_forget(struct file_cache *cache, struct cached_file *file, size_t size)
{
    const uint8_t *map = file->map;
    if (map != NULL) {
        (void)munmap((void *)map, size);
    }
    pthread_mutex_lock(&cache->mutex);
    if (file->descriptor >= 0) {
        close_file(cache, file);
    }
    if (map != NULL) {
        cache->mapping_count--;
        cache->mapped_bytes -= size;
    }
    pthread_mutex_unlock(&cache->mutex);
}
