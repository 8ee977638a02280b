/* The calls that take memory, made to fail and counted. */
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "faults/libc/fault.h"

/* dlsym() may allocate, so the allocator underneath is found by the linker. */
#define ALLOCATOR(function) \
    (__interceptor_##function != NULL ? __interceptor_##function : __libc_##function)
#define DECLARE_ALLOCATOR(function)                \
    extern __typeof__(function) __libc_##function; \
    extern __typeof__(function) __interceptor_##function __attribute__((weak))

DECLARE_ALLOCATOR(malloc);
DECLARE_ALLOCATOR(calloc);
DECLARE_ALLOCATOR(realloc);
DECLARE_ALLOCATOR(free);

static _Atomic int64_t allocations;
static _Atomic int64_t mapped_pages;
/* What a thread's start takes is cached by the C library, and a sanitizer aborts without it. */
static _Thread_local bool starting_thread;

int64_t live_allocations(void)
{
    return allocations;
}

int64_t live_mapped_pages(void)
{
    return mapped_pages;
}

static bool refused(void)
{
    return !starting_thread && fault_hits(CALL_MEMORY);
}

static void *counted(void *block)
{
    allocations += block != NULL;
    return block;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved. */

void *malloc(size_t size)
{
    return refused() ? NULL : counted(ALLOCATOR(malloc)(size));
}

void *calloc(size_t count, size_t size)
{
    return refused() ? NULL : counted(ALLOCATOR(calloc)(count, size));
}

void *realloc(void *block, size_t size)
{
    if (block == NULL) {
        return malloc(size);
    }
    return refused() ? NULL : ALLOCATOR(realloc)(block, size);
}

/* A sanitizer's own would not call malloc(). */
char *strdup(const char *string)
{
    const size_t size = strlen(string) + 1;
    char *copy = malloc(size);
    return copy != NULL ? memcpy(copy, string, size) : NULL;
}

void free(void *block)
{
    allocations -= block != NULL;
    ALLOCATOR(free)(block);
}

static int64_t pages_in(size_t size)
{
    const size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    return (int64_t)((size + page_size - 1) / page_size);
}

void *mmap(void *address, size_t size, int protection, int flags, int descriptor, off_t offset)
{
    void *map =
        refused() ? MAP_FAILED : NEXT(mmap)(address, size, protection, flags, descriptor, offset);
    mapped_pages += map != MAP_FAILED ? pages_in(size) : 0;
    return map;
}

int munmap(void *address, size_t size)
{
    mapped_pages -= pages_in(size);
    return NEXT(munmap)(address, size);
}

/* Giving pages back, only to fault them in again, would take half of a sweep's time. */
int madvise(void *address, size_t size, int advice)
{
    (void)address;
    (void)size;
    (void)advice;
    return 0;
}

struct thread_start {
    void *(*function)(void *);
    void *argument;
};

/* The fault reaches a thread's own work, and not what a sanitizer does before and after. */
static void *run_exposed(void *argument)
{
    const struct thread_start start = *(struct thread_start *)argument;
    free(argument);
    fault_expose(true);
    void *result = start.function(start.argument);
    fault_expose(false);
    return result;
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*function)(void *),
                   void *argument)
{
    struct thread_start *start = malloc(sizeof *start); /* If this is refused, so is the thread. */
    if (start == NULL) {
        return EAGAIN;
    }
    *start = (struct thread_start){function, argument};
    starting_thread = true;
    const int failure = NEXT(pthread_create)(thread, attributes, run_exposed, start);
    starting_thread = false;
    if (failure != 0) {
        free(start);
    }
    return failure;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
