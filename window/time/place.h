/* The time and field at which the operator's tables keep a window. */
#ifndef WINDOW_TIME_PLACE_H
#define WINDOW_TIME_PLACE_H

#include "window/common/ordered.h"
#include "window/common/owner.h"
#include "window/common/times.h"

/* Where something about one window is kept: at the window's last time. Windows that end past
 * INT64_MAX share that time, so the field says how far past. */
struct window_place {
    int64_t time;
    uint8_t field_size;
    uint8_t field[8];
};

static inline struct window_place window_place(int128 end)
{
    struct window_place place = {.time = time_clamp(end - 1)};
    if (end - 1 > INT64_MAX) {
        store_be64(place.field, (uint64_t)(end - 1 - INT64_MAX));
        place.field_size = sizeof place.field;
    }
    return place;
}

/* For a window that its end alone does not name: at its last time, with its start as the field. */
static inline struct window_place bounds_place(sill_window window)
{
    struct window_place place = {.time = time_clamp((int128)window.end - 1),
                                 .field_size = sizeof place.field};
    ordered_store(place.field, window.start);
    return place;
}

/* The address borrows from `place`. */
static inline sill_address window_address(struct owner owner, const struct window_place *place)
{
    return (sill_address){.key = owner.key,
                          .field = {place->field, place->field_size},
                          .time = place->time,
                          .group = owner.group};
}

#endif
