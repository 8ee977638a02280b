/* `sill scan`: its filters, its two forms, and the keys and times of each host. */
#include <fcntl.h>
#include <unistd.h>

#include "writer.h"

#define HEADER "table\tgroup\tkey\ttime\tfield\titem\tvalue_bytes\tvalue\n"
#define EMPTY_KEY "lists\t0\t\t0\t\t0\t1\te\n"
#define LIST_AB "lists\t0\tab\t0\t\t0\t1\tx\nlists\t0\tab\t0\t\t1\t0\t\n"
#define A_5 "values\t0\ta\t5\t\t0\t3\tone\n"
#define ODD_5 "values\t0\ta\\x00\\\\\\xff\t5\tf\\x09\t0\t3\t\\x1b\\x0a\"\n"
#define AB_15 "values\t0\tab\t15\t\t0\t3\ttwo\n"
#define B_25 "values\t0\tb\t25\t\t0\t3\told\n"

/* Checkpoint 1 has B_25 too, and no lists. */
static void write_store(void)
{
    const struct writer writer = writer_open("store", 0);
    sill_table *values = writer_table(&writer, "values", SILL_RULE_REPLACE, 10, 0);
    const sill_address odd = {.key = BYTES("a\0\\\xFF"), .field = text("f\t"), .time = 5};
    OK(sill_table_put(values, &odd, text("\x1B\n\""), &test_error));
    put(values, text("a"), 5, text("one"));
    put(values, text("ab"), 15, text("two"));
    put(values, text("b"), 25, text("old"));
    writer_checkpoint(&writer, 1, "");
    OK(sill_table_delete(values, &(sill_address){.key = text("b"), .time = 25}, &test_error));
    sill_table *lists = writer_table(&writer, "lists", SILL_RULE_APPEND, 0, 0);
    append(lists, text("ab"), 0, text("x"));
    append(lists, text("ab"), 0, text(""));
    append(lists, text(""), 0, text("e"));
    writer_checkpoint(&writer, 2, "");
    writer_close(&writer);
}

static const struct {
    const char *options;
    const char *expected;
} scans[] = {
    {"", HEADER EMPTY_KEY LIST_AB A_5 ODD_5 AB_15},
    {"--whole", HEADER EMPTY_KEY LIST_AB A_5 ODD_5 AB_15},
    {"--checkpoint 1", HEADER A_5 ODD_5 AB_15 B_25},
    {"--table lists", HEADER EMPTY_KEY LIST_AB},
    {"--key ab", HEADER LIST_AB AB_15},
    {"--key=", HEADER EMPTY_KEY},
    {"--key a\\x00\\\\\\xFF", HEADER ODD_5},
    {"--prefix a --table values", HEADER A_5 ODD_5 AB_15},
    {"--contains b --whole", HEADER LIST_AB AB_15},
    {"--from 5 --to 15", HEADER A_5 ODD_5},
    {"--from 15 --checkpoint 1", HEADER AB_15 B_25},
    {"--to -9223372036854775808", ""},
    {"--limit 3", HEADER EMPTY_KEY LIST_AB},
    {"--key nobody", ""},
    {"--time-unit s --from 1970-01-01T00:00:05.5Z",
     HEADER "values\t0\tab\t1970-01-01T00:00:15Z\t\t0\t3\ttwo\n"},
    {"--json --to 6 --table values",
     "{\"table\": \"values\", \"group\": 0, \"key\": \"a\", \"time\": 5, \"field\": \"\", "
     "\"item\": 0, \"value_bytes\": 3, \"value\": \"one\"}\n"
     "{\"table\": \"values\", \"group\": 0, \"key\": \"a\\u0000\\\\\\u00ff\", "
     "\"key_hex\": \"61005cff\", \"time\": 5, \"field\": \"f\\u0009\", \"item\": 0, "
     "\"value_bytes\": 3, \"value\": \"\\u001b\\u000a\\\"\"}\n"},
};

START_TEST(filters_choose_the_rows)
{
    write_store();
    for (int i = 0; i < COUNT_OF(scans); i++) {
        const struct ending ending = SUCCEEDS(sill("scan store %s", scans[i].options));
        REQUIRE(strcmp(ending.out, scans[i].expected) == 0, "%s gave:\n%s", scans[i].options,
                ending.out);
        ck_assert_str_eq(ending.err,
                         ending.out[0] != '\0' ? "" : "sill: checkpoint 2 has no such entries\n");
    }
}
END_TEST

