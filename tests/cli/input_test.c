/* Reading CSV and gzip, and what a bad row is told. */
#include <stdlib.h>
#include <unistd.h>

#include "harness.h"

#define SUM_BY_KEY "--key k --window global --agg sum:v --temp-dir ."
#define HEADER "k,window_start,window_end,sum_v\n"

static const struct {
    const char *input;
    const char *output;
} readable[] = {
    {"k,v\nb,1\na,2\nb,3\n", HEADER "a,,,2\nb,,,4\n"},
    {"k,v\r\na,1\r\n\r\na,2\r\n", HEADER "a,,,3\n"},
    {"v,k\r\n1,a\r\n2,\"a\"\r\n4,a", HEADER "a,,,7\n"},
    {"\xEF\xBB\xBF\"k\",\"v\"\n\n\"a\",\"1\"", HEADER "a,,,1\n"},
    {"k,v\n\"a,b\",1\n\"say \"\"hi\"\"\",2\n\"two\r\nlines\",3\n5\" disk,4\n",
     HEADER "\"5\"\" disk\",,,4\n\"a,b\",,,1\n\"say \"\"hi\"\"\",,,2\n\"two\r\nlines\",,,3\n"},
    {"k,v\n,1\n\"\",2\n \t,4\n", HEADER ",,,3\n \t,,,4\n"},
    {"k,v\n\xC3\xA9,1\nz,2\nZ,3\n", HEADER "Z,,,3\nz,,,2\n\xC3\xA9,,,1\n"},
    {"k,v\n", HEADER},
};

START_TEST(csv_reads_the_same_from_a_file_a_gzip_and_a_pipe)
{
    file_write("plain.gz", readable[_i].input);
    file_append_gzip("packed.csv", readable[_i].input);
    const char *expected = readable[_i].output;
    ck_assert_str_eq(SUCCEEDS(sill("run plain.gz " SUM_BY_KEY)).out, expected);
    ck_assert_str_eq(SUCCEEDS(sill("run packed.csv " SUM_BY_KEY)).out, expected);

    /* Byte by byte, so that reads end inside quotes and line ends. */
    struct child child = child_start(-1, "run - " SUM_BY_KEY);
    for (const char *at = readable[_i].input; *at != '\0'; at++) {
        child_send(&child, (const char[]){*at, '\0'});
        sleep_us(2000);
    }
    ck_assert_str_eq(SUCCEEDS(child_finish(&child)).out, expected);
}
END_TEST

static const struct {
    const char *input;
    const char *message;
} unreadable[] = {
    {"k,v\na,1\nb,x\n", "in.csv, line 3, column 2 (\"v\"): \"x\" is not a number"},
    {"k,v\n\"a\nb\",1\n\nb,1.2.3\n", "in.csv, line 5, column 2"},
    {"k,v\na,1e999\n", "line 2, column 2 (\"v\"): \"1e999\" is too large"},
    {"k,v\na,9223372036854775808\n", "is an integer of over 64 bits"},
    {"k,v\na,-\n", "is not a number"},
    {"k,v\na,1e\n", "is not a number"},
    {"k,v\na,\x1B[2J\n", "\"\\x1b[2J\" is not a number"},
    {"k,v\na\n", "line 2, column 2 (\"v\"): the row has 1 field, but the header has 2"},
    {"k,v\na,1,2\n", "line 2, column 3: the row has 3 fields, but the header has 2"},
    {"k,v\na,\"1\nb,2\n", "line 2, column 2 (\"v\"): the quote that opens this field is never"},
    {"k,v\n\"a\"b,1\n", "line 2, column 1 (\"k\"): text follows the closing quote"},
    {"k,v,k\na,1,b\n", "in.csv has 2 columns called \"k\""},
    {"", "in.csv is empty"},
};

START_TEST(bad_input_is_named_by_file_line_and_column)
{
    file_write("in.csv", unreadable[_i].input);
    ENDS(1, unreadable[_i].message, sill("run in.csv " SUM_BY_KEY));
}
END_TEST

START_TEST(windows_that_fired_before_a_bad_row_are_written)
{
    file_write("in.csv", "t\n2020-01-01\n2020-01-02\nsoon\n");
    const struct ending ending =
        ENDS(1, "line 4", sill("run in.csv --time t --window tumbling:1d --delay 0 --temp-dir ."));
    ck_assert_str_eq(ending.out, "window_start,window_end,count\n"
                                 "2020-01-01T00:00:00Z,2020-01-02T00:00:00Z,1\n");
}
END_TEST

START_TEST(each_of_several_inputs_has_its_own_header)
{
    file_write("a.csv", "k,v\na,1");
    file_append_gzip("b.gz", "v,extra,k\n2,,a\n4");
    file_append_gzip("b.gz", "0,,b\n");
    const struct ending ending = sill_piped("k,v\nb,2\n", "run a.csv - b.gz " SUM_BY_KEY);
    ck_assert_str_eq(ENDS(0, "4 rows read", ending).out, HEADER "a,,,3\nb,,,42\n");
}
END_TEST

