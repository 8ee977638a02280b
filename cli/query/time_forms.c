#include "time_forms.h"

#include <ctype.h>

#include "moment.h"

const char date_denies_dots[] = "has the month first, but dates with dots are taken to have the "
                                "day first; say which with --time-format mdy or dmy";
const char date_needs_order[] = "could have the day or the month first, and no row settles it; say "
                                "which with --time-format dmy or mdy";
static const char not_a_time[] = "is not a time such as 2013-01-31T10:00:00Z or 1359626400; "
                                 "--time-format takes a pattern for other forms";
static const char short_year[] = "has no year of four digits; give its form with --time-format, "
                                 "such as %d/%m/%y";
static const char named_zone[] =
    "ends in letters that are not UTC or GMT, and such names fit several zones; give the zone with "
    "--tz, and the letters as they stand in a --time-format pattern";

struct reading {
    struct cursor cursor;
    struct moment moment;
    char
        order_mark; /* The separator, if the day and the month were taken on trust in that order. */
    const char *problem;
};

static size_t digits_ahead(const struct cursor *cursor)
{
    struct cursor ahead = *cursor;
    return take_digits(&ahead).size;
}

static char take_one_of(struct cursor *cursor, const char *choices)
{
    while (*choices != '\0' && !take(cursor, *choices)) {
        choices++;
    }
    return *choices;
}

static void take_year(struct reading *reading)
{
    if (reading->cursor.valid && digits_ahead(&reading->cursor) == 2) {
        reading->problem = short_year;
    }
    reading->moment.date.year = take_number(&reading->cursor, 4, 4, 9999);
}

/* 10:00, 9:05:00.25, 10:00 PM, and after a T also 100000, 1000 and 10. */
static void take_clock(struct cursor *cursor, bool follows_t, struct moment *moment)
{
    const bool has_colons = digits_ahead(cursor) <= 2;
    int64_t hour = take_number(cursor, follows_t ? 2 : 1, 2, 24);
    int64_t minute = 0;
    int64_t second_us = 0;
    const bool has_minute = !has_colons || take(cursor, ':');
    if (has_minute) {
        minute = take_number(cursor, 2, 2, 59);
    }
    if (has_minute && (has_colons ? take(cursor, ':') : digits_ahead(cursor) > 0)) {
        second_us = take_number(cursor, 2, 2, 60) * SECOND_US;
        second_us += take_one_of(cursor, ".,") != '\0' ? take_fraction(cursor) / 1000 : 0;
    }
    take_spaces(cursor);
    const int64_t half_of_day = take_half_of_day(cursor);
    hour = half_of_day != 0 ? hour_of_day(cursor, hour, half_of_day) : hour;
    expect(cursor, follows_t || (has_colons && (has_minute || half_of_day != 0)));
    expect(cursor, hour < 24 || minute + second_us == 0);
    moment->within_day_us = time_of_day_us(hour, minute, second_us);
    moment->has_hour = true;
}

/* What may follow a clock. */
static void take_zone(struct reading *reading)
{
    struct cursor *cursor = &reading->cursor;
    take_spaces(cursor);
    if (cursor->at == cursor->end || is_digit(*cursor->at) || !cursor->valid) {
        return;
    }
    const bool is_named = isalpha((unsigned char)*cursor->at);
    reading->moment.offset_us = take_offset_us(cursor);
    reading->moment.has_offset = true;
    if (is_named && !cursor->valid) {
        reading->problem = named_zone;
    }
    /* Go and JavaScript add the zone's name, which the offset makes needless. */
    take_spaces(cursor);
    if (take(cursor, '(') || take(cursor, '[')) {
        expect(cursor, cursor->end[-1] == ')' || cursor->end[-1] == ']');
        cursor->at = cursor->end;
    }
    while (!is_named && cursor->at < cursor->end && isupper((unsigned char)*cursor->at) &&
           !is_digit(cursor->at[-1])) {
        cursor->at++;
    }
}

/* Jan 31 2001, January 31, 2001 and Jan 31 10:00:00 UTC 2001, from after the month. */
static void take_rest_of_month_first(struct reading *reading)
{
    struct cursor *cursor = &reading->cursor;
    (void)take_one_of(cursor, ".-/");
    take_spaces(cursor);
    reading->moment.date.day = take_number(cursor, 1, 2, 99);
    expect(cursor, take_one_of(cursor, " ,-/") != '\0');
    take_spaces(cursor);
    if (cursor->end - cursor->at > 2 && cursor->at[2] == ':') {
        take_clock(cursor, false, &reading->moment);
        take_zone(reading);
    }
    take_year(reading);
}

