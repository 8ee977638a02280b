/* Compares the names of columns as a person would. */
#ifndef CLI_NAMES_H
#define CLI_NAMES_H

#include "common/text.h"

/* Whether two names in UTF-8 differ only in letter case, and in what stands unseen around them. */
bool names_match(struct slice a, struct slice b);

#endif
