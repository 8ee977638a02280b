#include "timestamp.h"

#include "common/units.h"
#include "number.h"

/* The calendar repeats every 400 years. Years are counted from March, so leap days come last. */
enum {
    ERA_YEARS = 400,
    ERA_DAYS = 146097,
    DAYS_FROM_YEAR_0_TO_1970 = 719468
};

#define YEAR_0_US (-719528 * DAY_US)
#define YEAR_10000_US (2932897 * DAY_US)

static const char not_a_time[] = "is not a time such as 2013-01-31T10:00:00Z or 1359626400";
static const char out_of_range[] = "is outside the years 0 to 9999; check --time-format";
static const char ambiguous[] = "could be a date, or a count since 1970 in several units; if it is "
                                "a count, give its unit with --time-format, such as epoch-s";
static const char repeated[] =
    "occurs twice in the --tz zone, whose clocks went back; write the time with its offset from "
    "UTC, or choose with --unclear-times earlier or later";
static const char skipped[] =
    "never occurs in the --tz zone, whose clocks jumped over it; check the zone, write the time "
    "with its offset from UTC, or choose with --unclear-times earlier or later";

static const char *const format_names[] = {
    [TIME_FORMAT_AUTO] = "auto",         [TIME_FORMAT_EPOCH_S] = "epoch-s",
    [TIME_FORMAT_EPOCH_MS] = "epoch-ms", [TIME_FORMAT_EPOCH_US] = "epoch-us",
    [TIME_FORMAT_EPOCH_NS] = "epoch-ns",
};

struct date {
    int64_t year;
    int64_t month;
    int64_t day;
};

/* Once a step fails, `valid` stays false, so a parser need only look at it at the end. */
struct cursor {
    const char *at;
    const char *end;
    bool valid;
};

bool time_format_parse(const char *name, enum time_format *format)
{
    for (size_t i = 0; i < COUNT_OF(format_names); i++) {
        if (strcmp(name, format_names[i]) == 0) {
            *format = (enum time_format)i;
            return true;
        }
    }
    return false;
}

const char *time_format_name(enum time_format format)
{
    return format_names[format];
}

static int64_t days_before_year_of_era(uint32_t year)
{
    return year * 365 + year / 4 - year / 100;
}

static int64_t days_before_month_from_march(uint32_t month)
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

static struct date date_of_days(int64_t days)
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

static inline int64_t take_two_digits(struct cursor *cursor, int64_t largest)
{
    const char *at = cursor->at;
    if (cursor->end - at < 2 || !is_digit(at[0]) || !is_digit(at[1])) {
        cursor->valid = false;
        return 0;
    }
    const int64_t value = (at[0] - '0') * 10 + (at[1] - '0');
    expect(cursor, value <= largest);
    cursor->at += 2;
    return value;
}

