/* In every format, a resumed run writes the results, late rows and bad rows of an undisturbed one.
 *
 * Only the first rows show the order of the dates and the decimal mark, so a run that forgot them
 * could not go on. */
#include <signal.h>
#include <stdlib.h>
#include <time.h>

#include "harness.h"

enum {
    ROWS = 6000,       /* In some formats, more than one fill of the buffer. */
    START = 1580428800 /* 2020-01-31. The last row falls before February 13. */
};

#define QUERY                                                                        \
    "--time at --key who.name --window tumbling:1h --delay 10m --max-skew 3d --agg " \
    "count,sum:amount,last:amount "
#define FILES "--output out --late-output late --bad-rows bad "
#define SAVED "run in " QUERY FILES "--state state --checkpoint-every 499 --keep 100 "

#define JSON_PARTS "{\"at\":\"", "\",\"who\":{\"name\":\"", "\"},\"amount\":\""

static const struct format {
    const char *start;
    const char *around_fields[4];
    const char *end;
    const char *encoding; /* NULL for UTF-8 in gzip. */
} formats[] = {
    {"at,who.name,amount\n", {"", ",", ",\"", "\"\n"}, "", "UTF-8"},
    {"at,who.name,amount\n", {"", ",", ",\"", "\"\n"}, "", NULL},
    {"Title\r\n\r\nAT;Who.Name;Amount\r\n", {"", ";", ";", "\r\n"}, ";;", "CP1252"},
    {"at|who.name|amount\r\r\n", {"", "|", "|", "|\r\r\n"}, "", "UTF-8"},
    {"at\twho.name\tamount\r", {"", "\t", "\t", "\r"}, "", "UTF-16"},
    {"", {JSON_PARTS, "\"}\n"}, "", "UTF-8"},
    {"", {JSON_PARTS, "\"}\r\n"}, "", NULL},
    {"[", {JSON_PARTS, "\"},"}, "]", "UTF-8"},
    {"[\n", {JSON_PARTS, "\"\n },\n"}, "]\n", "UTF-16"},
};

struct planted {
    int late;
    int aside;
};

static void write_row(FILE *file, const char *const *parts, time_t time, int user,
                      const char *amount)
{
    struct tm fields;
    char date[32];
    (void)strftime(date, sizeof date, "%d/%m/%Y %H:%M", gmtime_r(&time, &fields));
    (void)fprintf(file, "%s%s%s\xC3\xA9-%d%s%s%s", parts[0], date, parts[1], user, parts[2], amount,
                  parts[3]);
}

static struct planted write_input(const struct format *format, uint64_t seed)
{
    struct planted planted = {0};
    FILE *file = file_create("text");
    (void)fputs(format->start, file);
    for (int row = 0; row < ROWS; row++) {
        const uint64_t fate = row < 500 ? 99 : test_random_below(&seed, 100);
        const bool is_late = fate < 5;
        const bool is_bad = fate >= 5 && fate < 10;
        /* Some stand right before a checkpoint, and some right after. */
        const bool is_ahead = !is_late && !is_bad && row % 250 == 249;
        const time_t time = START + 120 * row - (is_late ? 6 * 3600 : 0);
        write_row(file, format->around_fields, is_ahead ? 4070908800 : time,
                  (int)test_random_below(&seed, 5),
                  is_bad     ? "much"
                  : row == 3 ? "0,5"
                             : "1,234");
        planted.late += is_late;
        planted.aside += is_bad || is_ahead;
    }
    (void)fputs(format->end, file);
    file_close(file);
    char *text = file_read("text");
    if (format->encoding != NULL) {
        file_write_encoded("in", text, format->encoding);
    } else {
        file_append_gzip("in", text);
    }
    free(text);
    return planted;
}

static void require_undisturbed_files(void)
{
    require_same_files("out", "out-0");
    require_same_files("late", "late-0");
    require_same_files("bad", "bad-0");
}

START_TEST(a_resumed_run_writes_the_same_three_files)
{
    uint64_t random = test_seed(_i);
    const struct planted planted = write_input(&formats[_i], random);
    char summary[128];
    (void)snprintf(summary, sizeof summary,
                   "%d rows read = %d counted + %d late + 0 in no window + %d set aside", ROWS,
                   ROWS - planted.late - planted.aside, planted.late, planted.aside);
    ENDS(0, summary,
         sill("run in " QUERY "--output out-0 --late-output late-0 --bad-rows bad-0 --temp-dir ."));

    struct child child = child_start(-1, SAVED);
    await_checkpoint(&child, "state", 1 + (int64_t)test_random_below(&random, 6));
    kill(child.pid, SIGKILL);
    (void)child_finish(&child);
    ENDS(0, summary, sill(SAVED));
    require_undisturbed_files();

    /* A kill may come too late, but a rewind resumes for certain. */
    for (int id = ROWS / 499; id > 0; id -= 1 + (int)test_random_below(&random, 4)) {
        ENDS(0, summary, ENDS(0, "consumed, at line", sill(SAVED "--from-checkpoint %d", id)));
        require_undisturbed_files();
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("formats_resume");
    TCase *tests = cli_case(suite, "formats");
    tcase_add_loop_test(tests, a_resumed_run_writes_the_same_three_files, 0, COUNT_OF(formats));
    return suite;
}
