/* The --help pages, laid out from the commands' own tables. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "command.h"

bool help_is_asked_by(const char *word);
enum outcome help_print_overview(const struct command *const *commands, size_t count);
enum outcome help_print_command(const struct command *command);

#endif
