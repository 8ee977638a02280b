/* The options that an operator's state was made with, kept as lines of text in the metadata of its
 * settings table, where tools can show them. */
#ifndef WINDOW_SETTINGS_H
#define WINDOW_SETTINGS_H

#include "sill/windows.h"

/* Records the settings if `name` has none; else refuses the first one that differs. */
sill_status settings_match(sill_store *store, const char *name, const sill_windows_options *options,
                           const sill_aggregate *aggregate, sill_error *error);

#endif
