/* Tables as people, Windows and spreadsheets save them: the clean result, or a message. */
#include <stdlib.h>

#include "harness.h"

#define QUERY "--time t --key k --window tumbling:1d --agg sum:v --temp-dir . "

static const char clean_result[] = "k,window_start,window_end,sum_v\n"
                                   "\xC3\xA9,2013-04-03T00:00:00Z,2013-04-04T00:00:00Z,1234\n"
                                   "b,2013-04-13T00:00:00Z,2013-04-14T00:00:00Z,2.5\n";

static const struct {
    const char *name;
    const char *input;
    const char *options;
} forms[] = {
    {"clean", "t,k,v\n2013-04-03,\xC3\xA9,1234\n2013-04-13,b,2.5\n", ""},
    {"semicolons", "t;k;v\n2013-04-03;\xC3\xA9;1234\n2013-04-13;b;2.5\n", ""},
    {"tabs", "t\tk\tv\n2013-04-03\t\xC3\xA9\t1234\n2013-04-13\tb\t2.5\n", ""},
    {"bars", "t|k|v\n2013-04-03|\xC3\xA9|1234\n2013-04-13|b|2.5\n", ""},
    {"a separator that is named", "t^k^v\n2013-04-03^\xC3\xA9^1234\n2013-04-13^b^2.5\n",
     "--separator ^"},
    {"a line for Excel", "sep=^\r\nt^k^v\n2013-04-03^\xC3\xA9^1234\n2013-04-13^b^2.5\n", ""},
    {"a space after each comma", "t, k, v\n2013-04-03, \"\xC3\xA9\", 1234\n2013-04-13, b, 2.5\n",
     ""},
    {"decimal commas", "t;k;v\n2013-04-03;\xC3\xA9;1234\n2013-04-13;b;2,5\n", ""},
    {"decimal commas in quotes", "t,k,v\n2013-04-03,\xC3\xA9,1234\n2013-04-13,b,\"2,5\"\n", ""},
    {"thousands that a later row settles",
     "t,k,v\n2013-04-03,\xC3\xA9,\"1,234\"\n2013-04-13,b,2.5\n", ""},
    {"thousands points", "t;k;v\n2013-04-03;\xC3\xA9;1.234\n2013-04-13;b;2,5\n", ""},
    {"thousands spaces",
     "t;k;v\n2013-04-03;\xC3\xA9;1\xC2\xA0"
     "234,0\n2013-04-13;b;2,5\n",
     ""},
    {"thousands apostrophes", "t,k,v\n2013-04-03,\xC3\xA9,1'234.0\n2013-04-13,b,2.5\n", ""},
    {"a mark that is named", "t;k;v\n2013-04-03;\xC3\xA9;1.234\n2013-04-13;b;2,500\n",
     "--decimal comma"},
    {"exponents", "t;k;v\n2013-04-03;\xC3\xA9;1,234E+03\n2013-04-13;b;25E-1\n", ""},
    {"a byte order mark", "\xEF\xBB\xBFt,k,v\n2013-04-03,\xC3\xA9,1234\n2013-04-13,b,2.5\n", ""},
    {"Windows-1252", "t,k,v\n2013-04-03,\xE9,1234\n2013-04-13,b,2.5\n", ""},
    {"an encoding that is named", "t,k,v\n2013-04-03,\x82,1234\n2013-04-13,b,2.5\n",
     "--encoding cp850"},
    {"CRLF", "t,k,v\r\n2013-04-03,\xC3\xA9,1234\r\n2013-04-13,b,2.5\r\n", ""},
    {"CR", "t,k,v\r2013-04-03,\xC3\xA9,1234\r2013-04-13,b,2.5\r", ""},
    {"CR CR LF", "t,k,v\r\r\n2013-04-03,\xC3\xA9,1234\r\r\n2013-04-13,b,2.5\r\r\n", ""},
    {"no last line ending", "t,k,v\n2013-04-03,\xC3\xA9,1234\n2013-04-13,b,2.5", ""},
    {"blank rows",
     "\nt,k,v\n\n2013-04-03,\xC3\xA9,1234\n  \n,,\n\"\",\"\",\"\"\n2013-04-13,b,2.5\n,,\n\n", ""},
    {"titles",
     "\"Sales\" report; April\n\nExported "
     "by,Ann,\n,,\nt,k,v\n2013-04-03,\xC3\xA9,1234\n2013-04-13,b,2.5\n",
     ""},
    {"a title above semicolons",
     "Sales, April\nt;k;v\n2013-04-03;\xC3\xA9;1234\n2013-04-13;b;2.5\n", ""},
    {"a header line that is named",
     "t,k,v,units\nt,k,v\n2013-04-03,\xC3\xA9,1234\n2013-04-13,b,2.5\n", "--header-line 2"},
    {"a repeated header",
     "t,k,v\n2013-04-03,\xC3\xA9,1234\n\xEF\xBB\xBF\"T\",k,v\n2013-04-13,b,2.5\n", ""},
    {"quoted line breaks",
     "t,k,v,\"a\nnote\"\n2013-04-03,\xC3\xA9,1234,\"one\r\ntwo\"\n2013-04-13,b,2.5,\n", ""},
    {"other letter case and stray spaces",
     "T ,\xC2\xA0K,V\n2013-04-03,\xC3\xA9,1234\n2013-04-13,b,2.5\n", ""},
    {"an exact name beside another", "t,k,v,V\n2013-04-03,\xC3\xA9,1234,0\n2013-04-13,b,2.5,0\n",
     ""},
    {"an empty last column", "t,k,v,\n2013-04-03,\xC3\xA9,1234,\n2013-04-13,b,2.5,\n", ""},
    {"a separator after each row, but not the header",
     "t;k;v\r\n2013-04-03;\xC3\xA9;1234;\r\n\r\nt;k;v\r\n2013-04-13;b;2.5;\r\n", ""},
    {"CR CR LF after quotes, and on some lines only",
     "t,v,k\n2013-04-03,1234,\"\xC3\xA9\"\r\r\n\r\r\n2013-04-13,2.5,b\r\r\n", ""},
    {"CR, with a blank line first", "t,k,v\r\r2013-04-03,\xC3\xA9,1234\r2013-04-13,b,2.5\r", ""},
    {"the day first, settled later", "t,k,v\n03/04/2013,\xC3\xA9,1234\n13/04/2013,b,2.5\n", ""},
    {"the month first, settled later", "t,k,v\n4/3/2013,\xC3\xA9,1234\n4/13/2013,b,2.5\n", ""},
    {"dots", "t,k,v\n03.04.2013,\xC3\xA9,1234\n13.04.2013,b,2.5\n", ""},
    {"dots with the month first", "t,k,v\n04.03.2013,\xC3\xA9,1234\n04.13.2013,b,2.5\n",
     "--time-format mdy"},
    {"quotes that are data",
     "t\tk\tv\tw\n2013-04-03\t\xC3\xA9\t1234\t\"5\n2013-04-13\tb\t2.5\t3\"\n", "--quotes none"},
    {"a DOS end mark", "t,k,v\r\n2013-04-03,\xC3\xA9,1234\r\n2013-04-13,b,2.5\r\n\x1A", ""},
    {"a pattern", "t,k,v\n20130403,\xC3\xA9,1234\n20130413,b,2.5\n", "--time-format %Y%m%d"},
};

