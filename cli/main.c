/* The sill command: prepares the process, and hands over to a subcommand. */
#include <fcntl.h>
#include <unistd.h>

#include "common/command.h"
#include "common/escape.h"
#include "common/help.h"
#include "common/signals.h"
#include "common/suggest.h"

static const struct command *const commands[] = {
    &run_command,       &inspect_command, &scan_command,   &verify_command,
    &dump_command,      &load_command,    &export_command, &restore_command,
    &crashtest_command, &bench_command,   &man_command,    &completion_command};
static const struct program program = {commands, COUNT_OF(commands)};

/* If the caller closed standard error, a store's file could take its number and get our messages.
 * Each filler is opened the wrong way round, so that using it still fails. */
static enum outcome occupy_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        const int access = fd == STDIN_FILENO ? O_WRONLY : O_RDONLY;
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", access) < 0) {
            return FAIL_ERRNO("open", "/dev/null");
        }
    }
    return SUCCESS;
}

static enum outcome find_command(const char *name, const struct command **command)
{
    struct suggestion suggestion = {.typed = slice_of(name)};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(name, commands[i]->name) == 0) {
            *command = commands[i];
            return SUCCESS;
        }
        suggestion_offer(&suggestion, slice_of(commands[i]->name));
    }
    suggestion_offer(&suggestion, slice_of("--help"));
    suggestion_offer(&suggestion, slice_of("--version"));
    return FAIL(WRONG_USAGE, "there is no command %s%s", excerpt_of(suggestion.typed).string,
                suggestion_hint(&suggestion, "", "sill --help lists them").string);
}

static enum outcome dispatch(char *const *words, size_t count)
{
    if (count == 0) {
        return FAIL(WRONG_USAGE, "name a command, such as run; sill --help lists them");
    }
    if (strcmp(words[0], "--version") == 0) {
        return print(slice_of("sill " SILL_VERSION "\n"));
    }
    const bool wants_help = help_is_asked_by(words[0]) || strcmp(words[0], "help") == 0;
    if (wants_help && count == 1) {
        return help_print_overview(&program);
    }
    const struct command *command = NULL;
    TRY(find_command(words[wants_help ? 1 : 0], &command));
    return wants_help ? help_print_command(command)
                      : command_main(&program, command, words + 1, count - 1);
}

int main(int argc, char **argv)
{
    signals_ignore_write_failures();
    signals_quit_on_stop_requests();
    enum outcome outcome = occupy_standard_descriptors();
    if (outcome == SUCCESS) {
        outcome = dispatch(argv + 1, argc > 0 ? (size_t)argc - 1 : 0);
    }
    return (int)outcome;
}
