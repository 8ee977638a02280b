/* The Gregorian calendar, from the year 0 on. */
#ifndef CLI_CALENDAR_H
#define CLI_CALENDAR_H

#include "common/units.h"

/* The calendar repeats every 400 years. Years are counted from March, so leap days come last. */
enum {
    ERA_YEARS = 400,
    ERA_DAYS = 146097,
    DAYS_FROM_YEAR_0_TO_1970 = 719468
};

#define YEAR_0_US (-719528 * DAY_US)
#define YEAR_10000_US (2932897 * DAY_US)

struct date {
    int64_t year;
    int64_t month;
    int64_t day;
};

static inline int64_t days_before_year_of_era(uint32_t year)
{
    return year * 365 + year / 4 - year / 100;
}

static inline int64_t days_before_month_from_march(uint32_t month)
{
    return (153 * month + 2) / 5;
}

/* For years from 0. Starting an era early keeps the divisions unsigned, and so cheap. */
static inline int64_t days_of_date(struct date date)
{
    const bool is_early = date.month <= 2;
    const uint32_t year = (uint32_t)(date.year + ERA_YEARS - is_early);
    const uint32_t month = (uint32_t)(is_early ? date.month + 9 : date.month - 3);
    return days_before_year_of_era(year) + year / ERA_YEARS + days_before_month_from_march(month) +
           date.day - 1 - ERA_DAYS - DAYS_FROM_YEAR_0_TO_1970;
}

static inline struct date date_of_days(int64_t days)
{
    const int64_t era = floor_divide(days + DAYS_FROM_YEAR_0_TO_1970, ERA_DAYS);
    const int64_t day_of_era = days + DAYS_FROM_YEAR_0_TO_1970 - era * ERA_DAYS;
    const int64_t leap_days = day_of_era / 1460 - day_of_era / 36524 + day_of_era / (ERA_DAYS - 1);
    const int64_t year = (day_of_era - leap_days) / 365;
    const int64_t day_of_year = day_of_era - days_before_year_of_era((uint32_t)year);
    const int64_t month = (5 * day_of_year + 2) / 153;
    return (struct date){era * ERA_YEARS + year + (month >= 10), (month + 2) % 12 + 1,
                         day_of_year - days_before_month_from_march((uint32_t)month) + 1};
}

static inline bool date_exists(struct date date)
{
    static const int64_t month_days[] = {0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    if (date.month == 2 && date.day == 29) {
        return date.year % 4 == 0 && (date.year % 100 != 0 || date.year % 400 == 0);
    }
    return date.month <= 12 && date.day >= 1 && date.day <= month_days[date.month];
}

/* `day` counts from 1. If the year has no such day, the date does not exist. */
static inline struct date date_of_day_in_year(int64_t year, int64_t day)
{
    const struct date date = date_of_days(days_of_date((struct date){year, 1, 1}) + day - 1);
    return date.year == year ? date : (struct date){year, 1, 0};
}

#endif
