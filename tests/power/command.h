/* Runs a subcommand of sill inside this process, where the recorder sees it. */
#ifndef TESTS_POWER_COMMAND_H
#define TESTS_POWER_COMMAND_H

struct exit {
    int status;
    char messages[2048];
};

/* The command line is a printf format, split at spaces, that starts with the subcommand. */
__attribute__((format(printf, 1, 2))) struct exit command_call(const char *format, ...);

#endif
