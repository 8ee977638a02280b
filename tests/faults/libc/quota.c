#include "faults/libc/quota.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "faults/libc/fault.h"

static const char *_Atomic limited;
static _Atomic uint64_t blocks_max;

static uint64_t blocks_in(off_t size)
{
    return ((uint64_t)size + QUOTA_BLOCK_SIZE - 1) / QUOTA_BLOCK_SIZE;
}

static uint64_t used_blocks(const char *directory)
{
    DIR *stream = NEXT(opendir)(directory);
    if (stream == NULL) {
        abort();
    }
    uint64_t blocks = 0;
    for (const struct dirent *entry; (entry = NEXT(readdir)(stream)) != NULL;) {
        struct stat info;
        if (fstatat(dirfd(stream), entry->d_name, &info, 0) == 0 && S_ISREG(info.st_mode)) {
            blocks += blocks_in(info.st_size);
        }
    }
    (void)closedir(stream);
    return blocks;
}

void quota_leave(const char *directory, uint64_t free_blocks)
{
    blocks_max = used_blocks(directory) + free_blocks;
    limited = directory;
}

void quota_lift(void)
{
    limited = NULL;
}

uint64_t quota_free_blocks(void)
{
    const char *directory = limited;
    if (directory == NULL) {
        return UINT64_MAX;
    }
    const uint64_t used = used_blocks(directory);
    return used < blocks_max ? blocks_max - used : 0;
}

size_t quota_fit(int descriptor, off_t offset, size_t size)
{
    struct stat info;
    if (limited == NULL || NEXT(fstat)(descriptor, &info) != 0 || !S_ISREG(info.st_mode)) {
        return size;
    }
    const uint64_t free_blocks = quota_free_blocks();
    if (free_blocks == UINT64_MAX) {
        return size;
    }
    const uint64_t start = (uint64_t)(offset >= 0 ? offset : NEXT(lseek)(descriptor, 0, SEEK_CUR));
    const uint64_t end = (blocks_in(info.st_size) + free_blocks) * QUOTA_BLOCK_SIZE;
    const uint64_t room = end > start ? end - start : 0;
    return size < room ? size : room;
}
