#include "flights_model.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>
#include <zlib.h>

enum {
    FLIGHTS = 20000,
    WINDOWS_PER_FLIGHT_MAX = 4,
    COLUMNS = 9,
    LINE_SIZE = 128,
    KEY_SIZE = 32
};
enum {
    SCHEDULED = 0,
    DEP_DELAY = 6,
    DISTANCE = 8
};

struct flight {
    char key[KEY_SIZE]; /* A comma sorts before every letter and digit, so this sorts by column. */
    int64_t time;
    int64_t watermark; /* After this row. */
    long distance;
    double delay; /* NaN if there is none. */
};

/* One flight in one window. */
struct share {
    const struct flight *flight;
    int64_t end;
    bool is_late;
};

struct pane {
    const struct share *shares;
    int count;
    int index;
    long fired_by_row;
};

static struct flight flights[FLIGHTS];
static struct share shares[FLIGHTS * WINDOWS_PER_FLIGHT_MAX];
static struct pane panes[FLIGHTS * WINDOWS_PER_FLIGHT_MAX];

static void read_fields(gzFile file, char *line, char **fields)
{
    REQUIRE(gzgets(file, line, LINE_SIZE) != NULL, "the flights end early");
    for (int i = 0; i < COLUMNS; i++) {
        fields[i] = strsep(&line, ",\n");
    }
}

static void join_key(const char *wanted, char *const *names, char *const *fields, char *key)
{
    char list[LINE_SIZE];
    (void)snprintf(list, sizeof list, "%s", wanted);
    int size = 0;
    for (char *rest = list; rest != NULL;) {
        const char *name = strsep(&rest, ",");
        for (int i = 0; i < COLUMNS; i++) {
            if (strcmp(names[i], name) == 0) {
                size += snprintf(key + size, (size_t)(KEY_SIZE - size), "%s,", fields[i]);
            }
        }
    }
}

static void load_flights(const struct model_query *query)
{
    gzFile file = gzopen(FLIGHTS_PATH, "rb");
    char header[LINE_SIZE];
    char *names[COLUMNS];
    read_fields(file, header, names);
    int64_t watermark = INT64_MIN;
    for (struct flight *flight = flights; flight < flights + FLIGHTS; flight++) {
        char line[LINE_SIZE];
        char *fields[COLUMNS];
        read_fields(file, line, fields);
        join_key(query->key, names, fields, flight->key);
        struct tm time = {0};
        REQUIRE(strptime(fields[SCHEDULED], "%FT%TZ", &time) != NULL, "bad time");
        flight->time = timegm(&time);
        if (query->delay != NO_DELAY && flight->time - query->delay > watermark) {
            watermark = flight->time - query->delay;
        }
        flight->watermark = watermark;
        flight->distance = strtol(fields[DISTANCE], NULL, 10);
        flight->delay = fields[DEP_DELAY][0] != '\0' ? strtod(fields[DEP_DELAY], NULL) : NAN;
    }
    gzclose(file);
}

static size_t assign_windows(const struct model_query *query, struct model_tally *tally)
{
    size_t count = 0;
    for (const struct flight *flight = flights; flight < flights + FLIGHTS; flight++) {
        const int64_t watermark = flight > flights ? flight[-1].watermark : INT64_MIN;
        int open = 0;
        int expired = 0;
        for (int64_t end = flight->time / query->slide * query->slide + query->size;
             end > flight->time; end -= query->slide) {
            if (watermark >= end + query->lateness) {
                expired++;
            } else {
                open++;
                shares[count++] = (struct share){flight, end, watermark >= end};
            }
        }
        tally->counted += open > 0;
        tally->partly_late += open > 0 && expired > 0;
        tally->late += open == 0 && expired > 0;
        tally->in_no_window += open + expired == 0;
    }
    return count;
}

static int compare_windows(const struct share *a, const struct share *b)
{
    return a->end != b->end ? (a->end < b->end ? -1 : 1) : strcmp(a->flight->key, b->flight->key);
}

static int compare_shares(const void *left, const void *right)
{
    const struct share *a = left;
    const struct share *b = right;
    const int order = compare_windows(a, b);
    return order != 0 ? order : (int)(a->flight - b->flight);
}

static int compare_panes(const void *left, const void *right)
{
    const struct pane *a = left;
    const struct pane *b = right;
    const int order = (int)(a->fired_by_row - b->fired_by_row);
    return order != 0 ? order : compare_windows(a->shares, b->shares);
}

/* FLIGHTS stands for the end of the input. */
static long first_row_with_watermark(int64_t watermark)
{
    long low = 0;
    for (long high = FLIGHTS; low < high;) {
        const long middle = (low + high) / 2;
        if (flights[middle].watermark < watermark) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* The last share that is on time ends a pane, and so does each late one. */
static size_t form_panes(size_t share_count)
{
    size_t count = 0;
    const struct share *first = shares;
    int index = 0;
    for (const struct share *share = shares; share < shares + share_count; share++) {
        const bool is_last = share + 1 == shares + share_count || compare_windows(share, share + 1);
        if (is_last || share[1].is_late) {
            const long row =
                share->is_late ? share->flight - flights : first_row_with_watermark(share->end);
            panes[count++] = (struct pane){first, (int)(share - first) + 1, index++, row};
        }
        if (is_last) {
            first = share + 1;
            index = 0;
        }
    }
    return count;
}

static void print_time(FILE *out, time_t time)
{
    struct tm parts;
    char string[32];
    (void)strftime(string, sizeof string, "%FT%TZ,", gmtime_r(&time, &parts));
    (void)fputs(string, out);
}

static void print_aggregates(FILE *out, const struct pane *pane)
{
    long distance = 0;
    int delays = 0;
    double sum = 0;
    double squares = 0; /* Exact, since the delays are small integers. */
    double least = INFINITY;
    double most = -INFINITY;
    for (int i = 0; i < pane->count; i++) {
        const struct flight *flight = pane->shares[i].flight;
        distance += flight->distance;
        if (!isnan(flight->delay)) {
            delays++;
            sum += flight->delay;
            squares += flight->delay * flight->delay;
            least = fmin(least, flight->delay);
            most = fmax(most, flight->delay);
        }
    }
    (void)fprintf(out, "%d,%ld,", pane->count, distance);
    if (delays == 0) {
        (void)fputs(",,,,", out);
        return;
    }
    const double variance = (squares * delays - sum * sum) / delays / delays;
    (void)fprintf(out, "%.0f,%.0f,%.17g,%.17g,%.17g", least, most, sum / delays, variance,
                  sqrt(variance));
}

struct model_tally model_answer(const struct model_query *query, FILE *out)
{
    REQUIRE(query->size <= WINDOWS_PER_FLIGHT_MAX * query->slide, "too many windows for the model");
    load_flights(query);
    struct model_tally tally = {0};
    const size_t share_count = assign_windows(query, &tally);
    qsort(shares, share_count, sizeof *shares, compare_shares);
    const size_t pane_count = form_panes(share_count);
    qsort(panes, pane_count, sizeof *panes, compare_panes);
    for (const struct pane *pane = panes; pane < panes + pane_count; pane++) {
        (void)fputs(pane->shares->flight->key, out);
        print_time(out, pane->shares->end - query->size);
        print_time(out, pane->shares->end);
        print_aggregates(out, pane);
        if (query->lateness > 0) {
            (void)fprintf(out, ",%d,%s,false", pane->index,
                          pane->shares[pane->count - 1].is_late ? "late" : "on_time");
        }
        (void)fputc('\n', out);
    }
    return tally;
}
