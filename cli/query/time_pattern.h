/* Times read by a pattern in the manner of strptime(3). That function itself has no %f, reads %Z
 * without heeding it, and fills in what a pattern leaves out. */
#ifndef CLI_TIME_PATTERN_H
#define CLI_TIME_PATTERN_H

#include "moment.h"

/* Returns NULL, or what was expected instead. */
const char *time_pattern_check(const char *pattern);

/* `pattern` has passed the check. Returns whether the whole text fits it. */
bool time_pattern_read(struct cursor cursor, const char *pattern, struct moment *moment);

#endif
