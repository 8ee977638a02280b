/* The four formats of results. */
#include <stdlib.h>

#include "harness.h"

#define RUN "run - --temp-dir . --time t --key k "

static const char rows[] = "t,k,n,note\n"
                           "2024-05-01T10:00:00Z,\"a,\"\"b\"\"\",-1.5,=1+1\n"
                           "2024-05-01T10:01:00Z,\"a,\"\"b\"\"\",-2,x\n"
                           "2024-05-01T10:02:00Z,東京,,\n"
                           "2024-05-01T10:03:00Z,,7,-3\n";

#define HOUR_CSV "2024-05-01T10:00:00Z,2024-05-01T11:00:00Z"
#define HOUR_JSON \
    "\"window_start\":\"2024-05-01T10:00:00Z\",\"window_end\":\"2024-05-01T11:00:00Z\""
#define HOUR_TABLE "2024-05-01T10:00:00Z  2024-05-01T11:00:00Z"

static const struct {
    const char *name;
    const char *expected;
} formats[] = {
    {"csv", "k,window_start,window_end,count,sum_n,first_note,list_note\n"
            "," HOUR_CSV ",1,7,-3,\"[\"\"-3\"\"]\"\n"
            "\"a,\"\"b\"\"\"," HOUR_CSV ",2,-3.5,=1+1,\"[\"\"=1+1\"\",\"\"x\"\"]\"\n"
            "東京," HOUR_CSV ",1,,,\n"},
    {"jsonl",
     "{\"k\":\"\"," HOUR_JSON
     ",\"count\":1,\"sum_n\":7,\"first_note\":\"-3\",\"list_note\":[\"-3\"]}\n"
     "{\"k\":\"a,\\\"b\\\"\"," HOUR_JSON
     ",\"count\":2,\"sum_n\":-3.5,\"first_note\":\"=1+1\",\"list_note\":[\"=1+1\",\"x\"]}\n"
     "{\"k\":\"東京\"," HOUR_JSON
     ",\"count\":1,\"sum_n\":null,\"first_note\":null,\"list_note\":null}\n"},
    {"table",
     "k             window_start          window_end               count         sum_n  "
     "first_note    list_note\n"
     "              " HOUR_TABLE "         1             7  -3            [\"-3\"]\n"
     "a,\"b\"         " HOUR_TABLE "         2          -3.5  =1+1          [\"=1+1\",\"x\"]\n"
     "東京          " HOUR_TABLE "         1\n"},
    {"excel", "\xEF\xBB\xBFk,window_start,window_end,count,sum_n,first_note,list_note\n"
              "," HOUR_CSV ",1,7,'-3,\"[\"\"-3\"\"]\"\n"
              "\"a,\"\"b\"\"\"," HOUR_CSV ",2,-3.5,'=1+1,\"[\"\"=1+1\"\",\"\"x\"\"]\"\n"
              "東京," HOUR_CSV ",1,,,\n"},
};

START_TEST(each_format_writes_every_kind_of_cell)
{
    const struct ending ending = SUCCEEDS(sill_piped(
        rows, RUN "--window tumbling:1h --agg count,sum:n,first:note,list:note --format %s",
        formats[_i].name));
    ck_assert_str_eq(ending.out, formats[_i].expected);
}
END_TEST

START_TEST(json_names_each_member_once_and_has_no_bare_infinity)
{
    const struct ending ending =
        SUCCEEDS(sill_piped("count,n\na,1e308\na,1e308\n",
                            "run - --temp-dir . --window global --key count --agg count,sum:n "
                            "--early 5 --format jsonl"));
    ck_assert_str_eq(ending.out, "{\"count\":\"a\",\"window_start\":null,\"window_end\":null,"
                                 "\"count_2\":2,\"sum_n\":\"inf\",\"pane\":0,"
                                 "\"timing\":\"on_time\",\"retraction\":false}\n");
}
END_TEST

