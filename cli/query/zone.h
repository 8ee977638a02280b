/* A time zone from the system's tz database.
 *
 * A "reading" is what the zone's clocks show, in microseconds since they showed 1970-01-01 00:00.
 * The C library is asked about each day once, so a row costs only a look into a table. */
#ifndef CLI_ZONE_H
#define CLI_ZONE_H

#include "common/report.h"

struct zone;

/* It sets the zone of the whole process: open only one, and before any thread starts. */
enum outcome zone_open(const char *name, struct zone **zone);
void zone_close(struct zone *zone); /* NULL is allowed. */

/* The clocks show the time plus `before_us` until `at_us`, and plus `after_us` from then on. Where
 * they do not change, the two are equal. */
struct clock_change {
    int64_t at_us;
    int64_t before_us;
    int64_t after_us;
};

/* Holds for at least a day either side of `us`, which may therefore be a time or a reading. */
struct clock_change zone_change_near(struct zone *zone, int64_t us);

/* The highest reading up to a time. It stands still while the clocks repeat an hour. */
int64_t zone_highest_reading(struct zone *zone, int64_t time_us);

/* The first time at which the clocks show a reading, or jump over it. */
int64_t zone_first_reaching(struct zone *zone, int64_t reading_us);

enum occurrence {
    OCCURS_NEVER,
    OCCURS_ONCE,
    OCCURS_TWICE,
};

/* Unless a reading occurs once, its times by the offsets on both sides of the change. */
struct meanings {
    enum occurrence occurrence;
    int64_t earlier_us;
    int64_t later_us;
};

struct meanings zone_meanings_of(struct zone *zone, int64_t reading_us);

#endif
