/* Signs that an input which parses is not what it seems. To set a record aside would not mend that,
 * so a strong sign ends the run, and a guess that may well be right is told. */
#ifndef CLI_MISREADING_H
#define CLI_MISREADING_H

#include "table.h"

/* For a record with a fault: it may be the header of a second table. */
enum outcome misreading_check_faulty(struct table *table);

/* For a query without a time, in which a header has no fault, and only its names tell it from a
 * row. The first row is suspect too, since the line above it may have been a title. `is_filler` is
 * as table_is_filler() says. */
enum outcome misreading_look_for_header(struct table *table, bool is_first_row, bool *is_filler);

/* For bytes of the last record in which a carriage return can only be meant to end a line. */
enum outcome misreading_check_returns(const struct table *table, struct slice bytes);

/* For a record of a table with one column, whose fields cannot show that it is several rows. */
enum outcome misreading_check_lone_field(const struct table *table);

/* For a record of several lines. Databases and logs write tabs and bars without quoting, and then a
 * quote that is data swallows the rows up to the next. */
enum outcome misreading_check_line_breaks(const struct table *table);

/* Says so if the text has been taken for Windows-1252. */
void misreading_tell_of_encoding(struct table *table);

/* Says so if 1.234 has been taken to have a decimal point, and no row has borne that out. */
void misreading_tell_of_points(struct table *table);

#endif
