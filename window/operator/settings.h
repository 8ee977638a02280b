/* An operator's options as the text of a claim (window/common/claim.h), one to a line. */
#ifndef WINDOW_OPERATOR_SETTINGS_H
#define WINDOW_OPERATOR_SETTINGS_H

#include "sill/windows.h"
#include "window/common/claim.h"

void settings_describe(char text[SETTINGS_SIZE_MAX], const sill_windows_options *options,
                       const sill_aggregate *aggregate);

#endif
