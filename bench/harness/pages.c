#include "pages.h"

#include "fail.h"

#include <sys/mman.h>

#define HUGE_PAGE_SIZE ((size_t)2 << 20)

static void *accept_mapping(void *pages, size_t count, size_t size)
{
    if (pages == MAP_FAILED) {
        bench_fail("no memory for %zu items of %zu bytes; try a smaller scale", count, size);
    }
    /* Only a hint: it keeps the driver's own TLB misses out of the timings. */
    if (count * size >= HUGE_PAGE_SIZE) {
        (void)madvise(pages, count * size, MADV_HUGEPAGE);
    }
    return pages;
}

/* The kernel maps nothing empty. */
static size_t mapping_size(size_t count, size_t size)
{
    return count * size > 0 ? count * size : 1;
}

void *pages_allocate(size_t count, size_t size)
{
    void *pages = mmap(NULL, mapping_size(count, size), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return accept_mapping(pages, count, size);
}

void *pages_grow(void *pages, size_t count, size_t new_count, size_t size)
{
    if (pages == NULL) {
        return pages_allocate(new_count, size);
    }
    pages = mremap(pages, mapping_size(count, size), mapping_size(new_count, size), MREMAP_MAYMOVE);
    return accept_mapping(pages, new_count, size);
}

void pages_free(void *pages, size_t count, size_t size)
{
    if (pages != NULL) {
        (void)munmap(pages, mapping_size(count, size));
    }
}