/* Takes the likes of 10:15:00, eight bytes at once. If that is not there it takes nothing. */
static inline bool take_three_pairs(struct cursor *cursor, char separator, int64_t pairs[3])
{
    uint64_t word = 0;
    if (cursor->end - cursor->at < (ptrdiff_t)sizeof word) {
        return false;
    }
    memcpy(&word, cursor->at, sizeof word);
    word ^= 0x3030003030003030U | 0x0000010000010000U * (uint8_t)separator;
    /* Digits are now 0 to 9 and separators 0. Anything more carries into its byte's top bit. */
    if (((word | (word + 0x76767F76767F7676U)) & 0x8080808080808080U) != 0) {
        return false;
    }
    word = word * 10 + (word >> 8);
    pairs[0] = (uint8_t)word;
    pairs[1] = (uint8_t)(word >> 24);
    pairs[2] = (uint8_t)(word >> 48);
    cursor->at += sizeof word;
    return true;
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

static inline int64_t take_time_of_day_us(struct cursor *cursor)
{
    int64_t clock[3] = {0};
    int64_t within_minute_us = 0;
    if (take_three_pairs(cursor, ':', clock)) {
        expect(cursor, clock[0] <= 23 && clock[1] <= 59 && clock[2] <= 60);
        within_minute_us = clock[2] * SECOND_US;
        within_minute_us += take(cursor, '.') ? take_fraction(cursor) / 1000 : 0;
    } else {
        clock[0] = take_two_digits(cursor, 23);
        expect(cursor, take(cursor, ':'));
        clock[1] = take_two_digits(cursor, 59);
    }
    const int64_t minutes = 60 * clock[0] + clock[1];
    /* A leap second stays in the minute, and so the day, that it names. */
    const int64_t minute_us = 60 * SECOND_US;
    return minutes * minute_us + (within_minute_us < minute_us ? within_minute_us : minute_us - 1);
}

static inline int64_t take_zone_offset_us(struct cursor *cursor)
{
    if (take(cursor, 'Z') || take(cursor, 'z')) {
        return 0;
    }
    const bool west = take(cursor, '-');
    expect(cursor, west || take(cursor, '+'));
    int64_t minutes = 60 * take_two_digits(cursor, 23);
    if (take(cursor, ':') || cursor->at < cursor->end) {
        minutes += take_two_digits(cursor, 59);
    }
    return (west ? -minutes : minutes) * 60 * SECOND_US;
}

static const char *time_of_reading(const struct time_rules *rules, int64_t reading_us,
                                   int64_t *time_us)
{
    const struct meanings meanings = zone_meanings_of(rules->zone, reading_us);
    if (meanings.occurrence != OCCURS_ONCE && rules->unclear_times == UNCLEAR_TIMES_REFUSE) {
        return meanings.occurrence == OCCURS_TWICE ? repeated : skipped;
    }
    *time_us =
        rules->unclear_times == UNCLEAR_TIMES_LATER ? meanings.later_us : meanings.earlier_us;
    return NULL;
}

static const char *parse_calendar(struct cursor cursor, const struct time_rules *rules,
                                  int64_t *time_us)
{
    const int64_t century = take_two_digits(&cursor, 99);
    int64_t pairs[3];
    if (!take_three_pairs(&cursor, '-', pairs)) {
        return not_a_time;
    }
    const struct date date = {100 * century + pairs[0], pairs[1], pairs[2]};
    *time_us = days_of_date(date) * DAY_US;
    const bool has_hour = take(&cursor, 'T') || take(&cursor, ' ') || take(&cursor, 't');
    *time_us += has_hour ? take_time_of_day_us(&cursor) : 0;
    const bool has_offset = has_hour && cursor.at != cursor.end;
    *time_us -= has_offset ? take_zone_offset_us(&cursor) : 0;
    if (!cursor.valid || cursor.at != cursor.end) {
        return not_a_time;
    }
    if (!date_exists(date)) {
        return "names a day that is not in the calendar";
    }
    if (has_offset || rules->zone == NULL) {
        return NULL;
    }
    if (has_hour) {
        return time_of_reading(rules, *time_us, time_us);
    }
    /* A day has one start, even where the clocks change at midnight. */
    *time_us = zone_first_reaching(rules->zone, *time_us);
    return NULL;
}

/* Twelve digits are milliseconds from 1973 to 2001, unless they could be 201301311000. */
static bool could_be_compact_minute(uint64_t digits)
{
    const int64_t day = (int64_t)(digits / 10000);
    const struct date date = {day / 10000, day / 100 % 100, day % 100};
    return date.year >= 1900 && date.year < 2200 && date_exists(date);
}

/* Each unit claims the years 1973 to 2286. The lengths between them are nobody's. */
static enum time_format guess_epoch_unit(uint64_t count)
{
    uint64_t lowest = 100000000;
    for (int format = TIME_FORMAT_EPOCH_S; format <= TIME_FORMAT_EPOCH_NS; format++) {
        if (count >= lowest && count / 100 < lowest) {
            const bool doubtful = format == TIME_FORMAT_EPOCH_MS && could_be_compact_minute(count);
            return doubtful ? TIME_FORMAT_AUTO : (enum time_format)format;
        }
        lowest *= 1000;
    }
    return TIME_FORMAT_AUTO;
}

static const char *parse_epoch(struct cursor cursor, enum time_format format, int64_t *time_us)
{
    static const int64_t unit_ns[] = {[TIME_FORMAT_EPOCH_S] = 1000000000,
                                      [TIME_FORMAT_EPOCH_MS] = 1000000,
                                      [TIME_FORMAT_EPOCH_US] = 1000,
                                      [TIME_FORMAT_EPOCH_NS] = 1};
    const bool negative = take(&cursor, '-');
    const struct slice digits = take_digits(&cursor);
    const int64_t billionths = take(&cursor, '.') ? take_fraction(&cursor) : 0;
    if (!cursor.valid || cursor.at != cursor.end) {
        return format == TIME_FORMAT_AUTO ? not_a_time : "is not a number, as --time-format says";
    }
    uint64_t count = 0;
    if (!count_parse(digits, &count)) {
        return out_of_range;
    }
    const enum time_format unit = format == TIME_FORMAT_AUTO ? guess_epoch_unit(count) : format;
    if (unit == TIME_FORMAT_AUTO) {
        return ambiguous;
    }
    const bool in_ns = unit == TIME_FORMAT_EPOCH_NS;
    const uint128 whole_us =
        in_ns ? count / 1000 : (uint128)count * (uint64_t)(unit_ns[unit] / 1000);
    if (whole_us >= (uint64_t)(negative ? -YEAR_0_US : YEAR_10000_US)) {
        return out_of_range;
    }
    const int64_t rest_ns =
        in_ns ? (int64_t)(count % 1000) : billionths * unit_ns[unit] / 1000000000;
    const int64_t sign = negative ? -1 : 1;
    *time_us = sign * (int64_t)whole_us + floor_divide(sign * rest_ns, 1000);
    return NULL;
}

const char *timestamp_parse(struct slice text, const struct time_rules *rules, int64_t *time_us)
{
    text = slice_trim(text);
    const struct cursor cursor = {text.data, text.data + text.size, true};
    if (rules->format == TIME_FORMAT_AUTO && text.size > 4 && text.data[4] == '-') {
        return parse_calendar(cursor, rules, time_us);
    }
    return parse_epoch(cursor, rules->format, time_us);
}

static void add_two_digits(struct text *out, char before, int64_t value)
{
    const char digits[] = {before, (char)('0' + value / 10), (char)('0' + value % 10)};
    text_add(out, (struct slice){digits, sizeof digits});
}

void timestamp_add(struct text *out, int64_t time_us)
{
    const int64_t within_day_us = (time_us % DAY_US + DAY_US) % DAY_US;
    const int64_t seconds = within_day_us / SECOND_US;
    const int64_t fraction_us = within_day_us % SECOND_US;
    const struct date date = date_of_days(floor_divide(time_us, DAY_US));
    /* A window may reach past the four-digit years, where ISO 8601 asks for a sign. */
    if (date.year < 0 || date.year > 9999) {
        text_add_char(out, date.year < 0 ? '-' : '+');
    }
    number_add_padded(out, (uint64_t)(date.year < 0 ? -date.year : date.year), 4);
    add_two_digits(out, '-', date.month);
    add_two_digits(out, '-', date.day);
    add_two_digits(out, 'T', seconds / 3600);
    add_two_digits(out, ':', seconds / 60 % 60);
    add_two_digits(out, ':', seconds % 60);
    if (fraction_us != 0) {
        const bool whole_ms = fraction_us % 1000 == 0;
        text_add_char(out, '.');
        number_add_padded(out, (uint64_t)(fraction_us / (whole_ms ? 1000 : 1)), whole_ms ? 3 : 6);
    }
    text_add_char(out, 'Z');
}
