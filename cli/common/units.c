#include "units.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

struct unit {
    const char *name;
    uint64_t scale;
};

/* Largest first, for duration_label(). */
static const struct unit time_units[] = {
    {"d", DAY_US}, {"h", 3600 * SECOND_US}, {"m", 60 * SECOND_US}, {"s", SECOND_US}, {"ms", 1000},
    {"us", 1},
};

static const struct unit size_units[] = {
    {"", 1},
    {"B", 1},
    {"K", 1ULL << 10},
    {"KiB", 1ULL << 10},
    {"kB", 1000},
    {"M", 1ULL << 20},
    {"MiB", 1ULL << 20},
    {"MB", 1000000},
    {"G", 1ULL << 30},
    {"GiB", 1ULL << 30},
    {"GB", 1000000000},
    {"T", 1ULL << 40},
    {"TiB", 1ULL << 40},
    {"TB", 1000000000000},
};

/* The number digits / divisor, and the letters after it. */
struct quantity {
    uint64_t digits;
    uint64_t divisor;
    struct slice unit;
};

static bool append_digit(uint64_t *value, char digit)
{
    return !__builtin_mul_overflow(*value, 10, value) &&
           !__builtin_add_overflow(*value, digit - '0', value);
}

static bool take_quantity(struct slice *rest, struct quantity *quantity)
{
    const char *at = rest->data;
    const char *const end = at + rest->size;
    bool fits = at < end && is_digit(*at);
    *quantity = (struct quantity){.divisor = 1};
    for (; at < end && is_digit(*at); at++) {
        fits = fits && append_digit(&quantity->digits, *at);
    }
    if (at < end && *at == '.') {
        for (at++; at < end && is_digit(*at); at++) {
            fits = fits && append_digit(&quantity->digits, *at) &&
                   append_digit(&quantity->divisor, '0');
        }
    }
    const char *const unit = at;
    while (at < end && !is_digit(*at)) {
        at++;
    }
    quantity->unit = slice_trim((struct slice){unit, (size_t)(at - unit)});
    *rest = (struct slice){at, (size_t)(end - at)};
    return fits;
}

bool count_parse(struct slice text, uint64_t *count)
{
    *count = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (!is_digit(text.data[i]) || !append_digit(count, text.data[i])) {
            return false;
        }
    }
    return text.size > 0;
}

bool id_parse(struct slice text, int64_t *id)
{
    uint64_t count = 0;
    const bool valid = count_parse(text, &count) && count <= INT64_MAX;
    *id = valid ? (int64_t)count : 0;
    return valid;
}

bool size_parse(struct slice text, uint64_t *bytes)
{
    struct quantity quantity;
    if (!take_quantity(&text, &quantity) || text.size > 0) {
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(size_units); i++) {
        const struct unit *unit = &size_units[i];
        if (strlen(unit->name) == quantity.unit.size &&
            strncasecmp(unit->name, quantity.unit.data, quantity.unit.size) == 0 &&
            !__builtin_mul_overflow(quantity.digits, unit->scale, bytes)) {
            *bytes /= quantity.divisor;
            return true;
        }
    }
    return false;
}

/* Letter case counts here: someone who types 1M may mean a month. */
static bool add_duration(const struct quantity *quantity, int64_t *total_us)
{
    for (size_t i = 0; i < COUNT_OF(time_units); i++) {
        if (slice_is(quantity->unit, time_units[i].name)) {
            uint64_t scaled = 0;
            return !__builtin_mul_overflow(quantity->digits, time_units[i].scale, &scaled) &&
                   scaled % quantity->divisor == 0 &&
                   !__builtin_add_overflow(*total_us, scaled / quantity->divisor, total_us);
        }
    }
    return false;
}

bool duration_parse(struct slice text, int64_t *total_us)
{
    *total_us = 0;
    if (slice_is(text, "0")) {
        return true;
    }
    do {
        struct quantity quantity;
        if (!take_quantity(&text, &quantity) || !add_duration(&quantity, total_us)) {
            return false;
        }
    } while (text.size > 0);
    return true;
}

bool pace_parse(struct slice text, struct pace *pace)
{
    uint64_t rows = 0;
    if (count_parse(text, &rows)) {
        *pace = (struct pace){.rows = rows};
        return rows > 0;
    }
    *pace = (struct pace){0};
    return duration_parse(text, &pace->interval_us) && pace->interval_us > 0;
}

struct label size_label(uint64_t bytes)
{
    static const char *const names[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double value = (double)bytes;
    size_t unit = 0;
    while (value >= 1024) {
        value /= 1024;
        unit++;
    }
    struct label label;
    (void)snprintf(label.string, sizeof label.string, "%.*f %s", unit > 0, value, names[unit]);
    return label;
}

struct label duration_label(int64_t length_us)
{
    if (length_us == 0) {
        return (struct label){"0s"};
    }
    const struct unit *unit = time_units;
    while ((uint64_t)length_us % unit->scale != 0) {
        unit++;
    }
    struct label label;
    (void)snprintf(label.string, sizeof label.string, "%" PRIu64 "%s",
                   (uint64_t)length_us / unit->scale, unit->name);
    return label;
}
