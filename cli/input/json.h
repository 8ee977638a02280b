/* Splits JSON into records: objects one after another, as in JSON Lines, or inside arrays. */
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include "json_scan.h"

struct json {
    struct json_paths paths;
    bool has_arrays;
    bool is_inside_array; /* With arrays, it is true before and after each record. */
};

/* Moves to the next record. Without arrays, a malformed one is only its first line. In an array
 * there is no telling where the next would start, so wrong syntax is refused. */
enum step json_next(struct buffer *buffer, struct json *json, struct record *record);

/* The line and the column of a byte in the last record, both from 1. */
void json_locate(const struct record *record, const char *at, uint64_t *line, uint64_t *column);

#endif