static void require_clean_result(const char *name, struct ending ending)
{
    REQUIRE(ending.status == 0 && strcmp(ending.out, clean_result) == 0 &&
                strstr(ending.err, "2 rows read = 2 counted") != NULL,
            "%s gave:\n%s%s", name, ending.out, ending.err);
}

START_TEST(each_form_gives_the_clean_result)
{
    file_write("in", forms[_i].input);
    require_clean_result(forms[_i].name, sill("run in " QUERY "%s", forms[_i].options));
    require_clean_result(forms[_i].name,
                         sill_piped(forms[_i].input, "run - " QUERY "%s", forms[_i].options));
}
END_TEST

static const char *const wide_encodings[] = {"UTF-16LE", "UTF-16BE", "UTF-32LE"};

START_TEST(wide_encodings_give_the_clean_result)
{
    char text[] = "\xEF\xBB\xBFt\tk\tv\r\n2013-04-03\t\xC3\xA9\t1234\r\n2013-04-13\tb\t2,5\r\n";
    const bool has_mark = _i < COUNT_OF(wide_encodings);
    file_write_encoded("in", text + (has_mark ? 0 : 3),
                       wide_encodings[_i % COUNT_OF(wide_encodings)]);
    require_clean_result("the file", sill("run in " QUERY));
}
END_TEST

