/* Asking a run for one key, in steps that each end with a prefetch for the next. Taking a step for
 * several runs, or several keys, before the next step for any overlaps their cache misses. */
#ifndef SPILL_PROBE_H
#define SPILL_PROBE_H

#include "spill/run.h"

/* It borrows a segment table from the budget, which must share them. */
struct probe {
    struct run_file *file; /* NULL if the run cannot hold the key. */
    const struct segment *segment;
    uint64_t filter_offset;
    struct block_place place;
    uint32_t block;
    sill_bytes block_bytes; /* In the file's mapping. Empty unless `place` is known. */
};

/* Asks the filter about the key of `address`, whose filter_hash() is `hash`. */
sill_status probe_ask(struct probe *probe, struct run *run, const sill_address *address,
                      uint64_t hash, struct read_budget *budget, sill_error *error);
/* SILL_OK if the run may hold the key, else SILL_NOT_FOUND. */
sill_status probe_hear(const struct probe *probe, uint64_t hash, sill_error *error);

/* After a yes, these three find the address's block, where that takes no system call. */
void probe_approach_index(const struct probe *probe);
void probe_search_index(struct probe *probe, const struct run *run, const sill_address *address);
void probe_locate_block(struct probe *probe);

/* NULL if those did not find it. */
static inline const struct block_place *probe_place(const struct probe *probe)
{
    return probe->block_bytes.size > 0 ? &probe->place : NULL;
}

static inline void probe_prefetch_block(const struct probe *probe)
{
    prefetch_range(probe->block_bytes.data, size_min(probe->block_bytes.size, 2 * KIB));
}

#endif