START_TEST(a_gzip_cut_anywhere_is_an_error)
{
    file_append_gzip("in.gz", "k,v\na,1\nb,2\n");
    for (off_t size = (off_t)file_size("in.gz") - 1; size >= 2; size--) {
        ck_assert_int_eq(truncate("in.gz", size), 0);
        ENDS(1, "in.gz: the gzip data is cut off", sill("run in.gz " SUM_BY_KEY));
    }
}
END_TEST

START_TEST(a_gzip_with_a_wrong_checksum_is_an_error)
{
    file_append_gzip("in.gz", "k,v\na,1\n");
    FILE *file = fopen("in.gz", "r+e");
    ck_assert_int_eq(fseek(file, -8, SEEK_END), 0);
    (void)fputs("????", file);
    file_close(file);
    ENDS(1, "in.gz: the gzip data is damaged", sill("run in.gz " SUM_BY_KEY));
}
END_TEST

START_TEST(zeros_may_follow_a_gzip_but_not_lie_inside_it)
{
    file_append_gzip("in.gz", "k,v\na,1\n");
    ck_assert_int_eq(truncate("in.gz", 200000), 0);
    ck_assert_str_eq(SUCCEEDS(sill("run in.gz " SUM_BY_KEY)).out, HEADER "a,,,1\n");
    file_append_gzip("in.gz", "a,2\n");
    ENDS(1, "in.gz: the gzip data is damaged", sill("run in.gz " SUM_BY_KEY));
}
END_TEST

START_TEST(keys_sort_column_by_column_whatever_their_bytes)
{
    static const char input[] = "a,b\nx!,a\nx\1,a\nx\0,b\nx,z\nx,\0\n,x\nx,\n";
    static const char output[] =
        "a,b,window_start,window_end,count\n"
        ",x,,,1\nx,,,,1\nx,\0,,,1\nx,z,,,1\nx\0,b,,,1\nx\1,a,,,1\nx!,a,,,1\n";
    FILE *file = file_create("in.csv");
    (void)fwrite(input, 1, sizeof input - 1, file);
    file_close(file);
    const struct ending ending =
        SUCCEEDS(sill("run in.csv --key a,b --window global --temp-dir ."));
    ck_assert_mem_eq(ending.out, output, sizeof output);
}
END_TEST

START_TEST(quotes_and_commas_are_found_at_every_offset)
{
    FILE *input = file_create("in.csv");
    FILE *expected = file_create("expected.csv");
    (void)fputs("note,k,v\n", input);
    (void)fputs(HEADER, expected);
    for (int offset = 0; offset < 100; offset++) {
        (void)fprintf(input, "%*s,\"%02d\"\",\n%*s\"\"\",\"1\"\r\n", offset, "", offset, offset,
                      "");
        (void)fprintf(input, "%*s5\",%02dx,2\n", offset, "", offset);
        (void)fprintf(expected, "\"%02d\"\",\n%*s\"\"\",,,1\n%02dx,,,2\n", offset, offset, "",
                      offset);
    }
    file_close(input);
    file_close(expected);
    SUCCEEDS(sill("run in.csv " SUM_BY_KEY " --output out.csv"));
    require_same_files("out.csv", "expected.csv");
}
END_TEST

static void write_long_record(int key_size, int note_size)
{
    FILE *file = file_create("in.csv");
    (void)fprintf(file, "k,note,v\n%*s,\"%*s\",1\nb,,2\n", key_size, "a", note_size, "");
    file_close(file);
}

START_TEST(long_records_and_keys_work_up_to_their_limits)
{
    enum {
        MIB = 1 << 20
    };
    write_long_record(MIB, 3 * MIB);
    const struct ending ending = SUCCEEDS(sill("run in.csv " SUM_BY_KEY));
    ck_assert_str_eq(ending.out + strlen(HEADER) + MIB - 1, "a,,,1\nb,,,2\n");

    write_long_record(MIB + 1, 0);
    ENDS(1, "makes the key longer than its limit of 1 MiB", sill("run in.csv " SUM_BY_KEY));
    write_long_record(1, 16 * MIB);
    ENDS(1, "the record is over 16 MiB", sill("run in.csv " SUM_BY_KEY));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("input");
    TCase *tests = cli_case(suite, "csv");
    tcase_add_loop_test(tests, csv_reads_the_same_from_a_file_a_gzip_and_a_pipe, 0,
                        COUNT_OF(readable));
    tcase_add_loop_test(tests, bad_input_is_named_by_file_line_and_column, 0, COUNT_OF(unreadable));
    tcase_add_test(tests, windows_that_fired_before_a_bad_row_are_written);
    tcase_add_test(tests, each_of_several_inputs_has_its_own_header);
    tcase_add_test(tests, a_gzip_cut_anywhere_is_an_error);
    tcase_add_test(tests, a_gzip_with_a_wrong_checksum_is_an_error);
    tcase_add_test(tests, zeros_may_follow_a_gzip_but_not_lie_inside_it);
    tcase_add_test(tests, keys_sort_column_by_column_whatever_their_bytes);
    tcase_add_test(tests, quotes_and_commas_are_found_at_every_offset);
    tcase_add_test(tests, long_records_and_keys_work_up_to_their_limits);
    return suite;
}