/* Python's parser is strict about both UTF-8 and control characters. */
START_TEST(json_is_valid_whatever_the_bytes_of_a_key)
{
    FILE *file = file_create("in.csv");
    (void)fputs("k\n\"é\xE2\x80\xA8\"\n", file);
    for (int i = 0; i < 2000; i++) { /* Past what tells the reader that this is UTF-8. */
        (void)fputs("plain-text-plain-text-plain-text-plain-text\n", file);
    }
    for (int byte = 1; byte < 256; byte++) {
        (void)fprintf(file, "\"a%c%sz\"\n", byte, byte == '"' ? "\"" : "");
    }
    file_close(file);
    SUCCEEDS(sill("run in.csv --temp-dir . --window global --key k --agg last:k,top:k "
                  "--format jsonl --output out"));
    require_shell("python3 -c 'import json\n"
                  "rows = [json.loads(line) for line in open(\"out\", "
                  "encoding=\"utf-8\").read().splitlines()]\n"
                  "assert len(rows) == 257 and all([r[\"k\"]] == [r[\"last_k\"]] == "
                  "list(r[\"top_k\"]) for r in rows)\n"
                  "assert {\"a%cz\" % byte for byte in range(1, 128)} < {r[\"k\"] for r in rows}'");
}
END_TEST

static const struct {
    const char *field;
    const char *cell;
} formulas[] = {
    {"=cmd|x", "'=cmd|x"},
    {"+1", "'+1"},
    {"@SUM(A1)", "'@SUM(A1)"},
    {"＝1", "'＝1"},
    {"\"  -2+3\"", "'  -2+3"},
    {"\"\t=1\"", "\"'\t=1\""},
    {"\"\r=1\"", "\"'\r=1\""},
    {"\"\"\"=1\"", "\"'\"\"=1\""},
    {"\"a; =1;b\"", "\"a;' =1;b\""},
    {"\"a\n+1\"", "\"a\n'+1\""},
    {"a-b=c", "a-b=c"},
};

START_TEST(excel_lets_no_text_become_a_formula)
{
    char input[64];
    char expected[128];
    (void)snprintf(input, sizeof input, "=k,n\n%s,1\n", formulas[_i].field);
    (void)snprintf(expected, sizeof expected,
                   "\xEF\xBB\xBF'=k,window_start,window_end,count\n%s,,,1\n", formulas[_i].cell);
    const struct ending ending =
        sill_piped(input, "run - --temp-dir . --window global --key =k --format excel");
    ck_assert_str_eq(SUCCEEDS(ending).out, expected);
}
END_TEST

START_TEST(a_table_keeps_one_line_for_each_row_and_regains_its_columns)
{
    const struct ending ending =
        sill_piped("k,n\n\"a\nb\x1B\",1\nlonger-than-its-column,1\n",
                   "run - --temp-dir . --window global --key k --format table");
    ck_assert_str_eq(SUCCEEDS(ending).out, "k             window_start  window_end     count\n"
                                           "a\\x0ab\\x1b                                     1\n"
                                           "longer-than-its-column                         1\n");
}
END_TEST

#define LONG_RUN                                                                                \
    "run in.csv --time at --key user --window tumbling:10m --delay 5m --agg count,mean:amount " \
    "--state state --checkpoint-every 500 --keep 99 --output out "

/* No window has fired by the first checkpoint, so JSON Lines are still an empty file there. */
START_TEST(each_format_resumes_byte_for_byte)
{
    write_events("in.csv", test_seed(0), 2000, 50);
    SUCCEEDS(sill(LONG_RUN "--format %s", formats[_i].name));
    char *whole = file_read("out");
    file_write("whole", whole);
    free(whole);
    for (int id = 3; id > 0; id -= 2) {
        ENDS(0, "resuming",
             sill(LONG_RUN "--format %s --from-checkpoint %d", formats[_i].name, id));
        require_same_files("out", "whole");
    }
    ENDS(2, "--format was", sill(LONG_RUN "--format %s", formats[(_i + 1) % 4].name));
    require_same_files("out", "whole");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("format");
    TCase *tests = cli_case(suite, "format");
    tcase_add_loop_test(tests, each_format_writes_every_kind_of_cell, 0, COUNT_OF(formats));
    tcase_add_test(tests, json_names_each_member_once_and_has_no_bare_infinity);
    tcase_add_test(tests, json_is_valid_whatever_the_bytes_of_a_key);
    tcase_add_loop_test(tests, excel_lets_no_text_become_a_formula, 0, COUNT_OF(formulas));
    tcase_add_test(tests, a_table_keeps_one_line_for_each_row_and_regains_its_columns);
    tcase_add_loop_test(tests, each_format_resumes_byte_for_byte, 0, COUNT_OF(formats));
    return suite;
}
