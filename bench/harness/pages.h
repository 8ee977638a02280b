/* Large zeroed arrays, straight from the kernel. Had they come from malloc, the store under test
 * would inherit a grown heap and retuned thresholds, and its memory figures would be off. */
#ifndef BENCH_PAGES_H
#define BENCH_PAGES_H

#include <stddef.h>

void *pages_allocate(size_t count, size_t size);
/* Keeps the contents, and may move them. `pages` is NULL if `count` is 0. */
void *pages_grow(void *pages, size_t count, size_t new_count, size_t size);
void pages_free(void *pages, size_t count, size_t size);

#endif
