/* Times are worked out in 128 bits, where nothing overflows, and then cut to size. */
#ifndef WINDOW_COMMON_TIMES_H
#define WINDOW_COMMON_TIMES_H

#include "base/compiler.h"
#include "sill/common.h"

static inline int128 time_min(int128 a, int128 b)
{
    return a < b ? a : b;
}

static inline int128 time_max(int128 a, int128 b)
{
    return a > b ? a : b;
}

static inline int64_t time_clamp(int128 time)
{
    return (int64_t)time_min(time_max(time, INT64_MIN), INT64_MAX);
}

#endif
