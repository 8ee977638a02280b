#include "timestamp.h"

#include "number.h"
#include "time_pattern.h"

static const char out_of_range[] = "is outside the years 0 to 9999; check --time-format";
static const char ambiguous[] =
    "could be a date, or a count in several units; say which with --time-format, such as %Y%m%d "
    "or epoch-s";
static const char repeated[] =
    "occurs twice in the --tz zone, whose clocks went back; write the time with its offset from "
    "UTC, or choose with --unclear-times earlier or later";
static const char skipped[] =
    "never occurs in the --tz zone, whose clocks jumped over it; check the zone, write the time "
    "with its offset from UTC, or choose with --unclear-times earlier or later";

static const char *const format_names[] = {
    [TIME_FORMAT_AUTO] = "auto",         [TIME_FORMAT_DAY_FIRST] = "dmy",
    [TIME_FORMAT_MONTH_FIRST] = "mdy",   [TIME_FORMAT_EPOCH_S] = "epoch-s",
    [TIME_FORMAT_EPOCH_MS] = "epoch-ms", [TIME_FORMAT_EPOCH_US] = "epoch-us",
    [TIME_FORMAT_EPOCH_NS] = "epoch-ns", [TIME_FORMAT_SPREADSHEET] = "spreadsheet",
};

const char *time_format_set(struct time_rules *rules, const char *name)
{
    const char *const meant = strcmp(name, "%s") == 0 ? format_names[TIME_FORMAT_EPOCH_S] : name;
    for (size_t i = 0; i < COUNT_OF(format_names); i++) {
        if (strcmp(meant, format_names[i]) == 0) {
            rules->format = (enum time_format)i;
            return NULL;
        }
    }
    if (strchr(name, '%') == NULL) {
        return "auto, dmy, mdy, epoch-s, epoch-ms, epoch-us, epoch-ns, spreadsheet, or a pattern "
               "such as %d/%m/%y";
    }
    rules->format = TIME_FORMAT_PATTERN;
    rules->pattern = name;
    return time_pattern_check(name);
}

