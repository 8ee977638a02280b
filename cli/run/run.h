/* `sill run` from start to end: sets up its parts, resumes if it can, and gives the summary. */
#ifndef CLI_RUN_H
#define CLI_RUN_H

#include "settings.h"

enum outcome run_with(const struct settings *settings);

#endif