/* The days of ISO 8601's 2013-W05-4, from after the W. Week 1 holds January 4. */
static void take_week_date(struct cursor *cursor, struct date *date)
{
    const int64_t week = take_number(cursor, 2, 2, 53);
    expect(cursor, take(cursor, '-'));
    const int64_t weekday = take_number(cursor, 1, 1, 7);
    const int64_t january_4 = days_of_date((struct date){date->year, 1, 4});
    const int64_t thursday = 7 * (floor_divide(january_4 + 3, 7) + week - 1);
    expect(cursor, date->year > 0 && weekday > 0 && date_of_days(thursday).year == date->year);
    *date = date_of_days(thursday + weekday - 4);
}

/* 2001-01-31, 2001/1/31, 2001-Jan-31, 2001-031 and 2001-W05-3. */
static void take_year_first(struct cursor *cursor, struct date *date)
{
    date->year = take_number(cursor, 4, 4, 9999);
    const char mark = take_one_of(cursor, "-/.");
    if (mark == '-' && take(cursor, 'W')) {
        take_week_date(cursor, date);
    } else if (mark == '-' && digits_ahead(cursor) == 3) {
        *date = date_of_day_in_year(date->year, take_number(cursor, 3, 3, 999));
    } else {
        date->month = take_month_name(cursor);
        date->month = date->month != 0 ? date->month : take_number(cursor, 1, 2, 99);
        expect(cursor, mark != '\0' && take(cursor, mark));
        date->day = take_number(cursor, 1, 2, 99);
    }
}

/* 31.01.2001, 1/31/2001, 31 Jan 2001 and 31-Jan-2001. */
static void take_year_last(struct reading *reading)
{
    struct cursor *cursor = &reading->cursor;
    struct date *date = &reading->moment.date;
    date->day = take_number(cursor, 1, 2, 99);
    const char mark = take_one_of(cursor, "-/.");
    take_spaces(cursor);
    date->month = take_month_name(cursor);
    if (date->month != 0) {
        (void)take_one_of(cursor, "-/.,");
    } else {
        date->month = take_number(cursor, 1, 2, 99);
        expect(cursor, mark != '\0' && take(cursor, mark));
        reading->order_mark = mark;
    }
    take_spaces(cursor);
    take_year(reading);
}

static void take_date(struct reading *reading)
{
    struct cursor *cursor = &reading->cursor;
    struct date *date = &reading->moment.date;
    if (take_weekday_name(cursor) != 0) {
        (void)take(cursor, ',');
        take_spaces(cursor);
    }
    date->month = take_month_name(cursor);
    if (date->month != 0) {
        take_rest_of_month_first(reading);
    } else if (digits_ahead(cursor) == 8) {
        const int64_t digits = take_number(cursor, 8, 8, INT64_MAX);
        *date = (struct date){digits / 10000, digits / 100 % 100, digits % 100};
        expect(cursor, cursor->at < cursor->end && *cursor->at == 'T');
    } else if (digits_ahead(cursor) == 4) {
        take_year_first(cursor, date);
    } else {
        take_year_last(reading);
    }
}

static const char *put_in_order(struct date *date, char mark, enum date_order *order)
{
    const struct date swapped = {date->year, date->day, date->month};
    const bool fits_day_first = date_exists(*date);
    const bool fits_month_first = date_exists(swapped);
    if (*order == ORDER_MONTH_FIRST) {
        *date = swapped;
        return fits_day_first && !fits_month_first
                   ? "has the day first, but other rows or --time-format put the month first"
                   : NULL;
    }
    if (*order == ORDER_DAY_FIRST) {
        return fits_month_first && !fits_day_first
                   ? "has the month first, but other rows or --time-format put the day first"
                   : NULL;
    }
    /* Those who write dots put the day first. */
    if (mark == '.' && fits_month_first) {
        return fits_day_first ? NULL : date_denies_dots;
    }
    if (fits_day_first == fits_month_first) {
        return fits_day_first && date->day != date->month ? date_needs_order : NULL;
    }
    *order = fits_day_first ? ORDER_DAY_FIRST : ORDER_MONTH_FIRST;
    *date = fits_day_first ? *date : swapped;
    return NULL;
}

const char *time_forms_read(struct cursor cursor, enum date_order *order, struct moment *moment)
{
    struct reading reading = {.cursor = cursor};
    struct cursor *rest = &reading.cursor;
    take_date(&reading);
    if (rest->at < rest->end && !reading.moment.has_hour) {
        const char joint = take_one_of(rest, "Tt ,:");
        expect(rest, joint != '\0');
        take_spaces(rest);
        take_clock(rest, joint == 'T' || joint == 't', &reading.moment);
        take_zone(&reading);
    }
    *moment = reading.moment;
    if (!rest->valid || rest->at != rest->end) {
        return reading.problem != NULL ? reading.problem : not_a_time;
    }
    return reading.order_mark != '\0' ? put_in_order(&moment->date, reading.order_mark, order)
                                      : NULL;
}
