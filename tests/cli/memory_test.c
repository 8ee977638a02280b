/* Peak RSS stays under --memory + 24 MiB, for state that is larger. */
#include "harness.h"

enum {
    MIB = 1 << 20,
    ALLOWANCE_MIB = 24,
    ROWS = 1000000
};

static const struct {
    int memory_mib;
    const char *options;
} runs[] = {
    {1, "--window global --temp-dir ."},
    {16, "--window tumbling:1000d --state state --checkpoint-every 300000"},
    {1, "--window tumbling:1s --temp-dir ."},
    {1, "--window sliding:20s/10s --temp-dir ."},
    {4, "--window sliding:8d/4d --delay 0 --lateness 1m --temp-dir ."},
    {1, "--window tumbling:1d --tz Europe/Paris --temp-dir ."},
};

static uint64_t peak_rss_bytes(int memory_mib, const char *options)
{
    return SUCCEEDS(sill("run in.csv --time at --key user --agg count,sum:amount --memory %dMiB "
                         "--output /dev/null %s",
                         memory_mib, options))
        .peak_rss_bytes;
}

START_TEST(the_budget_holds)
{
    write_events("in.csv", test_seed(0), ROWS, 10 * ROWS);
    ck_assert_uint_gt(peak_rss_bytes(1024, runs[0].options), 2 * (16 + ALLOWANCE_MIB) * MIB);
    for (int i = 0; i < COUNT_OF(runs); i++) {
        const uint64_t limit_bytes = (uint64_t)(runs[i].memory_mib + ALLOWANCE_MIB) * MIB;
        ck_assert_uint_lt(peak_rss_bytes(runs[i].memory_mib, runs[i].options), limit_bytes);
    }
}
END_TEST

/* They keep more for each key, so far fewer rows outgrow the limit. */
START_TEST(the_budget_holds_for_sessions)
{
    const char *const options = "--window session:1h --agg last:amount --temp-dir .";
    write_events("in.csv", test_seed(0), ROWS / 8, 10 * ROWS);
    ck_assert_uint_gt(peak_rss_bytes(1024, options), (1 + ALLOWANCE_MIB) * MIB);
    ck_assert_uint_lt(peak_rss_bytes(1, options), (1 + ALLOWANCE_MIB) * MIB);
}
END_TEST

/* Parsing is quicker than the windows, so without a bound such rows would queue up. */
START_TEST(the_budget_holds_for_huge_rows)
{
    FILE *file = file_create("in.csv");
    (void)fputs("at,user,amount\n", file);
    for (int row = 0; row < 64; row++) {
        (void)fprintf(file, "1600000000,a,%*d\n", MIB, row);
    }
    file_close(file);
    const char *const options = "--window global --agg first:amount,distinct:amount --temp-dir .";
    ck_assert_uint_lt(peak_rss_bytes(1, options), (1 + ALLOWANCE_MIB) * MIB);
}
END_TEST

static const struct {
    const char *before;
    const char *filling;
    const char *after;
} long_records[] = {
    {"at,user,amount,note\n1600000000,a,1,\"", "x\"\"", "\"\n1600000001,a,1,\n"},
    {"at,user,amount\n1600000000,\"", "\xE9\"\"", "\",1\n"},
    {"at,user,amount\n1600000000,a,\"", "1\"\"", "\"\n"},
    {"at,user,amount\n1600000000,a,1", ",,,", "\n"},
    {"{\"at\":1600000000,\"user\":\"a\",\"amount\":1,\"note\":[", "[],", "0]}\n"},
    {"[{\"at\":1600000000,\"amount\":1,\"user\":\"", "\\nx", "\"}]"},
    {"{\"at\":1600000000,\"user\":\"a\",\"amount\":1,\"", "\\nx", "\":1}"},
};

static struct ending run_long_record(int index, int size_mib)
{
    static char block[3 * 1024 + 1];
    for (size_t at = 0; at + 1 < sizeof block; at += 3) {
        memcpy(block + at, long_records[index].filling, 3);
    }
    FILE *file = file_create("in");
    (void)fputs(long_records[index].before, file);
    for (int i = 0; i < size_mib * 1024 / 3 - 1; i++) {
        (void)fputs(block, file);
    }
    (void)fputs(long_records[index].after, file);
    file_close(file);
    const struct ending ending =
        sill("run in --time at --key user --agg sum:amount --window tumbling:1h --memory 1MiB "
             "--max-skew 1d --bad-rows /dev/null --temp-dir .");
    ck_assert_uint_lt(ending.peak_rss_bytes, (1 + ALLOWANCE_MIB) * MIB);
    return ending;
}

START_TEST(the_budget_holds_for_the_longest_record_and_one_too_long)
{
    ENDS(0, " read = ", run_long_record(_i, 16));
    ENDS(1, "the record is over 16 MiB", run_long_record(_i, 26));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("memory");
    TCase *tests = cli_case(suite, "rss");
    tcase_add_test(tests, the_budget_holds);
    tcase_add_test(tests, the_budget_holds_for_sessions);
    tcase_add_test(tests, the_budget_holds_for_huge_rows);
    tcase_add_loop_test(tests, the_budget_holds_for_the_longest_record_and_one_too_long, 0,
                        COUNT_OF(long_records));
    return suite;
}
