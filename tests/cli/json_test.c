/* JSON Lines and JSON arrays. In these inputs an apostrophe stands for a double quote. */
#include <stdlib.h>

#include "harness.h"

#define QUERY "--key u.k --window global --agg sum:v --temp-dir . "
#define HEADER "u.k,window_start,window_end,sum_v\n"

static const char *json(const char *text)
{
    static char quoted[1024];
    (void)snprintf(quoted, sizeof quoted, "%s", text);
    for (char *at = quoted; (at = strchr(at, '\'')) != NULL;) {
        *at = '"';
    }
    return quoted;
}

static const struct {
    const char *input;
    const char *rows;
} readable[] = {
    {"{'u':{'k':'a'},'v':1}\n{'v':2.5,'u':{'x':[{'k':0}],'k':'a'}}", "a,,,3.5\n"},
    {"\xEF\xBB\xBF[\r\n {\r\n  'u': {'k': 'a'},\r\n  'v': 1\r\n },\r\n {'u.k': 'b', 'v': "
     "2},\r\n]\r\n",
     "a,,,1\nb,,,2\n"},
    {"[{'u':{'k':'a'},'v':1}][{'u':{'k':'a'},'v':2}]", "a,,,3\n"},
    {"{\n 'u': {'k': 'a'},\n 'v': 1\n}\n\n  \n{'u':{'k':'a'},'v':2}{'u':{'k':'a'},'v':4},\n",
     "a,,,7\n"},
    {"{'u':{'k':'a'},'v':1}\r{'u':{'k':'a'},'v':2}\r", "a,,,3\n"},
    {"{'U':{' K':'a'},'V':1}\n{'u':{'K':'x','k':'a'},'v':2,'V':9}", "a,,,3\n"},
    {"{'u':{'\\u006b':'\\u00e9\\ud83d\\ude00\\/\\\\\\t\\ud800'},'v':1}",
     "\xC3\xA9\xF0\x9F\x98\x80/\\\t\xEF\xBF\xBD,,,1\n"},
    {"{'u':{'k':'\xE9\\u00e9'},'v':1}", "\xC3\xA9\xC3\xA9,,,1\n"},
    {"{'v':1}\n{'u':null,'v':2}\n{'u':{'k':null},'v':null}\n{'u':{'k':''},'v':NaN}\n{'u':{'k':7}}"
     "\n{'u':{'k':true},'v':'4'}",
     ",,,3\n7,,,\ntrue,,,4\n"},
    {"{'u':{'k':'a'},'v':0.1}\n{'u':{'k':'a'},'v':0.2}\n{'u':{'k':'a'},'v':-0.3}\n{'u':{'k':'b'},'"
     "v':9007199254740993}",
     "a,,,0\nb,,,9007199254740993\n"},
    {"{'u':{'k':'a'},'v':'2,5'}\n{'u':{'k':'a'},'v':1.234}", "a,,,3.734\n"},
    {"[]", ""},
};

START_TEST(json_reads_the_same_from_a_file_a_gzip_utf_16_and_a_pipe)
{
    const char *input = json(readable[_i].input);
    file_write("plain.csv", input);
    file_append_gzip("packed", input);
    const size_t skipped = strlen(HEADER);
    ck_assert_str_eq(SUCCEEDS(sill("run plain.csv " QUERY)).out + skipped, readable[_i].rows);
    ck_assert_str_eq(SUCCEEDS(sill("run packed " QUERY)).out + skipped, readable[_i].rows);
    ck_assert_str_eq(SUCCEEDS(sill_piped(input, "run - " QUERY)).out + skipped, readable[_i].rows);
    if (strchr(input, '\xE9') == NULL) {
        file_write_encoded("wide", input, "UTF-16");
        ck_assert_str_eq(SUCCEEDS(sill("run wide " QUERY)).out + skipped, readable[_i].rows);
    }
}
END_TEST

