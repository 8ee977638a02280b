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
    bool must_spill;
} queries[] = {
    {"tumbling:1d", {"origin", DAY, DAY, NO_DELAY, 0}, false},
    {"tumbling:1h --delay 1h", {"origin", HOUR, HOUR, HOUR, 0}, false},
    {"tumbling:1h --delay 0 --lateness 90m", {"origin,carrier", HOUR, HOUR, 0, 90 * MINUTE}, false},
    {"tumbling:1d", {"dest,tailnum", DAY, DAY, NO_DELAY, 0}, true},
    {"sliding:24h/6h --delay 2d", {"carrier", DAY, 6 * HOUR, 2 * DAY, 0}, false},
    {"sliding:24h/6h", {"tailnum", DAY, 6 * HOUR, NO_DELAY, 0}, true},
    {"sliding:2h/45m --delay 10m", {"origin", 2 * HOUR, 45 * MINUTE, 10 * MINUTE, 0}, false},
    {"sliding:2h/1h --delay 0 --lateness 1h", {"dest", 2 * HOUR, HOUR, 0, HOUR}, false},
    {"sliding:1h/3h --delay 30m", {"origin", HOUR, 3 * HOUR, 30 * MINUTE, 0}, false},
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
    (void)snprintf(line, sizeof line, "20000 rows read = %d counted + %d late + %d in no window",
                   tally.counted, tally.late, tally.in_no_window);
    ENDS(0, line, ending);
    if (tally.partly_late > 0) {
        (void)snprintf(line, sizeof line, ": %d of those counted came late", tally.partly_late);
        ENDS(0, line, ending);
    }
}

static struct ending run_query(int index, const char *more)
{
    return sill("run flights.csv.gz --time scheduled --key %s --window %s --agg " MODEL_AGGREGATES
                " --temp-dir . %s",
                queries[index].model.key, queries[index].options, more);
}

START_TEST(answers_match_the_model_at_any_budget)
{
    FILE *model = file_create("model.csv");
    const struct model_tally tally = model_answer(&queries[_i].model, model);
    file_close(model);

    const struct ending roomy = run_query(_i, "--output roomy.csv");
    require_summary(roomy, tally);
    ENDS(0, "; 0 B of state spilled", roomy);
    require_model_results("roomy.csv");

    const struct ending tight = run_query(_i, "--output tight.csv --memory 1MiB");
    require_summary(tight, tally);
    if (queries[_i].must_spill) {
        ENDS(0, "iB of state spilled", tight);
    }
    require_same_files("roomy.csv", "tight.csv");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("flights");
    tcase_add_loop_test(cli_case(suite, "answers"), answers_match_the_model_at_any_budget, 0,
                        COUNT_OF(queries));
    return suite;
}
