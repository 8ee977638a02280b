/* The --help pages, laid out from the commands' own tables. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "command.h"

/* What holds for every command. */
extern const char help_conventions[];
extern const char help_exit_statuses[];

/* Adds a paragraph to a line that has reached `indent`, and indents its other lines as far. */
void help_add_wrapped(struct text *page, struct slice paragraph, size_t indent);

bool help_is_asked_by(const char *word);
enum outcome help_print_overview(const struct program *program);
enum outcome help_print_command(const struct command *command);

#endif
