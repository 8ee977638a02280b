/* Signs in a CSV record that parses, that it and the rows after it are not what they seem. To set
 * such a record aside would not mend that, so each is reported and ends the run. */
#ifndef CLI_MISREADING_H
#define CLI_MISREADING_H

#include "table.h"

/* For a record with a fault: it may be the header of a second table. */
enum outcome misreading_check_faulty(struct table *table);

/* The same for a query without a time, in which a header has no fault. The first row is suspect
 * too, since the line above it may have been a title. */
enum outcome misreading_check_untimed(struct table *table, bool is_first_row);

/* For a record of several lines. Databases and logs write tabs and bars without quoting, and then a
 * quote that is data swallows the rows up to the next. */
enum outcome misreading_check_line_breaks(const struct table *table);

#endif
