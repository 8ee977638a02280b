/* What a command that moved a checkpoint says at its end: a message, or with --json an object. */
#ifndef CLI_RECEIPT_H
#define CLI_RECEIPT_H

#include "common/report.h"

struct receipt {
    const char *verb;        /* "exported" */
    const char *preposition; /* "to" */
    const char *place;
    bool as_json;
    bool output_is_taken; /* By a dump, so the object goes to standard error. */
};

enum outcome receipt_for_transfer(struct receipt receipt, const sill_transfer_stats *stats);
enum outcome receipt_for_dump(struct receipt receipt, const sill_dump_stats *stats);

#endif
