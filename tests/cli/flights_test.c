/* Real events give the model's answers, in memory and spilled alike. */
#include <math.h>
#include <stdlib.h>

#include "flights_model.h"

enum {
    MINUTE = 60,
    HOUR = 3600,
    DAY = 86400
};

static const struct {
    const char *options;
    struct model_query model;
    bool must_spill; /* With all of the flights. */
} queries[] = {
    {"tumbling:1d", {"origin", DAY, DAY, .delay = NO_DELAY}, false},
    {"tumbling:1h --delay 1h", {"origin", HOUR, HOUR, .delay = HOUR}, false},
    {"tumbling:1h --delay 0 --lateness 90m",
     {"origin,carrier", HOUR, HOUR, .lateness = 90 * MINUTE},
     false},
    {"tumbling:1d", {"dest,tailnum", DAY, DAY, .delay = NO_DELAY}, true},
    {"sliding:24h/6h --delay 2d", {"carrier", DAY, 6 * HOUR, .delay = 2 * DAY}, false},
    {"sliding:24h/6h", {"tailnum", DAY, 6 * HOUR, .delay = NO_DELAY}, true},
    {"sliding:2h/45m --delay 10m", {"origin", 2 * HOUR, 45 * MINUTE, .delay = 10 * MINUTE}, false},
    {"sliding:2h/1h --delay 0 --lateness 1h", {"dest", 2 * HOUR, HOUR, .lateness = HOUR}, false},
    {"sliding:1h/3h --delay 30m --offset -20m",
     {"origin", HOUR, 3 * HOUR, 30 * MINUTE, .offset = 160 * MINUTE},
     false},

    {"session:3d --delay 2d", {"tailnum", 3 * DAY, .delay = 2 * DAY}, false},
    {"session:6h", {"tailnum", 6 * HOUR, .delay = NO_DELAY}, true},
    {"session:30m --delay 0", {"dest", 30 * MINUTE, .delay = 0}, false},

    {"tumbling:1d --delay 2d --tz America/New_York",
     {"origin", DAY, DAY, 2 * DAY, .zone = "America/New_York"},
     false},
    /* Fiji's clocks went back on 20 January 2013. */
    {"tumbling:1d --tz Pacific/Fiji",
     {"dest,tailnum", DAY, DAY, NO_DELAY, .zone = "Pacific/Fiji"},
     true},
    {"sliding:12h/6h --delay 0 --lateness 1h --offset 3h --tz Pacific/Fiji",
     {"carrier", 12 * HOUR, 6 * HOUR, 0, HOUR, 3 * HOUR, .zone = "Pacific/Fiji"},
     false},

    {"tumbling:1d --early 50", {"origin", DAY, DAY, NO_DELAY, .early_rows = 50}, false},
    {"sliding:2h/1h --delay 0 --lateness 1h --early 5 --mode discarding",
     {"origin", 2 * HOUR, HOUR, 0, HOUR, .early_rows = 5, .mode = SILL_MODE_DISCARDING},
     false},
    {"session:30m --delay 0 --lateness 1h --early 3 --mode retracting",
     {"dest", 30 * MINUTE, 0, 0, HOUR, .early_rows = 3, .mode = SILL_MODE_RETRACTING},
     false},

    {"sliding:4h/2h", {"origin", 4 * HOUR, 2 * HOUR, NO_DELAY, .reads_text = true}, true},
    {"session:2h", {"dest", 2 * HOUR, 0, NO_DELAY, .reads_text = true}, true},
};

static bool fields_agree(const char *expected, const char *found)
{
    if (strchr(expected, '.') == NULL) {
        return strcmp(expected, found) == 0;
    }
    const double value = strtod(expected, NULL);
    return fabs(strtod(found, NULL) - value) <= 1e-12 * fabs(value);
}

static void require_model_results(const char *path)
{
    char *const model = file_read("model.csv");
    char *const results = file_read(path);
    char *expected = model;
    char *found = results;
    (void)strsep(&found, "\n");
    for (int index = 0; expected != NULL && found != NULL; index++) {
        const char *expected_field = strsep(&expected, ",\n");
        const char *found_field = strsep(&found, ",\n");
        REQUIRE(fields_agree(expected_field, found_field), "field %d is %s, not %s; next: %.200s",
                index, found_field, expected_field, found);
    }
    REQUIRE(expected == NULL && found == NULL, "%s has the wrong number of rows", path);
    free(model);
    free(results);
}

static void require_summary(struct ending ending, struct model_tally tally)
{
    char line[128];
    (void)snprintf(line, sizeof line, "%d rows read = %d counted + %d late + %d in no window",
                   FLIGHTS, tally.counted, tally.late, tally.in_no_window);
    ENDS(0, line, ending);
    if (tally.partly_late > 0) {
        (void)snprintf(line, sizeof line, ": %d of those counted came late", tally.partly_late);
        ENDS(0, line, ending);
    }
}

static void require_model_answer(struct ending ending, struct model_tally tally, const char *path)
{
    require_summary(ending, tally);
    require_model_results(path);
    require_same_files("late.csv", "model-late.csv");
}

static struct ending run_query(int index, const char *more)
{
    const struct model_query *model = &queries[index].model;
    return sill("run in.csv --time scheduled --key %s --window %s --agg %s --late-output "
                "late.csv --temp-dir . %s",
                model->key, queries[index].options,
                model->reads_text ? TEXT_AGGREGATES : NUMBER_AGGREGATES, more);
}

START_TEST(answers_match_the_model_at_any_budget)
{
    flights_write("in.csv");
    FILE *model = file_create("model.csv");
    FILE *late_rows = file_create("model-late.csv");
    const struct model_tally tally = model_answer(&queries[_i].model, model, late_rows);
    file_close(model);
    file_close(late_rows);

    const struct ending tight = run_query(_i, "--output tight.csv --memory 1MiB");
    require_model_answer(tight, tally, "tight.csv");
    if (queries[_i].must_spill && !TEST_SANITIZED) {
        ENDS(0, "iB of state spilled", tight);
    }
    /* Sanitizers are slow, and the first run has shown them all the code that this one uses. */
    if (!TEST_SANITIZED) {
        const struct ending roomy = run_query(_i, "--output roomy.csv");
        require_model_answer(ENDS(0, "; 0 B of state spilled", roomy), tally, "roomy.csv");
        require_same_files("roomy.csv", "tight.csv");
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("flights");
    tcase_add_loop_test(cli_case(suite, "answers"), answers_match_the_model_at_any_budget, 0,
                        COUNT_OF(queries));
    return suite;
}
