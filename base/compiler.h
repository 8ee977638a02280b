/* What the hot paths ask of the compiler. */
#ifndef BASE_COMPILER_H
#define BASE_COMPILER_H

#include <stddef.h>

enum {
    CACHE_LINE_BYTES = 64
};

__extension__ typedef __int128 int128;
__extension__ typedef unsigned __int128 uint128;

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* For small steps of inner loops, which the compiler's own budget for inlining would leave out. */
#define ALWAYS_INLINE __attribute__((always_inline)) static inline

/* GCC takes a function that only prefetches to have no effect, and drops the calls to it. The empty
 * statement is an effect. */
ALWAYS_INLINE void prefetch(const void *address)
{
    __builtin_prefetch(address);
    __asm__ volatile("");
}

ALWAYS_INLINE void spin_pause(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

ALWAYS_INLINE void prefetch_range(const void *start, size_t size)
{
    if (size == 0) {
        return; /* `start` may be NULL. */
    }
    for (size_t offset = 0; offset < size + CACHE_LINE_BYTES - 1; offset += CACHE_LINE_BYTES) {
        prefetch((const char *)start + offset);
    }
}

#endif