START_TEST(names_match_in_any_case_and_encoding)
{
    file_write("in", "GR\xD6SSE;\x80\n\x93x\x94;1\n");
    const struct ending ending =
        sill("run in --key gr\xC3\xB6sse --agg sum:\xE2\x82\xAC --window global --temp-dir .");
    SHOWS(ENDS(0, "read as Windows-1252", ending), "\n\xE2\x80\x9Cx\xE2\x80\x9D,,,1\n");
}
END_TEST

static const struct {
    const char *input;
    int status;
    const char *message;
} refusals[] = {
    {"t,k,v\n03/04/2013,\xC3\xA9,1234\n05/04/2013,b,2.5\n", 1,
     "line 2, column 1 (\"t\"): \"03/04/2013\" could have the day or the month first"},
    {"t,k,v\n2013-04-03,\xC3\xA9,\"1,234\"\n2013-04-13,b,2\n", 1, "say which with --decimal"},
    {"t;k;v\n2013-04-03;\xC3\xA9;1.234\n2013-04-13;b;2\n", 1, "say which with --decimal"},
    {"t,k,v\n2013-04-03,\xC3\xA9,1234\n2013-04-13,b,2.5\nk,t,v\n", 1,
     "line 4: a header with other columns"},
    {"t,k,V,V\n2013-04-03,\xC3\xA9,1234\n2013-04-13,b,2.5\n", 1, "2 columns called \"v\""},
    {"t^k^v\n2013-04-03^\xC3\xA9^1234\n2013-04-13^b^2.5\n", 2, "--separator"},
    {"Sales\nt,k,vv\n2013-04-03,\xC3\xA9,1234\n2013-04-13,b,2.5\n", 2,
     "its line 2 names \"t\", \"k\", \"vv\""},
    {"t\tk\tv\n2013-04-03\ta\t1.234\n2013-04-03\ta\t5.678\n2013-04-13\tb\t2,5\n", 1,
     "line 4, column 3 (\"v\"): \"2,5\" has a decimal comma, but earlier rows such as 1.234"},
    {"t,k,v\n04.03.2013,a,1\n04.13.2013,b,2\n", 1, "say which with --time-format mdy or dmy"},
    {"t\tk\tv\n2013-04-03\t\"5 inch\t1\n2013-04-04\tb\t1\n2013-04-13\t3\"\t2\n", 1,
     "--quotes double or none"},
    {"sep=,\nt,k,v\r2013-04-03,a,1\r2013-04-13,b,2\r", 1, "some lines end in CR and some in LF"},
    {"{\n \"t\": \"2013-04-03\", \"k\": \"a\",\n \"v\": oops,\n \"parts\": [\n  {\"t\": "
     "\"2013-04-13\", \"k\": \"b\", \"v\": 2}\n ]\n}\n",
     1, "line 3, column 7"},
    {"PK\x03\x04\x14", 1, "is a workbook"},
    {"(\xB5/\xFD", 1, "zstd"},
    {"\xFF\xFEt", 1, "is not valid UTF-16LE"},
};