static const struct {
    const char *input;
    int status;
    const char *message;
} unreadable[] = {
    {"{'u':{'k':'a'},'v':1}\n{'v':x}\n", 1, "line 2, column 6: a JSON value should be here"},
    {"{'u':{'k':'a'},'v':1}\n{'v':01}", 1, "a JSON value should be here"},
    {"{'u':{'k':'a'},'v':1}\n{'v':'x'}", 1, "line 2, column 7 (\"v\"): \"x\" is not a number"},
    {"{'u':{'k':'a'},'v':1}\n{'v':1\n{'u':{'k':'a'},'v':1}", 1,
     "line 2, column 7: the line ends before"},
    {"{'u':{'k':'a'},'v':1}\n{'v':'1\n", 1, "the line ends inside a JSON string"},
    {"{'u':{'k':'a'},'v':1}\n{'v':1,}", 1, "a JSON name in double quotes"},
    {"{'u':{'k':'a'},'v':1}\n{'v':'\\x'}", 1, "no such escape"},
    {"{'u':{'k':'a'},'v':1}\n{'v':'\\u12'}", 1, "four hexadecimal digits"},
    {"{'u':{'k':'a'},'v':1} x", 1, "text follows the JSON object"},
    {"':1}\n{'u':{'k':'a'},'v':1}", 1, "line 1, column 1: the line is not a JSON object"},
    {"{'u':{'k':'a'},'v':1}\n{'v':[1]}", 1, "it is an object or an array"},
    {"{'u':{'k':'a'},'v':1}\n{'v':1,'v':2}", 1, "has this field twice"},
    {"[{'u':{'k':'a'},'v':1},\n 7]", 1, "line 2, column 2: the array's element is not"},
    {"[{'u':{'k':'a'},'v':1},", 1, "cut off before its ]"},
    {"[{'u':{'k':'a'},'v':1},{'v':", 1, "cut off in this record"},
    {"[{'u':{'k':'a'},'v':1}] x", 1, "text follows the JSON array"},
    {"{'u':{'kk':'a'},'v':1}\n", 2, "has no field \"u.k\" for --key; did you mean \"u.kk\"?"},
};

START_TEST(bad_json_is_named_by_line_and_column)
{
    const char *input = json(unreadable[_i].input);
    file_write("in", input);
    ENDS(unreadable[_i].status, unreadable[_i].message, sill("run in " QUERY));
    ENDS(unreadable[_i].status, unreadable[_i].message, sill_piped(input, "run - " QUERY));
}
END_TEST

START_TEST(paths_reach_into_arrays_and_formats_mix)
{
    file_write("a", json("{'at':{'s':1600000000},'tags':['x',{'id':'y'}]}"));
    file_write("b", "tags.1.id,at.s\ny,2020-09-13\n");
    SHOWS(SUCCEEDS(sill("run a b --time at.s --key tags.1.id --window tumbling:1d --temp-dir .")),
          "\ny,2020-09-13T00:00:00Z,2020-09-14T00:00:00Z,2\n");
}
END_TEST

START_TEST(a_mistyped_field_costs_no_output_but_one_of_several_inputs_may_lack_it)
{
    file_write("a", json("{'u':{'k':'a'}}\n"));
    file_write("b", json("{'u':{'k':'a'},'v':1}\n"));
    file_write("out", "precious");
    ENDS(2, "a has no field \"v\"", sill("run a " QUERY "--output out"));
    require_file_holds("out", "precious");
    SHOWS(ENDS(0, "a has no field \"v\"", sill("run a b " QUERY)), "\na,,,1\n");
}
END_TEST

static struct ending run_nested(int depth)
{
    FILE *file = file_create("in");
    (void)fputs(json("{'u':{'k':'a'},'v':1,'deep':"), file);
    for (int i = 0; i < 2 * (depth - 1); i++) {
        (void)fputc(i < depth - 1 ? '[' : ']', file);
    }
    (void)fputs("}\n", file);
    file_close(file);
    return sill("run in " QUERY "--bad-rows bad");
}

START_TEST(nesting_is_refused_past_128)
{
    SUCCEEDS(run_nested(128));
    ENDS(1, "line 1, column 156: the JSON is nested over 128 deep", run_nested(129));
    ENDS(1, "nested over 128 deep", run_nested(1000000));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("json");
    TCase *tests = cli_case(suite, "json");
    tcase_add_loop_test(tests, json_reads_the_same_from_a_file_a_gzip_utf_16_and_a_pipe, 0,
                        COUNT_OF(readable));
    tcase_add_loop_test(tests, bad_json_is_named_by_line_and_column, 0, COUNT_OF(unreadable));
    tcase_add_test(tests, paths_reach_into_arrays_and_formats_mix);
    tcase_add_test(tests, a_mistyped_field_costs_no_output_but_one_of_several_inputs_may_lack_it);
    tcase_add_test(tests, nesting_is_refused_past_128);
    return suite;
}
