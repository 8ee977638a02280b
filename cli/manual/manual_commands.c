/* `sill man` and `sill completion`. */
#include "manual.h"

static enum outcome print_part(void (*add)(struct text *, const struct program *),
                               const struct arguments *arguments)
{
    struct text out = {0};
    add(&out, arguments->program);
    const enum outcome outcome = print(text_slice(&out));
    text_free(&out);
    return outcome;
}

static enum outcome print_man_page(const struct arguments *arguments)
{
    if (arguments->operand_count > 0) {
        return FAIL(WRONG_USAGE, "man takes no operand: one page covers every command");
    }
    return print_part(manual_add_man_page, arguments);
}

static enum outcome print_completion(const struct arguments *arguments)
{
    const char *shell = arguments->operand_count == 1 ? arguments->operands[0] : "";
    if (strcmp(shell, "bash") == 0) {
        return print_part(manual_add_bash_completion, arguments);
    }
    if (strcmp(shell, "zsh") == 0) {
        return print_part(manual_add_zsh_completion, arguments);
    }
    return FAIL(WRONG_USAGE, "completion needs one shell: bash or zsh");
}

static const struct example man_examples[] = {
    {"Read all of the help as a man page", "sill man | man -l -"},
};

const struct command man_command = {
    .name = "man",
    .summary = "Write the man page",
    .synopsis = "[--help]",
    .description = "Writes the page sill(1), with the options and examples of every command, as "
                   "source for man.",
    .examples = man_examples,
    .example_count = COUNT_OF(man_examples),
    .execute = print_man_page,
};

static const struct example completion_examples[] = {
    {"Complete with Tab in this bash", "source <(sill completion bash)"},
    {"The same for every zsh that has this folder in its $fpath",
     "sill completion zsh >~/.zfunc/_sill"},
};

const struct command completion_command = {
    .name = "completion",
    .summary = "Write a completion script for bash or zsh",
    .synopsis = "SHELL",
    .operand_choices = "bash zsh",
    .description = "Writes a script with which SHELL, bash or zsh, completes commands, options, "
                   "their values and paths.",
    .examples = completion_examples,
    .example_count = COUNT_OF(completion_examples),
    .execute = print_completion,
};