START_TEST(a_doubt_about_the_whole_input_ends_the_run_despite_bad_rows)
{
    file_write("in", refusals[_i].input);
    ENDS(refusals[_i].status, refusals[_i].message, sill("run in " QUERY "--bad-rows bad"));
    ENDS(refusals[_i].status, refusals[_i].message, sill_piped(refusals[_i].input, "run - " QUERY));
}
END_TEST

static const struct {
    const char *input;
    const char *message;
} bad_rows[] = {
    {"t,k,v\n13/04/2013,\xC3\xA9,1234\n04/13/2013,b,2.5\n",
     "line 3, column 1 (\"t\"): \"04/13/2013\" has the month first"},
    {"t,k,v\n2013-04-03,\xC3\xA9,1.5\n2013-04-13,b,\"2,5\"\n", "has a decimal comma, but"},
    {"t;k;v\n2013-04-03;\xC3\xA9;1,5\n2013-04-13;b;2.5\n", "has a decimal point, but"},
    {"t,k,v\n2013-04-03,\xC3\xA9,1234\n2013-04-13,b,2,5\n", "the row has 4 fields"},
    {"t,k,v,w\n2013-04-03,a,2,5,\n2013-04-13,b,2,\n", "line 2, column 5: the row has 5 fields"},
    {"t,k,v,w\n2013-04-03,a,2,5,\n", "line 2, column 5: the row has 5 fields"},
    {"t,k,v,w\n2013-04-03,a,2,\n2013-04-03,a,2,5,\n2013-04-03,a,2,5,\n", "line 3, column 5"},
    {"t,k,v\n2013-04-03,a,1,\n2013-04-03,a,1,\n2013-04-03,a,1,\n2013-04-03,1,\n",
     "line 5, column 4: the row has one field fewer than the first"},
    {"t,k,v\r\r\n2013-04-03,a,1\r\r\n2013-04-13,b,x\r\r\n", "line 3, column 3"},
    {"t,k,v\n2013-04-03,\xC3\xA9,\"12,34,5\"\n2013-04-13,b,2.5\n", "is not a number"},
    {"t,k,v\n2013-04-03,\xC3\xA9,12 kg\n2013-04-13,b,2.5\n", "is not a number"},
    {"t,k,v\n2013-04-03,\xC3\xA9,(12)\n2013-04-13,b,2.5\n", "is not a number"},
    {"t,k,v\n20130403,\xC3\xA9,1234\n2013-04-13,b,2.5\n", "say which with --time-format"},
    {"t,k,v\n2013040310,\xC3\xA9,1234\n", "say which with --time-format"},
    {"{t},t,k,v\n1,2013-04-03,a,1\n", "if this is CSV, give --separator"},
    {"t,k,v\n2013-04-03,\xC3\xA9,1234\n2013-04-13,b,2.5\nTotal,,1236.5\n",
     "\"Total\" is not a time"},
};

START_TEST(a_row_that_could_be_misread_is_a_bad_row)
{
    ENDS(1, bad_rows[_i].message, sill_piped(bad_rows[_i].input, "run - " QUERY));
}
END_TEST

START_TEST(without_a_time_filler_is_still_no_row_and_no_row_is_the_header)
{
    const char *const input = "Title,,\nk,v,w\na,1,\n,,\nK,v,w\nb,2,\n";
    ENDS(0, "2 rows read", sill_piped(input, "run - --key k --window global --temp-dir ."));
    ENDS(0, "2 rows read", sill_piped(input, "run - --window global --temp-dir ."));
    ENDS(2, "has no column \"a\"", sill_piped(input, "run - --key a --window global --temp-dir ."));
    ENDS(0, "2 rows read", sill_piped("k\nk\nj\n", "run - --key k --window global --temp-dir ."));
}
END_TEST

#define UNTIMED "run - --window global --temp-dir . "

