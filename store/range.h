/* A scan's range, as a lowest and a highest value for each component of an address, and how to get
 * from an entry outside it to the next place that may be inside. */
#ifndef STORE_RANGE_H
#define STORE_RANGE_H

#include "sill/scan.h"
#include "store/table.h"

enum high_end {
    HIGH_INCLUSIVE,
    HIGH_EXCLUSIVE,
    HIGH_OPEN
};

struct range {
    enum order order;
    bool backward;
    sill_address low;
    sill_address high;
    enum high_end ends[COMPONENT_COUNT];
    bool bounded[COMPONENT_COUNT]; /* False where every entry is inside. */
};

sill_status range_check(const sill_range *range, sill_error *error);

/* Cuts the range to the table's groups and horizon. It borrows from `given` and the store's reader.
 */
sill_status range_init(struct range *range, sill_table *table, const sill_range *given,
                       bool backward, sill_error *error);

uint64_t range_hash(const struct range *range);
struct bound range_start(const struct range *range);

/* Whether it allows one value only of all that a filter knows, or of the field. */
bool range_has_one_key(const struct range *range);
bool range_has_one_field(const struct range *range);

static inline bool range_meets_times(const struct range *range, int64_t first, int64_t last)
{
    return last >= range->low.time && first <= range->high.time;
}

enum range_verdict {
    RANGE_INSIDE,
    RANGE_SKIP,
    RANGE_OVER
};

/* For RANGE_SKIP, `next` is where to go on. It borrows from the address and the range. */
enum range_verdict range_judge(const struct range *range, const sill_address *address,
                               struct bound *next);

#endif
