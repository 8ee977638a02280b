/* Help, and what a wrong command line is told. */
#include "harness.h"

#define RUN "run flights.csv.gz --temp-dir . --time scheduled --window tumbling:1d "

static const struct {
    const char *command_line;
    int status;
    const char *message;
} mistakes[] = {
    {"", 2, "name a command"},
    {"rnu", 2, "did you mean \"run\"?"},
    {"run", 2, "run needs an input"},
    {"run flights.csv.gz --time scheduled", 2, "run needs --window"},
    {"run flights.csv.gz --window tumbling:1h", 2, "run needs --time"},
    {RUN "--memroy 1MiB", 2, "did you mean \"--memory\"?"},
    {RUN "-key origin", 2, "did you mean \"--key\"?"},
    {RUN "--frobnicate", 2, "no option \"--frobnicate\"; --help lists them"},
    {RUN "--key", 2, "--key needs a value"},
    {RUN "--key --agg count", 2, "--key needs a value"},
    {RUN "--key origin,", 2, "--key needs column names"},
    {RUN "--key orign", 2, "no column \"orign\" for --key; did you mean \"origin\"?"},
    {RUN "--time Sceduled", 2, "for --time; did you mean \"scheduled\"?"},
    {RUN "--agg sum:price", 2, "its first line names \"scheduled\", \"carrier\""},
    {RUN "--agg maen:distance", 2, "did you mean \"mean\"?"},
    {RUN "--agg avg:distance", 2, "choose from count, sum, min, max, mean, var, stddev"},
    {RUN "--agg sum", 2, "sum needs a column"},
    {RUN "--agg count:distance", 2, "takes no column"},
    {RUN "--window tumbeling:1h", 2, "did you mean \"tumbling\"?"},
    {RUN "--window tumbling:0", 2, "--window needs"},
    {RUN "--window sliding:1h", 2, "--window needs"},
    {RUN "--window global:1h", 2, "--window needs"},
    {RUN "--window session", 2, "--window needs"},
    {RUN "--offset 5", 2, "--offset needs a duration"},
    {RUN "--offset -", 2, "--offset needs a duration"},
    {RUN "--window session:1h --offset 5m", 2, "not session ones"},
    {RUN "--tz america/new_yrok", 2, "did you mean \"America/New_York\"?"},
    {RUN "--tz Mars/Olympus_Mons", 2, "--tz finds no zone \"Mars/Olympus_Mons\""},
    {RUN "--tz Europe", 2, "--tz finds no zone"},
    {RUN "--tz leapseconds", 2, "--tz finds no zone"},
    {RUN "--tz Asia/Tokyo --window sliding:1d/1s", 2, "at most 20000 slides long, not 86400"},
    {RUN "--tz Asia/Tokyo --window tumbling:100000000d", 2, "may be at most 1000000d"},
    {RUN "--unclear-times guess", 2, "choose from refuse, earlier, later"},
    {RUN "--format json", 2, "did you mean \"jsonl\"?"},
    {RUN "--early 0", 2, "--early needs a number of rows or a duration"},
    {RUN "--mode retract", 2, "did you mean \"retracting\"?"},
    {RUN "--agg top", 2, "top needs a column"},
    {RUN "--delay 5", 2, "--delay needs a duration"},
    {RUN "--delay -1h", 2, "--delay needs a duration"},
    {RUN "--lateness 1M", 2, "--lateness needs a duration"},
    {RUN "--lateness 999999999999d", 2, "--lateness needs a duration"},
    {RUN "--memory=512KiB", 2, "--memory needs a size of at least 1MiB"},
    {RUN "--memory lots", 2, "--memory needs a size"},
    {RUN "--time-format unix", 2, "--time-format needs"},
    {RUN "--checkpoint-every 0", 2, "--checkpoint-every needs"},
    {RUN "--keep 0", 2, "--keep needs"},
    {RUN "--from-checkpoint 1", 2, "needs --state"},
    {RUN "- -", 2, "standard input can be read only once"},
    {RUN "missing.csv", 1, "cannot open missing.csv: No such file"},
    {RUN "-- --odd.csv", 1, "cannot open --odd.csv"},
    {RUN ".", 1, ". is a folder"},
    {RUN "--output missing/out.csv", 1, "cannot write to missing/out.csv"},
    {RUN "--temp-dir missing", 1, "--temp-dir missing"},
    {"inspect", 2, "inspect needs one folder"},
    {"inspect . --jsno", 2, "did you mean \"--json\"?"},
    {"inspect . --json=yes", 2, "--json takes no value"},
    {"inspect . --checkpoint last", 2, "--checkpoint needs the number of a checkpoint"},
    {"verfy .", 2, "did you mean \"verify\"?"},
    {"verify", 2, "verify needs one folder"},
    {"verify .", 1, "there is no store in this directory"},
    {"dump . out.dump", 2, "--output FILE"},
    {"dump missing", 1, "missing: there is no such directory"},
    {"dump . --output missing/out", 1, "cannot write to missing/out"},
    {"load new in.dump", 2, "--input FILE"},
    {"load new --input missing", 1, "cannot open missing"},
    {"export .", 2, "export needs two folders"},
    {"export . ./", 2, "both the store and the target"},
    {"export . copy --keep 0", 2, "--keep needs"},
    {"restore .", 2, "--into DIR"},
    {"restore . --into new --gruops 1-2", 2, "did you mean \"--groups\"?"},
    {"restore . --into new --groups 5-4", 2, "--groups needs a first and a last group"},
    {"restore . --into new --groups 5-", 2, "--groups needs a first and a last group"},
    {"restore . --into .", 2, "is also a source"},
    {"restore missing --into new", 1, "cannot find missing"},
    {"restore flights.csv.gz --into new", 1, "neither a store nor a .manifest file"},
};

