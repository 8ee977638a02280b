/* What the hot paths ask of the compiler. */
#ifndef BASE_COMPILER_H
#define BASE_COMPILER_H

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

#endif
