#include "pages.h"

#include "fail.h"

#include <sys/mman.h>

void *pages_allocate(size_t count, size_t size)
{
    void *pages =
        mmap(NULL, count * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) {
        bench_fail("no memory for %zu items of %zu bytes; try a smaller scale", count, size);
    }
    /* Only a hint: it keeps the driver's own TLB misses out of the timings. */
    (void)madvise(pages, count * size, MADV_HUGEPAGE);
    return pages;
}

void pages_free(void *pages, size_t count, size_t size)
{
    (void)munmap(pages, count * size);
}