START_TEST(a_mistake_gets_its_status_and_a_message)
{
    const struct ending ending = sill("%s", mistakes[_i].command_line);
    ENDS(mistakes[_i].status, mistakes[_i].message, ending);
    ck_assert_str_eq(ending.out, "");
}
END_TEST

START_TEST(a_mistake_costs_no_file)
{
    file_write("mine.csv", "t\n2020-01-01\n");
    ENDS(2, "no column", sill(RUN "--key orign --output mine.csv"));
    ENDS(2, "both an input and the output",
         sill("run mine.csv --window global --output ./mine.csv --temp-dir ."));
    require_file_holds("mine.csv", "t\n2020-01-01\n");
}
END_TEST

static const struct {
    const char *command_line;
    const char *shows;
} pages[] = {
    {"--help", "  inspect     Show"},
    {"run --help", "  --checkpoint-every N    "},
    {"run in.csv -h", " 256MiB.\n"},
    {"help inspect", "  --json   "},
    {"verify --help", "newest"},
    {"dump --help", "  --output FILE   "},
    {"load --help", "  --input FILE   "},
    {"export --help", "  --keep N   "},
    {"restore --help", "  --groups A-B   "},
};

START_TEST(help_has_examples_and_fits_a_terminal)
{
    const struct ending ending = SUCCEEDS(sill("%s", pages[_i].command_line));
    ck_assert_str_eq(ending.err, "");
    ck_assert_ptr_nonnull(strstr(ending.out, pages[_i].shows));
    ck_assert_ptr_nonnull(strstr(ending.out, "Examples:\n  # "));
    for (const char *line = ending.out; *line != '\0'; line = strchr(line, '\n') + 1) {
        REQUIRE(strcspn(line, "\n") <= 80, "too wide: %.100s", line);
    }
}
END_TEST

START_TEST(the_version_is_the_librarys)
{
    ck_assert_str_eq(SUCCEEDS(sill("--version")).out, "sill " SILL_VERSION "\n");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("usage");
    TCase *tests = cli_case(suite, "usage");
    tcase_add_loop_test(tests, a_mistake_gets_its_status_and_a_message, 0, COUNT_OF(mistakes));
    tcase_add_test(tests, a_mistake_costs_no_file);
    tcase_add_loop_test(tests, help_has_examples_and_fits_a_terminal, 0, COUNT_OF(pages));
    tcase_add_test(tests, the_version_is_the_librarys);
    return suite;
}
