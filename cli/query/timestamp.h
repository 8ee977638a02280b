/* Event times to and from text, without a call to the C library for each.
 *
 * A time is microseconds since 1970 in UTC, which reaches every year that RFC 3339 can write. Finer
 * digits are dropped toward the past; durations are whole microseconds too, so no row changes its
 * window by that. */
#ifndef CLI_TIMESTAMP_H
#define CLI_TIMESTAMP_H

#include <stdint.h>

#include "zone.h"

enum time_format {
    TIME_FORMAT_AUTO, /* A calendar time, or an epoch number whose length tells its unit. */
    TIME_FORMAT_EPOCH_S,
    TIME_FORMAT_EPOCH_MS,
    TIME_FORMAT_EPOCH_US,
    TIME_FORMAT_EPOCH_NS,
};

/* What to make of a local time that occurs twice or never. */
enum unclear_times {
    UNCLEAR_TIMES_REFUSE,
    UNCLEAR_TIMES_EARLIER,
    UNCLEAR_TIMES_LATER,
};

struct time_rules {
    enum time_format format;
    struct zone *zone; /* Of the times that name none. NULL for UTC. */
    enum unclear_times unclear_times;
};

bool time_format_parse(const char *name, enum time_format *format);
const char *time_format_name(enum time_format format);

/* Returns NULL, or what is wrong with `text` as the end of a sentence that starts with it. */
const char *timestamp_parse(struct slice text, const struct time_rules *rules, int64_t *time_us);

/* Adds RFC 3339 in UTC, with a fraction only if there is one. */
void timestamp_add(struct text *out, int64_t time_us);

#endif
