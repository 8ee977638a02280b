/* The system's clocks, in microseconds. */
#ifndef CLI_CLOCK_H
#define CLI_CLOCK_H

#include <time.h>

#include "units.h"

static inline int64_t clock_read_us(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return now.tv_sec * SECOND_US + now.tv_nsec / 1000;
}

/* For intervals within one process. */
static inline int64_t clock_steady_us(void)
{
    return clock_read_us(CLOCK_MONOTONIC);
}

/* For times that a checkpoint holds, which must still make sense after a reboot. */
static inline int64_t clock_wall_us(void)
{
    return clock_read_us(CLOCK_REALTIME);
}

#endif
