/* What the rest of the layer needs to know of the built-in aggregate. */
#ifndef WINDOW_MEASURES_MEASURES_H
#define WINDOW_MEASURES_MEASURES_H

#include "sill/aggregate.h"

/* An aggregate refuses an input without saying why. If it is the built-in one and the input is past
 * one of its limits, this gives SILL_LIMIT; otherwise SILL_OK. */
sill_status measures_check_limits(const sill_aggregate *aggregate, sill_bytes input,
                                  sill_error *error);

#endif
