/* The entries of a hot table by key alone, so that a scan of one key needs no order in the table.
 *
 * They are a cache. An active table gets them when it is first scanned for one key, keeps them up
 * with each new entry, and does without if there is no room. A frozen table's never change. */
#ifndef STORE_KEY_CHAINS_H
#define STORE_KEY_CHAINS_H

#include "spill/address.h"

struct hot;

/* A longer chain costs more to walk and sort than a search of sorted spans. */
enum {
    KEY_CHAIN_LENGTH_MAX = 32
};

struct key_link {
    uint32_t reference;
    uint32_t next;   /* Its index plus 1, or 0. */
    uint16_t tag;    /* Of the key's hash. */
    uint16_t length; /* Of the chain from here, or any number past the maximum. */
};

struct key_chains {
    struct key_link *links; /* One for each entry. NULL if the table has no chains. */
    uint32_t *heads;
    size_t line_count; /* The table's, when they were made. */
};

size_t key_chains_bytes(size_t line_count);

/* Makes them anew, for the table's present size. Without the memory it leaves none. */
void key_chains_build(struct hot *hot);
void key_chains_free(struct hot *hot);
/* For the entry at `index` of the table's references. */
void key_chains_add(struct hot *hot, const sill_address *address, size_t index);

/* Whether key_chains_find() can answer for the address's group and key. */
bool key_chains_cover(const struct hot *hot, const sill_address *address);
/* Puts that key's entries from the address's time through `time_last` in `references`, in order,
 * and returns their number: at most KEY_CHAIN_LENGTH_MAX. */
size_t key_chains_find(const struct hot *hot, const sill_address *address, int64_t time_last,
                       uint32_t *references);

#endif
