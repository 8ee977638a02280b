#include "flights.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>
#include <zlib.h>

enum {
    COLUMNS = 9,
    CARRIERS_MAX = 32,
    TOP_SIZE = 10
};
enum {
    SCHEDULED = 0,
    CARRIER = 1,
    TAILNUM = 3,
    DEP_DELAY = 6,
    DISTANCE = 8
};

struct record {
    char bytes[LINE_SIZE];
    char *fields[COLUMNS];
};

static void read_line(gzFile file, char *line)
{
    REQUIRE(gzgets(file, line, LINE_SIZE) != NULL, "the flights end early");
}

static void read_record(gzFile file, char *line, struct record *record)
{
    read_line(file, line);
    char *rest = memcpy(record->bytes, line, LINE_SIZE);
    for (int i = 0; i < COLUMNS; i++) {
        record->fields[i] = strsep(&rest, ",\n");
    }
}

void flights_write(const char *path)
{
    gzFile file = gzopen(FLIGHTS_PATH, "rb");
    FILE *copy = file_create(path);
    for (int i = 0; i <= FLIGHTS; i++) {
        char line[LINE_SIZE];
        read_line(file, line);
        (void)fputs(line, copy);
    }
    file_close(copy);
    gzclose(file);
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
                size += snprintf(key + size, (size_t)(NAME_SIZE - size), "%s,", fields[i]);
            }
        }
    }
}

void flights_load(const char *key, char *header, struct flight *flights)
{
    gzFile file = gzopen(FLIGHTS_PATH, "rb");
    struct record names;
    read_record(file, header, &names);
    for (struct flight *flight = flights; flight < flights + FLIGHTS; flight++) {
        struct record record;
        read_record(file, flight->line, &record);
        char *const *fields = record.fields;
        join_key(key, names.fields, fields, flight->key);
        (void)snprintf(flight->carrier, NAME_SIZE, "%s", fields[CARRIER]);
        (void)snprintf(flight->tailnum, NAME_SIZE, "%s", fields[TAILNUM]);
        struct tm time = {0};
        REQUIRE(strptime(fields[SCHEDULED], "%FT%TZ", &time) != NULL, "bad time");
        flight->time = timegm(&time);
        flight->distance = strtol(fields[DISTANCE], NULL, 10);
        flight->delay = fields[DEP_DELAY][0] != '\0' ? strtod(fields[DEP_DELAY], NULL) : NAN;
    }
    gzclose(file);
}

void flights_print_number_aggregates(FILE *out, const struct flight **flights, size_t count)
{
    long distance = 0;
    int delays = 0;
    double sum = 0;
    double squares = 0; /* Exact, since the delays are small integers. */
    double least = INFINITY;
    double most = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        const struct flight *flight = flights[i];
        distance += flight->distance;
        if (!isnan(flight->delay)) {
            delays++;
            sum += flight->delay;
            squares += flight->delay * flight->delay;
            least = fmin(least, flight->delay);
            most = fmax(most, flight->delay);
        }
    }
    (void)fprintf(out, count > 0 ? ",%zu,%ld" : ",%zu,", count, distance);
    if (delays == 0) {
        (void)fputs(",,,,,", out);
        return;
    }
    const double variance = (squares * delays - sum * sum) / delays / delays;
    (void)fprintf(out, ",%.0f,%.0f,%.17g,%.17g,%.17g", least, most, sum / delays, variance,
                  sqrt(variance));
}

struct carrier {
    const char *name;
    int flights;
};

static int compare_carriers(const void *left, const void *right)
{
    const struct carrier *a = left;
    const struct carrier *b = right;
    return a->flights != b->flights ? b->flights - a->flights : strcmp(a->name, b->name);
}

static void print_top_carriers(FILE *out, const struct flight **flights, size_t count)
{
    struct carrier carriers[CARRIERS_MAX] = {0};
    size_t known = 0;
    for (size_t i = 0; i < count; i++) {
        size_t at = 0;
        while (at < known && strcmp(carriers[at].name, flights[i]->carrier) != 0) {
            at++;
        }
        known += at == known;
        carriers[at] = (struct carrier){flights[i]->carrier, carriers[at].flights + 1};
    }
    qsort(carriers, known, sizeof *carriers, compare_carriers);
    for (size_t i = 0; i < known && i < TOP_SIZE; i++) {
        (void)fprintf(out, "%s\"\"%s\"\":%d", i == 0 ? "\"{" : ",", carriers[i].name,
                      carriers[i].flights);
    }
    (void)fputs(known > 0 ? "}\"" : "", out);
}

static int compare_by_time_then_row(const void *left, const void *right)
{
    const struct flight *a = *(const struct flight *const *)left;
    const struct flight *b = *(const struct flight *const *)right;
    return (int)(a->time != b->time ? a->time - b->time : a - b);
}

static size_t count_distinct(const char *const *names, size_t count)
{
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++) {
        size_t first = 0;
        while (strcmp(names[first], names[i]) != 0) {
            first++;
        }
        distinct += first == i;
    }
    return distinct;
}

void flights_print_text_aggregates(FILE *out, const struct flight **flights, size_t count)
{
    static const char *planes[FLIGHTS];
    size_t listed = 0;
    qsort(flights, count, sizeof *flights, compare_by_time_then_row);
    for (size_t i = 0; i < count; i++) {
        if (flights[i]->tailnum[0] != '\0') {
            planes[listed++] = flights[i]->tailnum;
        }
    }
    if (listed > 0) {
        (void)fprintf(out, ",%s,%s,%zu,", planes[0], planes[listed - 1],
                      count_distinct(planes, listed));
    } else {
        (void)fputs(",,,,", out);
    }
    print_top_carriers(out, flights, count);
    (void)fputc(',', out);
    for (size_t i = 0; i < listed; i++) {
        (void)fprintf(out, "%s\"\"%s\"\"", i == 0 ? "\"[" : ",", planes[i]);
    }
    (void)fputs(listed > 0 ? "]\"" : "", out);
}
