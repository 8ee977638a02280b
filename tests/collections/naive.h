/* A collection of any kind as an array in reading order, searched from its start. An accumulator is
 * the list of its inputs. Items borrow their bytes, which must last. */
#ifndef TESTS_COLLECTIONS_NAIVE_H
#define TESTS_COLLECTIONS_NAIVE_H

#include "collections/items.h"

enum {
    NAIVE_ITEMS_MAX = 160
};

struct naive {
    uint32_t kind;
    size_t count;
    sill_item items[NAIVE_ITEMS_MAX];
    int64_t deadlines[NAIVE_ITEMS_MAX];
};

/* The index of the first item of that name, or `count`. */
size_t naive_find(const struct naive *naive, const sill_item *item);
bool naive_selects(const struct naive *naive, const sill_selection *selection, size_t index);

sill_status naive_add(struct naive *naive, const sill_item *item, int64_t deadline);
sill_status naive_put(struct naive *naive, const sill_item *item, int64_t deadline);
void naive_remove(struct naive *naive, size_t index);
void naive_merge(struct naive *to, struct naive *from);
void naive_expire(struct naive *naive, int64_t clock);

#endif