const char *time_format_name(const struct time_rules *rules)
{
    return rules->format == TIME_FORMAT_PATTERN ? rules->pattern : format_names[rules->format];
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

/* The commonest form by far gets a path of its own: 2013-01-31T10:00:00, and what may follow. */
static inline bool read_rfc_3339(struct cursor cursor, struct moment *moment)
{
    const char *const century = cursor.at;
    int64_t date[3];
    int64_t clock[3];
    if (cursor.end - century < 2 || !is_digit(century[0]) || !is_digit(century[1])) {
        return false;
    }
    cursor.at += 2;
    if (!take_three_pairs(&cursor, '-', date) || !(take(&cursor, 'T') || take(&cursor, ' ')) ||
        !take_three_pairs(&cursor, ':', clock)) {
        return false;
    }
    expect(&cursor, clock[0] <= 23 && clock[1] <= 59 && clock[2] <= 60);
    const int64_t fraction_us = take(&cursor, '.') ? take_fraction(&cursor) / 1000 : 0;
    *moment = (struct moment){
        .date = {1000 * (century[0] - '0') + 100 * (century[1] - '0') + date[0], date[1], date[2]},
        .within_day_us = time_of_day_us(clock[0], clock[1], clock[2] * SECOND_US + fraction_us),
        .has_hour = true,
        .has_offset = cursor.at != cursor.end,
    };
    if (!moment->has_offset || take(&cursor, 'Z')) {
        return cursor.valid && cursor.at == cursor.end;
    }
    struct cursor rest = cursor; /* A copy, so that the cursor itself can stay in registers. */
    moment->offset_us = take_offset_us(&rest);
    return rest.valid && rest.at == rest.end;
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

static inline const char *time_of_moment(const struct moment *moment,
                                         const struct time_rules *rules, int64_t *time_us)
{
    if (!date_exists(moment->date)) {
        return "names a day that is not in the calendar";
    }
    *time_us = days_of_date(moment->date) * DAY_US + moment->within_day_us - moment->offset_us;
    if (moment->has_offset || rules->zone == NULL) {
        return NULL;
    }
    if (moment->has_hour) {
        return time_of_reading(rules, *time_us, time_us);
    }
    /* A day has one start, even where the clocks change at midnight. */
    *time_us = zone_first_reaching(rules->zone, *time_us);
    return NULL;
}

/* Whether ten digits could be 2013013110. As seconds, those are times from 2030 on. */
static bool could_be_compact_hour(uint64_t digits)
{
    const int64_t day = (int64_t)(digits / 100);
    const struct date date = {day / 10000, day / 100 % 100, day % 100};
    return date.year >= 1900 && date.year < 2200 && digits % 100 <= 24 && date_exists(date);
}

/* Each unit claims the years 1973 to 2286. The lengths between them are nobody's. */
static enum time_format guess_epoch_unit(uint64_t count)
{
    uint64_t lowest = 100000000;
    for (int format = TIME_FORMAT_EPOCH_S; format <= TIME_FORMAT_EPOCH_NS; format++) {
        if (count >= lowest && count / 100 < lowest) {
            const bool doubtful =
                format <= TIME_FORMAT_EPOCH_MS &&
                could_be_compact_hour(format == TIME_FORMAT_EPOCH_MS ? count / 100 : count);
            return doubtful ? TIME_FORMAT_AUTO : (enum time_format)format;
        }
        lowest *= 1000;
    }
    return TIME_FORMAT_AUTO;
}

/* A number with an optional sign and fraction. */
struct count {
    bool negative;
    struct slice digits;
    int64_t billionths;
};

static inline bool read_count(struct cursor cursor, struct count *count)
{
    count->negative = take(&cursor, '-');
    count->digits = take_digits(&cursor);
    count->billionths = take(&cursor, '.') ? take_fraction(&cursor) : 0;
    return cursor.valid && cursor.at == cursor.end;
}

/* Days since 1899-12-30 on the local clock. Their ten or so decimals only hold milliseconds. */
static const char *time_of_serial(const struct count *count, const struct time_rules *rules,
                                  int64_t *time_us)
{
    enum {
        SERIAL_OF_1970 = 25569,
        SERIAL_MIN = 61 /* Spreadsheets disagree on the days before 1900-03-01. */
    };
    uint64_t serial = 0;
    if (count->negative || !count_parse(count->digits, &serial) || serial < SERIAL_MIN ||
        serial >= YEAR_10000_US / DAY_US + SERIAL_OF_1970) {
        return "is not a spreadsheet's day from March 1900 to 9999; check --time-format";
    }
    const struct moment moment = {
        .date = date_of_days((int64_t)serial - SERIAL_OF_1970),
        .within_day_us = (count->billionths * 86400 + 500000) / 1000000 * 1000,
        .has_hour = count->billionths > 0,
    };
    return time_of_moment(&moment, rules, time_us);
}

/* `unit` is TIME_FORMAT_AUTO if the length is to tell. */
static const char *time_of_epoch(const struct count *count, enum time_format unit, int64_t *time_us)
{
    static const int64_t unit_ns[] = {[TIME_FORMAT_EPOCH_S] = 1000000000,
                                      [TIME_FORMAT_EPOCH_MS] = 1000000,
                                      [TIME_FORMAT_EPOCH_US] = 1000,
                                      [TIME_FORMAT_EPOCH_NS] = 1};
    uint64_t whole = 0;
    if (!count_parse(count->digits, &whole)) {
        return out_of_range;
    }
    unit = unit == TIME_FORMAT_AUTO ? guess_epoch_unit(whole) : unit;
    if (unit == TIME_FORMAT_AUTO) {
        return ambiguous;
    }
    const bool in_ns = unit == TIME_FORMAT_EPOCH_NS;
    const uint128 whole_us =
        in_ns ? whole / 1000 : (uint128)whole * (uint64_t)(unit_ns[unit] / 1000);
    if (whole_us >= (uint64_t)(count->negative ? -YEAR_0_US : YEAR_10000_US)) {
        return out_of_range;
    }
    const int64_t rest_ns =
        in_ns ? (int64_t)(whole % 1000) : count->billionths * unit_ns[unit] / 1000000000;
    const int64_t sign = count->negative ? -1 : 1;
    *time_us = sign * (int64_t)whole_us + floor_divide(sign * rest_ns, 1000);
    return NULL;
}

static const char *read_in_given_format(struct cursor cursor, const struct time_rules *rules,
                                        int64_t *time_us)
{
    if (rules->format == TIME_FORMAT_PATTERN) {
        struct moment moment;
        return time_pattern_read(cursor, rules->pattern, &moment)
                   ? time_of_moment(&moment, rules, time_us)
                   : "does not fit the pattern of --time-format";
    }
    struct count count;
    if (!read_count(cursor, &count)) {
        return "is not a number, as --time-format says";
    }
    return rules->format == TIME_FORMAT_SPREADSHEET ? time_of_serial(&count, rules, time_us)
                                                    : time_of_epoch(&count, rules->format, time_us);
}

const char *timestamp_read(struct slice text, const struct time_rules *rules,
                           enum date_order *order, int64_t *time_us)
{
    text = slice_trim(text);
    const struct cursor cursor = {text.data, text.data + text.size, true};
    if (rules->format > TIME_FORMAT_MONTH_FIRST) {
        return read_in_given_format(cursor, rules, time_us);
    }
    struct moment moment;
    if (read_rfc_3339(cursor, &moment)) {
        return time_of_moment(&moment, rules, time_us);
    }
    struct count count;
    if (read_count(cursor, &count)) {
        return time_of_epoch(&count, TIME_FORMAT_AUTO, time_us);
    }
    const char *problem = time_forms_read(cursor, order, &moment);
    return problem != NULL ? problem : time_of_moment(&moment, rules, time_us);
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
