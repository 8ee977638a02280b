/* A disk that fills up. The files of one directory may take so many blocks: overwriting a block
 * that a file has always succeeds, a write that does not fit is cut short and the next one gives
 * ENOSPC, and a file that is unlinked or cut gives its blocks back. */
#ifndef TESTS_FAULTS_QUOTA_H
#define TESTS_FAULTS_QUOTA_H

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    QUOTA_BLOCK_SIZE = 4096
};

/* Leaves `free_blocks` beside what the directory has now. Meanwhile, write nowhere else. */
void quota_leave(const char *directory, uint64_t free_blocks);
void quota_lift(void);
/* UINT64_MAX without a quota. */
uint64_t quota_free_blocks(void);

/* How many of `size` bytes fit at `offset`, or at the file's position if that is -1. */
size_t quota_fit(int descriptor, off_t offset, size_t size);

#endif
