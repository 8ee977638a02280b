/* Finding every layer that has each of many addresses, as reading lists must. A sighting is one
 * layer and one address. All of them take each step together, so that their cache misses overlap.
 * They are good while the store stays locked and unwritten. */
#ifndef STORE_SIGHTING_H
#define STORE_SIGHTING_H

#include "sill/table.h"
#include "spill/probe.h"
#include "store/hot.h"

struct layer;

struct sighting {
    const sill_address *address;
    uint64_t hash;
    const struct hot *hot; /* If the layer is in memory; `slot` is then the entry's. */
    const uint32_t *slot;
    struct layer *layer; /* If it is not. Its filter may have said yes by mistake. */
    struct probe probe;
};

/* For each address in the order of asking, its layers from the newest. */
struct sightings {
    struct sighting *items;
    size_t count;
    size_t capacity;
};

/* Asks every layer of the address's bucket, into the sightings of the store's reader. */
sill_status sightings_ask(sill_table *table, const sill_address *address, sill_error *error);
/* Keeps those that say yes, and finds their blocks. */
sill_status sightings_hear(struct sightings *sightings, sill_error *error);

/* Puts the reader's merger at the entry that the sightings from `*next` on are of, and moves
 * `*next` past them. The merger is not valid if no layer has the entry after all. */
sill_status sightings_open_entry(sill_table *table, size_t *next, sill_error *error);

#endif