START_TEST(without_a_time_a_doubtful_header_is_named)
{
    ENDS(1, "line 4: a header with other", sill_piped("k,c\na,x\n\nc,k\ny,b\n", UNTIMED "--key k"));
    ENDS(0, "3 rows read", sill_piped("k,c\na,x\nc,k\ny,b\n", UNTIMED "--key k --header-line 1"));
    ENDS(1, "line 3: a header with other", sill_piped("By,k\n\nk,v\na,1\n", UNTIMED "--key k"));
    ENDS(0, "2 rows read", sill_piped("k,v\nk,1\na,k\n", UNTIMED "--key k"));
    ENDS(0, "line 2 repeats the header", sill_piped("a,b\nA,B\nc,d\n", UNTIMED "--key a"));
    ENDS(0, "line 1, which starts with \"Sales\", is taken for the header",
         sill_piped("Sales\nk;v\na;1\n", UNTIMED));
    ENDS(0, "2 rows read", sill_piped("k\r\na\r\nb\r\n\x1A", UNTIMED "--key k"));
}
END_TEST

START_TEST(a_lone_column_cannot_hide_rows_behind_carriage_returns)
{
    ENDS(1, "line 3: some lines end in CR and some in LF",
         sill_piped("k\na\nb\rc\n", UNTIMED "--key k --bad-rows bad"));
    SHOWS(SUCCEEDS(sill_piped("k\n\"b\rc\"\r\n", UNTIMED "--key k")), "\n\"b\rc\",,,1\n");
}
END_TEST

START_TEST(a_quoted_line_break_is_the_same_under_any_line_ending)
{
    static const char *const endings[] = {"\n", "\r\n", "\r\r\n", "\r"};
    for (const char *const *end = endings; end < endings + COUNT_OF(endings); end++) {
        FILE *file = file_create("in");
        (void)fprintf(file, "k%s\"a%s%sb\"%s\"a\n\nb\"", *end, *end, *end, *end);
        file_close(file);
        ck_assert_str_eq(SUCCEEDS(sill("run in --key k --window global --temp-dir .")).out,
                         "k,window_start,window_end,count\n\"a\n\nb\",,,2\n");
    }
}
END_TEST

START_TEST(a_decimal_point_that_no_row_bears_out_is_told)
{
    static const char warning[] =
        "column \"v\": the likes of 1.234 are taken to have a decimal point";
    file_write("in", "k\tv\na\t1.234\na\t987\na\t-12.500\n");
    ENDS(0, warning, sill("run in --window global --temp-dir . --agg sum:v"));
    static const char *const quiet[][2] = {
        {"12.500", "--decimal point"}, {"-0.500", ""}, {"1.2e3", ""}};
    for (int i = 0; i < COUNT_OF(quiet); i++) {
        FILE *file = file_create("in");
        (void)fprintf(file, "k\tv\na\t1.234\na\t%s\n", quiet[i][0]);
        file_close(file);
        const struct ending ending =
            sill("run in --window global --temp-dir . --agg sum:v %s", quiet[i][1]);
        ck_assert_ptr_null(strstr(SUCCEEDS(ending).err, "warning"));
    }

    struct child live = child_start(-1, UNTIMED "--agg sum:v --state state --checkpoint-every 1");
    child_send(&live, "v\n1.234\n");
    await_checkpoint(&live, "state", 1);
    child_send(&live, "2.5\n");
    ENDS(0, warning, child_finish(&live));
}
END_TEST

START_TEST(a_quoted_line_break_between_tabs_can_be_insisted_on)
{
    const char *const input = "k\tv\na\t\"one\ntwo\tthree\"\n";
    ENDS(1, "--quotes double or none", sill_piped(input, UNTIMED "--key k"));
    ENDS(0, "1 row read", sill_piped(input, UNTIMED "--key k --quotes double"));
    ENDS(0, "1 row read", sill_piped("k\tv\na\t\"one\ntwo\"\n", UNTIMED "--key k"));
}
END_TEST

