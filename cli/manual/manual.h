/* The man page and the shells' completions, laid out from the same tables as --help. */
#ifndef CLI_MANUAL_H
#define CLI_MANUAL_H

#include "common/command.h"

void manual_add_man_page(struct text *out, const struct program *program);
void manual_add_bash_completion(struct text *out, const struct program *program);
void manual_add_zsh_completion(struct text *out, const struct program *program);

#endif
