/* Makes sure that JSON, which has no header, has the fields that a query names.
 *
 * Any record may lack a field, but one that all of them lack is a mistyped name. A file is searched
 * before its rows are read. A pipe cannot wait for that, so it gets a warning at once and the
 * verdict at its end. */
#ifndef CLI_ROLL_CALL_H
#define CLI_ROLL_CALL_H

#include "table.h"

/* Starts from all zeros but for the first two, and ends with roll_call_free(). */
struct roll_call {
    bool is_strict;    /* If not, other rows of the run may have the field, so it only warns. */
    bool needs_a_time; /* In the first record, since no bad row is set aside. */

    bool *is_present; /* For each wanted field. NULL before the call. */
    size_t absent_count;
    bool has_begun;
    struct place first;
};

void roll_call_free(struct roll_call *call);

/* Takes steps as layout_find() does, and leaves the table before its first record. */
enum outcome roll_call_take(struct table *table, struct roll_call *call, enum step *step);

/* Notes the fields of the table's last record. Needed while `absent_count` is above 0. */
void roll_call_note(const struct table *table, struct roll_call *call);

/* The verdict at the end of a pipe. */
enum outcome roll_call_close(const struct table *table, const struct roll_call *call);

#endif
