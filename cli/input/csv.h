/* Splits CSV into records: RFC 4180, with LF or CRLF, and any separator of one byte. */
#ifndef CLI_CSV_H
#define CLI_CSV_H

#include "record.h"

struct dialect {
    char separator;
    bool is_padded; /* Spaces around a field, outside any quotes, are not part of it. */
    bool has_quotes;
};

/* Moves to the next record, over any empty lines. A malformed one is only its first line, since a
 * stray quote may have swallowed sound rows. */
enum step csv_next(struct buffer *buffer, struct dialect dialect, struct record *record);

#endif
