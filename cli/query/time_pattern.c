#include "time_pattern.h"

struct parts {
    struct moment moment;
    int64_t day_in_year; /* From 1; -1 if the pattern has none. */
    int64_t hour;
    int64_t minute;
    int64_t second_us;
    int64_t half_of_day;
};

static bool has_any_of(const char *pattern, const char *letters)
{
    for (const char *at = strchr(pattern, '%'); at != NULL; at = strchr(at + 2, '%')) {
        if (strchr(letters, at[1]) != NULL) {
            return true;
        }
    }
    return false;
}

const char *time_pattern_check(const char *pattern)
{
    for (const char *at = strchr(pattern, '%'); at != NULL; at = strchr(at + 2, '%')) {
        if (at[1] == '\0' || strchr("YymbBdejaAHIpMSfzZFTR%", at[1]) == NULL) {
            return "a pattern of %Y %y %m %b %B %d %e %j %a %A %H %I %p %M %S %f %z %Z %F %T %R "
                   "and %%";
        }
    }
    if (!has_any_of(pattern, "YyF")) {
        return "a pattern with a year, %Y or %y";
    }
    if (has_any_of(pattern, "de") && !has_any_of(pattern, "mbB")) {
        return "a pattern with a month (%m, where %M is the minute) for its day";
    }
    return has_any_of(pattern, "I") != has_any_of(pattern, "p")
               ? "a pattern that has %I and %p together, or neither"
               : NULL;
}

/* `width` is the least number of digits in a part that may have one or two. */
static void take_date_part(struct cursor *cursor, char letter, size_t width, struct parts *parts)
{
    struct date *date = &parts->moment.date;
    switch (letter) {
    case 'Y':
        date->year = take_number(cursor, 4, 4, 9999);
        break;
    case 'y':
        date->year = take_number(cursor, 2, 2, 99);
        date->year += date->year < 69 ? 2000 : 1900;
        break;
    case 'm':
        date->month = take_number(cursor, width, 2, 12);
        break;
    case 'b':
    case 'B':
        date->month = take_month_name(cursor);
        expect(cursor, date->month != 0);
        break;
    case 'd':
    case 'e':
        date->day = take_number(cursor, width, 2, 31);
        break;
    case 'j':
        parts->day_in_year = take_number(cursor, width > 1 ? 3 : 1, 3, 366);
        break;
    case 'F':
        date->year = take_number(cursor, 4, 4, 9999);
        expect(cursor, take(cursor, '-'));
        date->month = take_number(cursor, 1, 2, 12);
        expect(cursor, take(cursor, '-'));
        date->day = take_number(cursor, 1, 2, 31);
        break;
    default:
        expect(cursor, take_weekday_name(cursor) != 0);
    }
}

static void take_clock_part(struct cursor *cursor, char letter, size_t width, struct parts *parts)
{
    switch (letter) {
    case 'H':
    case 'I':
        parts->hour = take_number(cursor, width, 2, 23);
        parts->moment.has_hour = true;
        break;
    case 'M':
        parts->minute = take_number(cursor, width, 2, 59);
        break;
    case 'S':
        parts->second_us += take_number(cursor, width, 2, 60) * SECOND_US;
        break;
    case 'f':
        parts->second_us += take_fraction(cursor) / 1000;
        break;
    case 'p':
        parts->half_of_day = take_half_of_day(cursor);
        expect(cursor, parts->half_of_day != 0);
        break;
    case 'R':
    case 'T':
        parts->hour = take_number(cursor, 1, 2, 23);
        parts->moment.has_hour = true;
        expect(cursor, take(cursor, ':'));
        parts->minute = take_number(cursor, 2, 2, 59);
        if (letter == 'T') {
            expect(cursor, take(cursor, ':'));
            parts->second_us += take_number(cursor, 2, 2, 60) * SECOND_US;
        }
        break;
    default:
        parts->moment.offset_us = take_offset_us(cursor);
        parts->moment.has_offset = true;
    }
}

static bool starts_a_number(const char *pattern)
{
    return pattern[0] == '%' && strchr("YymdejHIMSf", pattern[1]) != NULL;
}

bool time_pattern_read(struct cursor cursor, const char *pattern, struct moment *moment)
{
    struct parts parts = {.moment.date = {0, 1, 1}, .day_in_year = -1};
    bool follows_a_number = false;
    for (const char *at = pattern; *at != '\0' && cursor.valid; at++) {
        const bool is_a_number = starts_a_number(at);
        if (*at != '%' || *++at == '%') {
            expect(&cursor, take(&cursor, *at));
            while (*at == ' ' && at[1] != ' ' && take(&cursor, ' ')) {
            }
        } else {
            /* Numbers that touch need all their digits, or 2013111 would pass for a date. */
            const size_t width = follows_a_number || starts_a_number(at + 1) ? 2 : 1;
            (strchr("HIMSfpRTzZ", *at) != NULL ? take_clock_part : take_date_part)(&cursor, *at,
                                                                                   width, &parts);
        }
        follows_a_number = is_a_number;
    }
    if (parts.half_of_day != 0) {
        parts.hour = hour_of_day(&cursor, parts.hour, parts.half_of_day);
    }
    *moment = parts.moment;
    moment->within_day_us = time_of_day_us(parts.hour, parts.minute, parts.second_us);
    if (parts.day_in_year >= 0) {
        moment->date = date_of_day_in_year(moment->date.year, parts.day_in_year);
    }
    return cursor.valid && cursor.at == cursor.end;
}
