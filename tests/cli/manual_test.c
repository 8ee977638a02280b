/* What holds for every command, and the man page and completions in the programs that read them. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "writer.h"

/* Each writes to standard output. */
static const char *const command_lines[] = {
    "run flights.csv.gz --window global --temp-dir .",
    "inspect store",
    "scan store",
    "verify store",
    "dump store",
    "load loaded --input store.dump --json",
    "export store exported --json",
    "restore store --into restored --json",
    "crashtest . --rounds 1",
    "bench --events 1000 --memory 1MiB --temp-dir .",
    "man",
    "completion bash",
};

static void write_store(void)
{
    const struct writer writer = writer_open("store", 0);
    put_many(writer_table(&writer, "t", SILL_RULE_REPLACE, 0, 0), 0, 1000, 500);
    writer_checkpoint(&writer, 1, "");
    writer_close(&writer);
}

START_TEST(every_command_has_help_and_suggests_a_mistyped_flag)
{
    const char *list = strstr(SUCCEEDS(sill("--help")).out, "Commands:\n");
    int count = 0;
    for (list = strchr(list, '\n'); list[1] == ' '; list = strchr(list + 1, '\n')) {
        count++;
    }
    ck_assert_int_eq(count, COUNT_OF(command_lines));
    for (int i = 0; i < count; i++) {
        const struct ending ending = SUCCEEDS(sill("%s --help", command_lines[i]));
        ck_assert_str_eq(ending.err, "");
        SHOWS(ending, "Examples:\n  # ");
        for (const char *line = ending.out; *line != '\0'; line = strchr(line, '\n') + 1) {
            REQUIRE(strcspn(line, "\n") <= 80, "too wide: %.100s", line);
        }
        ck_assert_str_eq(
            ENDS(2, "did you mean \"--help\"?", sill("%s --hlep", command_lines[i])).out, "");
    }
}
END_TEST

START_TEST(a_closed_pipe_is_exit_1_for_every_command)
{
    write_store();
    SUCCEEDS(sill("dump store --output store.dump"));
    int ends[2];
    ck_assert_int_eq(pipe2(ends, O_CLOEXEC), 0);
    close(ends[0]);
    for (int i = 0; i < COUNT_OF(command_lines); i++) {
        test_context("%s", command_lines[i]);
        struct child child = child_start(ends[1], "%s", command_lines[i]);
        ENDS(1, "standard output", child_finish(&child));
    }
    close(ends[1]);
}
END_TEST

START_TEST(a_stop_request_is_exit_1_too)
{
    write_store();
    int ends[2];
    ck_assert_int_eq(pipe2(ends, O_CLOEXEC), 0);
    struct child child = child_start(ends[1], "scan store");
    ck_assert_int_eq(read(ends[0], &(char){0}, 1), 1);
    kill(child.pid, SIGTERM);
    ENDS(1, "stopped", child_finish(&child));
    close(ends[0]);
    close(ends[1]);
}
END_TEST

START_TEST(the_man_page_is_clean_and_has_every_option)
{
    require_shell("if mandoc -T lint -W warning " SHARE_PATH "/man/man1/sill.1 2>&1 |\n"
                  "    grep -v 'missing date'; then exit 1; fi\n"
                  "mandoc -T ascii " SHARE_PATH "/man/man1/sill.1 | sed 's/.\\x08//g' >page\n"
                  "for command in $(\"$SILL\" --help | sed -n '/^Commands/,/^$/s/^  "
                  "\\([a-z]*\\).*/\\1/p'); do\n"
                  "    \"$SILL\" $command --help | grep -o -e '^  --[a-z-]*' -e '^  sill .*'\n"
                  "done >wanted\n"
                  "test $(wc -l <wanted) -gt 80\n"
                  "while read -r line; do grep -qF -e \"$line\" page || { echo \"no $line\"; exit "
                  "1; }; done <wanted");
}
END_TEST

START_TEST(bash_and_zsh_complete_at_a_prompt)
{
    require_shell("python3 " SOURCE_PATH "/press_tab.py " SHARE_PATH);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("manual");
    TCase *tests = cli_case(suite, "manual");
    tcase_add_test(tests, every_command_has_help_and_suggests_a_mistyped_flag);
    tcase_add_test(tests, a_closed_pipe_is_exit_1_for_every_command);
    tcase_add_test(tests, a_stop_request_is_exit_1_too);
    tcase_add_test(tests, the_man_page_is_clean_and_has_every_option);
    tcase_add_test(tests, bash_and_zsh_complete_at_a_prompt);
    return suite;
}
