/* One line at the foot of the terminal on standard error, which is drawn over and over. Whatever
 * else may reach that terminal erases it first. Any thread may call these. */
#ifndef CLI_STATUS_LINE_H
#define CLI_STATUS_LINE_H

#include "text.h"

/* Whether standard error is a terminal that can erase a line. */
bool status_line_is_possible(void);

/* `line` is printable ASCII, and is cut to fit. A job in the background draws nothing. */
void status_line_draw(struct slice line);
void status_line_erase(void);

/* Erases it and writes whole lines to standard error, with no drawing in between. */
void status_line_replace(struct slice lines);

#endif
