/* Combining collections, whose one entry is an accumulator. */
#ifndef WINDOW_COLLECTIONS_COMBINING_H
#define WINDOW_COLLECTIONS_COMBINING_H

#include "window/collections/instance.h"

/* Adds all of the inputs, of which there is at least one, or none of them. */
sill_status combining_add(struct instance *instance, const sill_item *items, size_t count,
                          sill_error *error);
/* Folds in an accumulator of later inputs. */
sill_status combining_fold(struct instance *instance, sill_bytes later, sill_error *error);

#endif
