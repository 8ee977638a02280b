/* Reads every entry of a table, to weigh it and to find its largest keys.
 *
 * Where a walk can bring each key's entries together, one pass does it. Otherwise a first pass
 * sifts out the likely keys, and a second weighs those. Either way, every figure is exact. */
#ifndef CLI_CENSUS_H
#define CLI_CENSUS_H

#include "survey.h"

/* Fills in the table's `live` and perhaps its timeline, and adds to the survey's keys. */
sill_status census_take(struct survey *survey, struct table_survey *table, sill_error *error);

#endif
