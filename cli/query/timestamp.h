/* Event times to and from text, without a call to the C library for each.
 *
 * A time is microseconds since 1970 in UTC, which reaches every year that RFC 3339 can write. Finer
 * digits are dropped toward the past; durations are whole microseconds too, so no row changes its
 * window by that. */
#ifndef CLI_TIMESTAMP_H
#define CLI_TIMESTAMP_H

#include <stdint.h>

#include "time_forms.h"
#include "zone.h"

enum time_format {
    TIME_FORMAT_AUTO,      /* A calendar time, or an epoch number whose length tells its unit. */
    TIME_FORMAT_DAY_FIRST, /* These two are the same, with the order of 03/04/2013 given. */
    TIME_FORMAT_MONTH_FIRST,
    TIME_FORMAT_EPOCH_S,
    TIME_FORMAT_EPOCH_MS,
    TIME_FORMAT_EPOCH_US,
    TIME_FORMAT_EPOCH_NS,
    TIME_FORMAT_SPREADSHEET,
    TIME_FORMAT_PATTERN,
};

/* What to make of a local time that occurs twice or never. */
enum unclear_times {
    UNCLEAR_TIMES_REFUSE,
    UNCLEAR_TIMES_EARLIER,
    UNCLEAR_TIMES_LATER,
};

struct time_rules {
    enum time_format format;
    const char *pattern; /* With TIME_FORMAT_PATTERN. */
    struct zone *zone;   /* Of the times that name none. NULL for UTC. */
    enum unclear_times unclear_times;
};

/* Takes the value of --time-format, and borrows it. Returns NULL, or what was expected. */
const char *time_format_set(struct time_rules *rules, const char *name);
const char *time_format_name(const struct time_rules *rules);

/* The order that an input starts with. */
static inline enum date_order time_format_order(const struct time_rules *rules)
{
    if (rules->format == TIME_FORMAT_DAY_FIRST) {
        return ORDER_DAY_FIRST;
    }
    return rules->format == TIME_FORMAT_MONTH_FIRST ? ORDER_MONTH_FIRST : ORDER_UNKNOWN;
}

/* Returns NULL, or what is wrong with `text` as the end of a sentence that starts with it. `order`
 * is as for time_forms_read(). */
const char *timestamp_read(struct slice text, const struct time_rules *rules,
                           enum date_order *order, int64_t *time_us);

/* The same for a time that stands alone. */
static inline const char *timestamp_parse(struct slice text, const struct time_rules *rules,
                                          int64_t *time_us)
{
    enum date_order order = time_format_order(rules);
    return timestamp_read(text, rules, &order, time_us);
}

/* Adds RFC 3339 in UTC, with a fraction only if there is one. */
void timestamp_add(struct text *out, int64_t time_us);

#endif
