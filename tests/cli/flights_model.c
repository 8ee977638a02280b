#include "flights_model.h"

#include <search.h>
#include <stdlib.h>
#include <time.h>

enum {
    WINDOWS_MAX = 4 * FLIGHTS
};

struct span {
    int64_t start;
    int64_t end;
};

/* One key's part of one window. */
struct window {
    struct window *next; /* Of the same key, by start. */
    const char *key;
    struct span span;
    const struct flight **flights;
    size_t count;
    size_t unfired; /* Flights since the last pane. */
    int panes;
    char *retractions; /* The lines that must come before its next pane. */
};

struct model {
    const struct model_query *query;
    FILE *results;
    int64_t watermark;
    struct window *windows_by_key[FLIGHTS];
    size_t key_count;
};

static void append(char **string, const char *more, const char *ending)
{
    char *joined = NULL;
    REQUIRE(asprintf(&joined, "%s%s%s", *string != NULL ? *string : "", more, ending) >= 0,
            "out of memory");
    free(*string);
    *string = joined;
}

static void print_time(FILE *out, time_t time, const char *after)
{
    struct tm parts;
    char string[32];
    (void)strftime(string, sizeof string, "%FT%TZ", gmtime_r(&time, &parts));
    (void)fprintf(out, "%s%s", string, after);
}

/* Up to the retraction column. The caller frees it. */
static char *format_pane(const struct model_query *query, const struct window *window,
                         const char *timing)
{
    char *line = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&line, &size);
    (void)fputs(window->key, out);
    print_time(out, window->span.start, ",");
    print_time(out, window->span.end, "");
    if (query->reads_text) {
        flights_print_text_aggregates(out, window->flights, window->count);
    } else {
        flights_print_number_aggregates(out, window->flights, window->count);
    }
    if (query->lateness > 0 || query->early_rows > 0) {
        (void)fprintf(out, ",%d,%s", window->panes, timing);
    }
    file_close(out);
    return line;
}

static void fire(const struct model *model, struct window *window, const char *timing)
{
    const struct model_query *query = model->query;
    char *line = format_pane(query, window, timing);
    (void)fprintf(model->results, "%s%s%s\n", window->retractions ? window->retractions : "", line,
                  query->lateness > 0 || query->early_rows > 0 ? ",false" : "");
    if (query->mode == SILL_MODE_RETRACTING) {
        free(window->retractions);
        window->retractions = NULL;
        append(&window->retractions, line, ",true\n");
    } else if (query->mode == SILL_MODE_DISCARDING) {
        window->count = 0;
    }
    free(line);
    window->unfired = 0;
    window->panes++;
}

static bool has_expired(const struct model *model, struct span span)
{
    return model->watermark >= span.end + model->query->lateness;
}

static void add_flight(struct window *window, const struct flight *flight)
{
    const struct flight **grown = reallocarray(window->flights, window->count + 1, sizeof *grown);
    REQUIRE(grown != NULL, "out of memory");
    grown[window->count++] = flight;
    window->flights = grown;
}

static void remove_window(struct window **link)
{
    struct window *window = *link;
    *link = window->next;
    free(window->flights);
    free(window->retractions);
    free(window);
}

/* Moves all that `*link` holds into `window`. */
static void absorb(struct window *window, struct window **link)
{
    const struct window *part = *link;
    for (size_t i = 0; i < part->count; i++) {
        add_flight(window, part->flights[i]);
    }
    if (part->retractions != NULL) {
        append(&window->retractions, part->retractions, "");
    }
    window->unfired += part->unfired;
    remove_window(link);
}

/* Finds or makes a window. A new session swallows those that it covers. */
static struct window *window_at(const struct model *model, struct window **link, struct span span)
{
    while (*link != NULL && (*link)->span.start < span.start) {
        link = &(*link)->next;
    }
    if (*link != NULL && (*link)->span.start == span.start && (*link)->span.end == span.end) {
        return *link;
    }
    struct window *window = calloc(1, sizeof *window);
    REQUIRE(window != NULL, "out of memory");
    while (model->query->slide == 0 && *link != NULL && (*link)->span.end <= span.end) {
        absorb(window, link);
    }
    window->span = span;
    window->next = *link;
    *link = window;
    return window;
}

/* Returns false if the flight is too late for the window. */
static bool offer(const struct model *model, struct window **windows, struct span span,
                  const struct flight *flight)
{
    if (has_expired(model, span)) {
        return false;
    }
    struct window *window = window_at(model, windows, span);
    window->key = flight->key;
    add_flight(window, flight);
    window->unfired++;
    if (model->watermark >= span.end) {
        fire(model, window, "late");
    } else if (model->query->early_rows > 0 && window->unfired >= model->query->early_rows) {
        fire(model, window, "early");
    }
    return true;
}