START_TEST(a_mistake_is_named)
{
    write_store();
    ENDS(2, "has no table \"valeus\"; did you mean \"values\"?", sill("scan store --table valeus"));
    ENDS(2, "checkpoint 1 has no table", sill("scan store --table lists --checkpoint 1"));
    ENDS(2, "--key or --prefix", sill("scan store --key a --prefix a"));
    ENDS(2, "--prefix has a backslash", sill("scan store --prefix a\\x1"));
    ENDS(2, "--to needs a time", sill("scan store --to noon"));
    ENDS(2, "give --time-unit", sill("scan store --from 2024-05-01"));
    ENDS(2, "--limit needs", sill("scan store --limit 0"));
    ENDS(1, "checkpoint 3 is not kept", sill("scan store --checkpoint 3"));
}
END_TEST

START_TEST(a_long_value_is_cut_unless_it_is_wanted_whole)
{
    static char value[1 << 20];
    memset(value, 'v', sizeof value);
    const struct writer writer = writer_open("store", 0);
    put(writer_table(&writer, "t", SILL_RULE_REPLACE, 0, 0), text("k"), 0,
        (sill_bytes){value, sizeof value});
    writer_checkpoint(&writer, 1, "");
    writer_close(&writer);
    struct ending ending = ENDS(0, "1 value was cut short; --whole", sill("scan store --json"));
    SHOWS(ending, "\"value_bytes\": 1048576, ");
    SHOWS(ending, "vv\", \"cut\": true}\n");
    ck_assert_uint_eq(strspn(strstr(ending.out, "vv"), "v"), 64 << 10);
    ending = SUCCEEDS(sill("scan store --whole"));
    ck_assert_uint_eq(strspn(strstr(ending.out, "vv"), "v"), sizeof value);
    ck_assert_str_eq(ending.err, "");
}
END_TEST

START_TEST(a_run_has_key_columns_dates_and_results)
{
    file_write("in.csv", "t,a,b,n\n"
                         "2024-05-01T10:10:00Z,\"x,1\",y,2\n"
                         "2024-05-01T10:20:00Z,\"x,1\",y,3\n"
                         "2024-05-01T11:00:00Z,x,z,4\n"
                         "2024-05-01T11:00:00Z,w,z,4\n");
    SUCCEEDS(sill("run in.csv --time t --key a,b --window tumbling:1h --agg count,mean:n,list:n "
                  "--state state --checkpoint-every 4 --keep 9"));
    struct ending ending = SUCCEEDS(sill("scan state --checkpoint 1 --key x\\x2c1,y"));
    SHOWS(ending, "\nrun/contents\t0\tx\\x2c1,y\t2024-05-01T10:00:00Z\t\t0\t");
    SHOWS(ending, "\t{\"count\":2,\"mean_n\":2.5,\"list_n\":[\"2\",\"3\"]}\n");

    ending =
        SUCCEEDS(sill("scan state --checkpoint 1 --json --prefix x, --from 2024-05-01T11:00Z"));
    SHOWS(ending, "\"key\": \"x,z\", \"key_hex\": \"78007a\", \"time\": 1714561200000000,");
    SHOWS(ending, "\"result\": {\"count\":1,\"mean_n\":4,\"list_n\":[\"4\"]}}\n");
    ck_assert_str_eq(strchr(ending.out, '\n'), "\n");
    SHOWS(SUCCEEDS(sill("scan state --checkpoint 1 --contains 1,y")), "\tx\\x2c1,y\t");
    ENDS(2, "did you mean \"run/contents\"?", sill("scan state --table contents"));
}
END_TEST

/* Keys as the backend writes them, for the String "alice": in a window, and in no namespace. */
START_TEST(flink_has_strings_and_windows_in_its_keys)
{
    const struct writer writer = writer_open("store", 0);
    sill_table *windows = writer_table(&writer, "state/windows", SILL_RULE_APPEND, 1, 0);
    sill_table *plain = writer_table(&writer, "state/plain", SILL_RULE_REPLACE, 1, 0);
    OK(sill_table_set_metadata(windows, text("WINDOW"), &test_error));
    OK(sill_table_set_metadata(plain, text("PLAIN"), &test_error));
    append(windows, BYTES("\6alice\0\0\0\0\0\0\0\0\0\0\0\0\0\0\xEA\x60"), 14, text("1"));
    append(windows, BYTES("\6alice\0\0\0\0\0\0\xEA\x60\0\0\0\0\0\1\xD4\xC0"), 29, text("2"));
    put(plain, BYTES("\6alice\0"), 0, text("3"));
    put(plain, BYTES("\0\0\0\7\0"), 0, text("4"));
    writer_checkpoint(&writer, 1, "");
    writer_close(&writer);
    ck_assert_str_eq(SUCCEEDS(sill("scan store --key alice")).out,
                     HEADER "state/plain\t0\talice\t0\t\t0\t1\t3\n"
                            "state/windows\t0\talice\t1970-01-01T00:01:00Z\t\t0\t1\t1\n"
                            "state/windows\t0\talice\t1970-01-01T00:02:00Z\t\t0\t1\t2\n");
    ck_assert_str_eq(SUCCEEDS(sill("scan store --from 1970-01-01T00:01:01Z")).out,
                     HEADER "state/windows\t0\talice\t1970-01-01T00:02:00Z\t\t0\t1\t2\n");
    const struct ending ending = SUCCEEDS(sill("inspect store"));
    SHOWS(ending, "written by Flink");
    SHOWS(ending, "The key alice in state/windows holds 46 B");
    SHOWS(ending, "\\x00\\x00\\x00\\x07\\x00 (7)  state/plain\n");
}
END_TEST

