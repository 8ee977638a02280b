/* A run that is killed at random, again and again, ends with the bytes of an undisturbed one. */
#include <signal.h>
#include <stdlib.h>

#include "harness.h"

enum {
    ROUNDS_MAX = 20
};

#define AMOUNTS "--time at --key user --agg count,sum:amount,var:amount "
/* The second reading of the file starts with rows that are late. */
#define RETRACTING "c.csv c.csv " AMOUNTS "--delay 0 --early 2 --mode retracting "

/* Each has firings of several pages, so that checkpoints fall inside them. */
static const char *const queries[] = {
    "a.csv " AMOUNTS "--window tumbling:7d",
    "a.csv b.gz " AMOUNTS "--window sliding:4h/2h --delay 10s --lateness 20s",
    "b.gz a.csv " AMOUNTS "--window global",
    "flights.csv.gz --time scheduled --key tailnum --window sliding:7d/2d --delay 1h",
    RETRACTING "--window session:1h",
    RETRACTING "--window tumbling:1h --tz Asia/Kolkata --agg first:at,list:amount",
};

struct resumes {
    int in_input;
    int in_firing;
};

static void write_inputs(uint64_t seed)
{
    write_events("a.csv", seed, 20000, 20000);
    write_events("b.csv", seed + 1, 30000, 20000);
    write_events("c.csv", seed + 2, 4500, 4000);
    char *contents = file_read("b.csv");
    file_append_gzip("b.gz", contents);
    free(contents);
}

/* Most kills come a few checkpoints on. The others come while the run is still resuming. */
static struct ending run_and_kill(const char *query, const char *state, uint64_t *random)
{
    static const char *const budgets[] = {"1MiB", "2MiB", "64MiB"};
    const int64_t goal = current_checkpoint(state) + (int64_t)test_random_below(random, 5);
    struct child child =
        child_start(-1,
                    "run %s --state %s --checkpoint-every 1000 --keep 1 --memory %s --output "
                    "out.csv --late-output late.csv",
                    query, state, budgets[test_random_below(random, COUNT_OF(budgets))]);
    await_checkpoint(&child, state, goal);
    sleep_us(test_random_below(random, 8000));
    kill(child.pid, SIGKILL);
    return child_finish(&child);
}

static void crash_until_finished(const char *query, const char *state, const char *summary,
                                 uint64_t *random, struct resumes *resumes)
{
    struct ending ending = {.status = KILLED};
    while (ending.status == KILLED) {
        ending = run_and_kill(query, state, random);
        resumes->in_input += strstr(ending.err, "consumed, at line ") != NULL;
        resumes->in_firing += strstr(ending.err, "in the middle of a firing") != NULL;
    }
    ENDS(0, summary, ending);
    require_same_files("out.csv", "undisturbed.csv");
    require_same_files("late.csv", "undisturbed-late.csv");
    ck_assert_uint_lt(folder_size(state), 64 << 10);
}

START_TEST(kills_leave_no_trace)
{
    uint64_t random = test_seed(_i);
    write_inputs(random);
    char *summary = strdup(
        SUCCEEDS(
            sill("run %s --temp-dir . --output undisturbed.csv --late-output undisturbed-late.csv",
                 queries[_i]))
            .err);
    summary[strcspn(summary, ";")] = '\0';

    /* On a busy machine a run can outpace the kills, so one round may not meet both cases. */
    struct resumes resumes = {0};
    for (int round = 0; resumes.in_input == 0 || resumes.in_firing == 0; round++) {
        REQUIRE(round < ROUNDS_MAX, "%d resumes in the input and %d in a firing", resumes.in_input,
                resumes.in_firing);
        char state[32];
        (void)snprintf(state, sizeof state, "state-%d", round);
        crash_until_finished(queries[_i], state, summary, &random, &resumes);
    }
    free(summary);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("crash");
    tcase_add_loop_test(cli_case(suite, "kill"), kills_leave_no_trace, 0, COUNT_OF(queries));
    return suite;
}
