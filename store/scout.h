/* Finding where a batch of reads will end, before any is run. One read's cache misses each depend
 * on the last: line, filter, index, block. Here all the reads take each step together. */
#ifndef STORE_SCOUT_H
#define STORE_SCOUT_H

#include "spill/probe.h"
#include "store/table.h"

enum {
    SCOUT_LEADS_MAX = 64
};

/* Good while the store stays locked. Writes do not spoil it, since they change no layer. */
struct lead {
    const sill_address *address;
    uint64_t hash;
    uint64_t filter_hash; /* 0 until a filter is asked. */
    const struct bucket *bucket;
    size_t layer_count; /* No layer from this index up has the address. */
    bool was_heard;     /* The filter of the next one has said yes to the probe. */
    struct probe probe;
};

/* Each lead has its address, hash and bucket. A failure is left for the read itself to meet. */
void scout(sill_table *table, struct lead *leads, size_t count);

static inline void lead_prefetch(const struct lead *lead)
{
    if (lead->was_heard) {
        probe_prefetch_block(&lead->probe);
    }
}

#endif