/* As sill-kafka writes a session of "bob" from 1 s to 2 s, with a changelog "log" at offset 7. */
START_TEST(kafka_streams_has_milliseconds_and_offsets)
{
    const sill_bytes metadata = BYTES("\1\0\26SESSIONS PLAIN INDEXED\1"
                                      "\0\0\0\0\0\0\3\xE8\0\0\0\0\0\0\7\xD0\0\0\0\0\0\0\0\0"
                                      "\0\0\0\1\0\3log\0\0\0\2\0\0\0\0\0\0\0\7\0\0\0\0");
    const struct writer writer = writer_open("store", 0);
    put(writer_table(&writer, "by-time", SILL_RULE_REPLACE, 1000, SILL_TABLE_TIME_MAJOR),
        BYTES("\0\0\0\0\0\0\3\xE8"
              "bob"),
        2000, text(""));
    for (size_t size = 0; size <= metadata.size; size += size < 63 ? 9 : 1) {
        OK(sill_store_checkpoint(writer.store, (int64_t)size, (sill_bytes){metadata.data, size},
                                 &test_error));
        SUCCEEDS(sill("inspect store"));
    }
    writer_close(&writer);
    SHOWS(SUCCEEDS(sill("scan store --key bob")), "by-time\t0\tbob\t1970-01-01T00:00:02Z\t");
    SHOWS(SUCCEEDS(sill("inspect store")),
          "  stream time 1970-01-01T00:00:02Z\n  log, partition 2, at offset 7\n");
}
END_TEST

/* The scan stands still on a full pipe while every file that it needs is deleted. */
START_TEST(a_scan_outlasts_its_checkpoint)
{
    const struct writer writer = writer_open("store", 0);
    sill_table *first = writer_table(&writer, "a", SILL_RULE_REPLACE, 0, 0);
    sill_table *second = writer_table(&writer, "b", SILL_RULE_REPLACE, 0, 0);
    put_many(first, 0, 1000, 500);
    writer_checkpoint(&writer, 1, "");
    put_many(second, 0, 1000, 1);
    writer_checkpoint(&writer, 2, "");
    int ends[2];
    ck_assert_int_eq(pipe2(ends, O_CLOEXEC), 0);
    struct child child = child_start(ends[1], "scan store");
    close(ends[1]);
    FILE *rows = fdopen(ends[0], "r");
    ck_assert_int_eq(fgetc(rows), 't');

    OK(sill_table_drop(first, &test_error));
    OK(sill_table_drop(second, &test_error));
    writer_checkpoint(&writer, 3, "");
    OK(sill_store_commit(writer.store, 3, &test_error));
    writer_close(&writer);
    require_shell("! ls store | grep -q run");
    int lines = 0;
    for (int c = 0; (c = fgetc(rows)) != EOF;) {
        lines += c == '\n';
    }
    file_close(rows);
    SUCCEEDS(child_finish(&child));
    ck_assert_int_eq(lines, 2001);
}
END_TEST

START_TEST(looking_changes_nothing_and_damage_is_exit_3)
{
    write_store();
    require_shell("ls -l --full-time store >before; \"$SILL\" inspect store >out; "
                  "\"$SILL\" scan store >out; ls -l --full-time store | cmp - before\n"
                  "sed -i s/two/owt/ store/*.run");
    ENDS(3, ".run: ", sill("scan store"));
    ENDS(3, ".run: ", sill("inspect store"));
    SUCCEEDS(sill("inspect store --top 0"));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("scan");
    TCase *tests = cli_case(suite, "scan");
    tcase_add_test(tests, filters_choose_the_rows);
    tcase_add_test(tests, a_mistake_is_named);
    tcase_add_test(tests, a_long_value_is_cut_unless_it_is_wanted_whole);
    tcase_add_test(tests, a_run_has_key_columns_dates_and_results);
    tcase_add_test(tests, flink_has_strings_and_windows_in_its_keys);
    tcase_add_test(tests, kafka_streams_has_milliseconds_and_offsets);
    tcase_add_test(tests, a_scan_outlasts_its_checkpoint);
    tcase_add_test(tests, looking_changes_nothing_and_damage_is_exit_3);
    return suite;
}