START_TEST(copied_rows_keep_the_line_that_names_their_separator)
{
    file_write("in", "sep=^\nt^k^v\n2013-04-13^b^1\n2013-04-03^a^1\n");
    ENDS(0, "1 late", sill("run in " QUERY "--delay 0s --late-output late"));
    ENDS(0, "1 row read = 1 counted", sill("run late " QUERY));
}
END_TEST

/* The row that settles it lies beyond what is kept in memory, so a file is read twice. */
START_TEST(a_file_is_searched_to_its_end_and_a_pipe_is_not)
{
    FILE *file = file_create("in");
    (void)fputs("t;k;v;note\n03/04/2013;\xC3\xA9;1.234;\n", file);
    for (int row = 0; row < 100; row++) {
        (void)fprintf(file, "03/04/2013;\xC3\xA9;;%100000s\n", "");
    }
    (void)fputs("13/04/2013;b;2,5;\n", file);
    file_close(file);
    char *contents = file_read("in");
    if (_i == 0) {
        ENDS(1, "dmy or mdy", sill_piped(contents, "run - " QUERY));
    } else if (_i == 1) {
        file_write("in", "");
        file_append_gzip("in", contents);
    } else {
        file_write_encoded("in", contents, "UTF-16");
    }
    free(contents);
    ck_assert_str_eq(ENDS(0, "102 rows read", sill("run in " QUERY)).out, clean_result);
}
END_TEST

static const char *const wrong_options[][2] = {
    {"--time-format dym", "or a pattern"},
    {"--time-format %d/%m", "a pattern with a year"},
    {"--time-format %d/%M/%Y", "a pattern with a month"},
    {"--time-format %Y%q", "a pattern of"},
    {"--time-format %F_%I", "%I and %p together"},
    {"--separator ;;", "one ASCII character"},
    {"--decimal dot", "point"},
    {"--encoding utf-9", "iconv -l"},
    {"--header-line 0", "from 1"},
    {"--max-skew 0", "above 0"},
    {"--window global --idle-timeout 1s", "--early"},
};

START_TEST(wrong_options_are_explained)
{
    ENDS(2, wrong_options[_i][1], sill("run in " QUERY "%s", wrong_options[_i][0]));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("saved");
    TCase *tests = cli_case(suite, "forms");
    tcase_add_loop_test(tests, each_form_gives_the_clean_result, 0, COUNT_OF(forms));
    tcase_add_loop_test(tests, wide_encodings_give_the_clean_result, 0,
                        COUNT_OF(wide_encodings) + 2);
    tcase_add_test(tests, names_match_in_any_case_and_encoding);
    tcase_add_loop_test(tests, a_doubt_about_the_whole_input_ends_the_run_despite_bad_rows, 0,
                        COUNT_OF(refusals));
    tcase_add_loop_test(tests, a_row_that_could_be_misread_is_a_bad_row, 0, COUNT_OF(bad_rows));
    tcase_add_test(tests, without_a_time_filler_is_still_no_row_and_no_row_is_the_header);
    tcase_add_test(tests, without_a_time_a_doubtful_header_is_named);
    tcase_add_test(tests, a_lone_column_cannot_hide_rows_behind_carriage_returns);
    tcase_add_test(tests, a_quoted_line_break_is_the_same_under_any_line_ending);
    tcase_add_test(tests, a_decimal_point_that_no_row_bears_out_is_told);
    tcase_add_test(tests, a_quoted_line_break_between_tabs_can_be_insisted_on);
    tcase_add_test(tests, copied_rows_keep_the_line_that_names_their_separator);
    tcase_add_loop_test(tests, a_file_is_searched_to_its_end_and_a_pipe_is_not, 0, 3);
    tcase_add_loop_test(tests, wrong_options_are_explained, 0, COUNT_OF(wrong_options));
    return suite;
}
