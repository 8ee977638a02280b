/* One spill, shared by two threads. A call that is out of memory needs the running spill to end,
 * not another to start, so it takes over the end of what is left and writes that to files of its
 * own. Both sides are entries of the same sorted table, and the two runs are then joined. */
#ifndef STORE_SPLIT_H
#define STORE_SPLIT_H

#include <stdatomic.h>

#include "base/bytes.h"

/* Less is not worth a file. */
#define SPLIT_BYTES_MIN MIB

struct split {
    _Atomic uint64_t rest; /* The entries that nobody has taken: first << 32 | end. */
};

static inline void split_init(struct split *split, size_t entry_count)
{
    atomic_init(&split->rest, entry_count);
}

/* For the spill's own thread: takes up to `count` more entries, and says how many. */
static inline size_t split_take_next(struct split *split, size_t count)
{
    uint64_t rest = split->rest;
    uint64_t taken;
    do {
        taken = size_min((uint32_t)rest - (rest >> 32), count);
    } while (!atomic_compare_exchange_weak(&split->rest, &rest, rest + (taken << 32)));
    return taken;
}

/* For a helper: takes the last entries, unless those would be fewer than `least`, and says how
 * many. It takes over half, since the other thread can go on to the next spill and it cannot. */
static inline size_t split_take_last(struct split *split, size_t least)
{
    uint64_t rest = split->rest;
    uint64_t taken;
    do {
        taken = ((uint32_t)rest - (rest >> 32)) * 5 / 8;
    } while (taken >= least && !atomic_compare_exchange_weak(&split->rest, &rest, rest - taken));
    return taken >= least ? taken : 0;
}

#endif
