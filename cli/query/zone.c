#include "zone.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "common/escape.h"
#include "common/suggest.h"
#include "common/units.h"

enum {
    REMEMBERED_DAYS = 1 << 15, /* Nearly 90 years. Only those in use take memory. */
    DAY_S = DAY_US / SECOND_US,
    ZONE_LIST_SIZE_MAX = 256 * 1024
};

struct remembered_day {
    bool is_known;
    int32_t day;
    struct clock_change change;
};

struct zone {
    struct remembered_day days[REMEMBERED_DAYS];
};

static const char *database_folder(void)
{
    const char *folder = getenv("TZDIR");
    return folder != NULL && folder[0] != '\0' ? folder : "/usr/share/zoneinfo";
}

/* Up to `size_max` bytes of a file in the database, or none if it cannot be read. */
static struct text read_from_database(const char *name, size_t size_max)
{
    struct text path = {0};
    text_printf(&path, "%s/%s", database_folder(), name);
    FILE *file = fopen(text_string(&path), "re");
    text_free(&path);
    struct text contents = {0};
    if (file != NULL) {
        contents.size = fread(text_reserve(&contents, size_max), 1, size_max, file);
        (void)fclose(file);
    }
    return contents;
}

/* The C library would take any other name for UTC, without a word. */
static bool is_a_zone(const char *name)
{
    static const char magic[] = "TZif";
    if (name[0] == '/' || strchr(name, '.') != NULL) {
        return false;
    }
    struct text start = read_from_database(name, strlen(magic));
    const bool found = slice_is(text_slice(&start), magic);
    text_free(&start);
    return found;
}

static void report_unknown_zone(const char *name)
{
    struct suggestion suggestion = {.typed = slice_of(name)};
    struct text list = read_from_database("zone.tab", ZONE_LIST_SIZE_MAX);
    for (struct slice lines = text_slice(&list); lines.size > 0;) {
        struct slice line = slice_split(&lines, '\n');
        (void)slice_split(&line, '\t'); /* The country. */
        (void)slice_split(&line, '\t'); /* The coordinates. */
        if (line.size > 0) {
            suggestion_offer(&suggestion, slice_split(&line, '\t'));
        }
    }
    const char *advice =
        list.size > 0 ? "it needs the likes of Europe/Paris" : "is the tzdata package installed?";
    report("--tz finds no zone %s in %s%s", excerpt_of(slice_of(name)).string, database_folder(),
           suggestion_hint(&suggestion, "", advice).string);
    text_free(&list);
}

enum outcome zone_open(const char *name, struct zone **zone)
{
    if (!is_a_zone(name)) {
        report_unknown_zone(name);
        return WRONG_USAGE;
    }
    struct text setting = {0};
    text_printf(&setting, ":%s", name);
    const int status = setenv("TZ", text_string(&setting), 1);
    text_free(&setting);
    if (status != 0) {
        return FAIL_ERRNO("switch to the zone", name);
    }
    tzset();
    *zone = allocate(1, sizeof **zone);
    return SUCCESS;
}

void zone_close(struct zone *zone)
{
    free(zone);
}

static int64_t ask_offset_us(time_t time_s)
{
    struct tm parts = {0};
    (void)localtime_r(&time_s, &parts);
    return parts.tm_gmtoff * SECOND_US;
}

/* Searches a day and its two neighbours. No zone changes its clocks twice in so short a time. */
static struct clock_change find_change(int64_t day)
{
    time_t before_s = (day - 1) * DAY_S;
    time_t after_s = (day + 2) * DAY_S;
    const int64_t before_us = ask_offset_us(before_s);
    const int64_t after_us = ask_offset_us(after_s);
    while (before_us != after_us && after_s - before_s > 1) {
        const time_t middle_s = before_s + (after_s - before_s) / 2;
        if (ask_offset_us(middle_s) == before_us) {
            before_s = middle_s;
        } else {
            after_s = middle_s;
        }
    }
    return (struct clock_change){after_s * SECOND_US, before_us, after_us};
}

struct clock_change zone_change_near(struct zone *zone, int64_t us)
{
    const int32_t day = (int32_t)floor_divide(us, DAY_US);
    struct remembered_day *slot = &zone->days[(uint32_t)day % REMEMBERED_DAYS];
    if (!slot->is_known || slot->day != day) {
        *slot = (struct remembered_day){true, day, find_change(day)};
    }
    return slot->change;
}

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

int64_t zone_highest_reading(struct zone *zone, int64_t time_us)
{
    const struct clock_change change = zone_change_near(zone, time_us);
    return time_us < change.at_us
               ? time_us + change.before_us
               : larger(time_us + change.after_us, change.at_us - 1 + change.before_us);
}

int64_t zone_first_reaching(struct zone *zone, int64_t reading_us)
{
    const struct clock_change change = zone_change_near(zone, reading_us);
    return reading_us - change.before_us < change.at_us
               ? reading_us - change.before_us
               : larger(reading_us - change.after_us, change.at_us);
}

struct meanings zone_meanings_of(struct zone *zone, int64_t reading_us)
{
    const struct clock_change change = zone_change_near(zone, reading_us);
    const int64_t by_old_clock_us = reading_us - change.before_us;
    const int64_t by_new_clock_us = reading_us - change.after_us;
    const bool occurs_before = by_old_clock_us < change.at_us;
    const bool occurs_after = by_new_clock_us >= change.at_us;
    if (occurs_before && occurs_after) {
        return (struct meanings){OCCURS_TWICE, by_old_clock_us, by_new_clock_us};
    }
    if (!occurs_before && !occurs_after) {
        return (struct meanings){OCCURS_NEVER, by_new_clock_us, by_old_clock_us};
    }
    const int64_t time_us = occurs_before ? by_old_clock_us : by_new_clock_us;
    return (struct meanings){OCCURS_ONCE, time_us, time_us};
}