static struct span session_around(const struct window *sessions, struct span own)
{
    struct span merged = own;
    for (const struct window *other = sessions; other != NULL; other = other->next) {
        if (other->span.start < own.end && own.start < other->span.end) {
            merged.start = other->span.start < merged.start ? other->span.start : merged.start;
            merged.end = other->span.end > merged.end ? other->span.end : merged.end;
        }
    }
    return merged;
}

static int64_t time_on_clock(const struct model_query *query, time_t reading)
{
    if (query->zone == NULL) {
        return reading;
    }
    struct tm parts;
    gmtime_r(&reading, &parts);
    parts.tm_isdst = -1;
    return mktime(&parts);
}

/* Tries every window that starts anywhere near. Returns how many hold the flight's time. */
static int offer_to_grid(const struct model *model, struct window **windows,
                         const struct flight *flight, int *accepted)
{
    const struct model_query *query = model->query;
    const time_t time = flight->time;
    struct tm parts;
    const int64_t reading =
        time + (query->zone != NULL ? localtime_r(&time, &parts)->tm_gmtoff : 0);
    int offered = 0;
    for (int64_t start =
             ((reading - query->size) / query->slide - 1) * query->slide + query->offset;
         start <= reading; start += query->slide) {
        if (reading < start + query->size) {
            const struct span span = {time_on_clock(query, start),
                                      time_on_clock(query, start + query->size)};
            offered++;
            *accepted += offer(model, windows, span, flight);
        }
    }
    return offered;
}

static struct window **windows_of_key(struct model *model, char *key)
{
    struct window **unused = &model->windows_by_key[model->key_count];
    const ENTRY *entry = hsearch((ENTRY){key, unused}, ENTER);
    model->key_count += entry->data == unused;
    return entry->data;
}

static int compare_windows(const void *left, const void *right)
{
    const struct window *a = *(const struct window *const *)left;
    const struct window *b = *(const struct window *const *)right;
    return a->span.end != b->span.end ? (int)(a->span.end - b->span.end) : strcmp(a->key, b->key);
}

static void advance(struct model *model, int64_t watermark)
{
    static struct window *due[WINDOWS_MAX];
    size_t count = 0;
    for (size_t i = 0; i < model->key_count; i++) {
        for (struct window *window = model->windows_by_key[i];
             window != NULL && window->span.end <= watermark; window = window->next) {
            if (window->span.end > model->watermark) {
                due[count++] = window;
            }
        }
    }
    qsort(due, count, sizeof *due, compare_windows);
    for (size_t i = 0; i < count; i++) {
        fire(model, due[i], "on_time");
    }
    model->watermark = watermark;
    for (struct window **first = model->windows_by_key;
         first < model->windows_by_key + model->key_count; first++) {
        while (*first != NULL && has_expired(model, (*first)->span)) {
            remove_window(first);
        }
    }
}

static void take_flight(struct model *model, struct flight *flight, struct model_tally *tally,
                        FILE *late_rows)
{
    const struct model_query *query = model->query;
    struct window **windows = windows_of_key(model, flight->key);
    int offered = 1;
    int accepted = 0;
    if (query->slide == 0) {
        const struct span own = {flight->time, flight->time + query->size};
        accepted = offer(model, windows, session_around(*windows, own), flight);
    } else {
        offered = offer_to_grid(model, windows, flight, &accepted);
    }
    tally->counted += accepted > 0;
    tally->partly_late += accepted > 0 && accepted < offered;
    tally->in_no_window += offered == 0;
    if (accepted == 0 && offered > 0) {
        tally->late++;
        (void)fputs(flight->line, late_rows);
    }
    if (query->delay != NO_DELAY && flight->time - query->delay > model->watermark) {
        advance(model, flight->time - query->delay);
    }
}

struct model_tally model_answer(const struct model_query *query, FILE *results, FILE *late_rows)
{
    static struct flight flights[FLIGHTS];
    static struct model model;
    model = (struct model){.query = query, .results = results, .watermark = INT64_MIN};
    char header[LINE_SIZE] = "";
    flights_load(query->key, header, flights);
    (void)fputs(header, late_rows);
    use_zone(query->zone != NULL ? query->zone : "UTC");
    REQUIRE(hcreate(2 * FLIGHTS) != 0, "out of memory");

    struct model_tally tally = {0};
    for (struct flight *flight = flights; flight < flights + FLIGHTS; flight++) {
        take_flight(&model, flight, &tally, late_rows);
    }
    advance(&model, INT64_MAX);
    hdestroy();
    return tally;
}
