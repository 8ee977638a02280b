/* What the text of a calendar time says, and the steps from which its parsers are made. */
#ifndef CLI_MOMENT_H
#define CLI_MOMENT_H

#include "calendar.h"

struct moment {
    struct date date; /* It may not exist. */
    int64_t within_day_us;
    int64_t offset_us; /* Ahead of UTC. */
    bool has_hour;
    bool has_offset;
};

/* Once a step fails, `valid` stays false, so a parser need only look at it at the end. */
struct cursor {
    const char *at;
    const char *end;
    bool valid;
};

static inline bool take(struct cursor *cursor, char c)
{
    const bool found = cursor->at < cursor->end && *cursor->at == c;
    cursor->at += found;
    return found;
}

static inline void expect(struct cursor *cursor, bool condition)
{
    cursor->valid &= condition;
}

static inline struct slice take_digits(struct cursor *cursor)
{
    const char *const start = cursor->at;
    while (cursor->at < cursor->end && is_digit(*cursor->at)) {
        cursor->at++;
    }
    expect(cursor, cursor->at > start);
    return (struct slice){start, (size_t)(cursor->at - start)};
}

/* The digits after a decimal point, in billionths. */
static inline int64_t take_fraction(struct cursor *cursor)
{
    const struct slice digits = take_digits(cursor);
    int64_t billionths = 0;
    for (size_t i = 0; i < 9; i++) {
        billionths = billionths * 10 + (i < digits.size ? digits.data[i] - '0' : 0);
    }
    return billionths;
}

/* A leap second stays in the minute, and so the day, that it names. */
static inline int64_t time_of_day_us(int64_t hour, int64_t minute, int64_t within_minute_us)
{
    const int64_t minute_us = 60 * SECOND_US;
    return (60 * hour + minute) * minute_us +
           (within_minute_us < minute_us ? within_minute_us : minute_us - 1);
}

void take_spaces(struct cursor *cursor);
/* Takes as many digits as it may. */
int64_t take_number(struct cursor *cursor, size_t digits_min, size_t digits_max, int64_t largest);

/* These take an English word in any case. If theirs is not there, they take nothing and give 0. */
int64_t take_month_name(struct cursor *cursor);
int64_t take_weekday_name(struct cursor *cursor);
int64_t take_half_of_day(struct cursor *cursor); /* 1 for AM, 2 for PM. */

/* Takes Z, UTC, GMT, +01:00, -0500, +01 or the likes of GMT+1. */
int64_t take_offset_us(struct cursor *cursor);

/* An hour from 1 to 12 as one from 0 to 23. */
static inline int64_t hour_of_day(struct cursor *cursor, int64_t hour, int64_t half_of_day)
{
    expect(cursor, hour >= 1 && hour <= 12);
    return hour % 12 + 12 * (half_of_day - 1);
}

#endif
