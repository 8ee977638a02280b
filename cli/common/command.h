/* A subcommand as data. Its one table of options drives parsing, help, the man page and
 * completion alike. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "report.h"

struct option {
    const char *name;        /* Without the dashes. */
    const char *placeholder; /* What its value is called, such as FILE; NULL if it takes none. */
    const char *help;
    const char *fallback; /* The value when it is not given, or NULL. */
    const char *section;  /* If set, a heading for this option and those after it. */
    const char *choices;  /* The values that a shell offers, with spaces between them, or NULL. */
    bool is_list;         /* Given twice, the values join with a comma. Otherwise the last wins. */
    bool may_be_empty;
};

struct example {
    const char *purpose;
    const char *command_line;
};

struct arguments;

struct command {
    const char *name;
    const char *summary;
    const char *synopsis;
    const char *operand_choices; /* As an option's. Without them, a shell offers paths. */
    const char *description;
    const struct option *options;
    size_t option_count;
    const struct example *examples;
    size_t example_count;
    enum outcome (*execute)(const struct arguments *arguments);
};

struct program {
    const struct command *const *commands;
    size_t count;
};

struct arguments {
    const struct program *program;
    const struct command *command;
    char **values; /* By index in the option table: NULL if absent, "" for a bare flag. */
    const char **operands;
    size_t operand_count;
    bool wants_help;
};

extern const struct command run_command;
extern const struct command inspect_command;
extern const struct command scan_command;
extern const struct command verify_command;
extern const struct command dump_command;
extern const struct command load_command;
extern const struct command export_command;
extern const struct command restore_command;
extern const struct command crashtest_command;
extern const struct command bench_command;
extern const struct command man_command;
extern const struct command completion_command;

/* Parses the words after the subcommand's name, and prints its help or executes it. */
enum outcome command_main(const struct program *program, const struct command *command,
                          char *const *words, size_t word_count);

/* Which of its choices an option's value is. */
enum outcome arguments_choose(const struct arguments *arguments, size_t option, size_t *index);

/* Reports that an option's value is not what `expected` describes. */
void arguments_reject(const struct arguments *arguments, size_t option, const char *expected);
#define FAIL_VALUE(arguments, option, expected) \
    (arguments_reject(arguments, option, expected), WRONG_USAGE)

#endif
