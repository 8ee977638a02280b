/* A page of panes as columns, from which Python can make each pane without running bytecode. */
#ifndef SILLSTORE_PANES_H
#define SILLSTORE_PANES_H

#include "aggregate.h"

/* Finds the objects that columns are made of. */
bool panes_start(void);

/* A list with a column for each field of sillstore.Pane. One of only int64, or only doubles, is an
 * array.array, and any other a list. Keys are bytes, unless they are `int_keys` and all fit that.
 * The page is not empty. */
PyObject *panes_columns(const sill_pane_page *page, const struct aggregate *aggregate,
                        bool int_keys);

#endif
