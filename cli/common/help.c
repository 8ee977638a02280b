#include "help.h"

enum {
    PAGE_WIDTH = 80,
    OPTION_HELP_COLUMN = 26
};

const char help_conventions[] =
    "Data goes to standard output, and messages to standard error. Durations look like 500ms, 10s, "
    "5m, 1h or 7d, and sizes like 64MiB.";
const char help_exit_statuses[] = "0 success, 1 bad input or I/O, 2 wrong usage, 3 damaged store.";

bool help_is_asked_by(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

void help_add_wrapped(struct text *page, struct slice paragraph, size_t indent)
{
    size_t column = indent;
    while (paragraph.data != NULL) {
        const struct slice word = slice_split(&paragraph, ' ');
        if (column > indent && column + 1 + word.size > PAGE_WIDTH) {
            text_printf(page, "\n%*s", (int)indent, "");
            column = indent;
        } else if (column > indent) {
            text_add_char(page, ' ');
            column++;
        }
        text_add(page, word);
        column += word.size;
    }
    text_add_char(page, '\n');
}

static void add_option(struct text *page, const struct option *option)
{
    if (option->section != NULL) {
        text_printf(page, "\n%s:\n", option->section);
    }
    struct text text = {0};
    text_printf(&text, "  --%s %s", option->name,
                option->placeholder != NULL ? option->placeholder : "");
    text_printf(page, "%-*s", OPTION_HELP_COLUMN, text_string(&text));

    text.size = 0;
    text_add(&text, slice_of(option->help));
    if (option->fallback != NULL) {
        text_printf(&text, " Default: %s.", option->fallback);
    }
    help_add_wrapped(page, text_slice(&text), OPTION_HELP_COLUMN);
    text_free(&text);
}

static void add_example(struct text *page, const struct example *example)
{
    text_printf(page, "  # %s\n  %s\n", example->purpose, example->command_line);
}

static enum outcome finish_page(struct text *page)
{
    text_printf(page, "\nExit status: %s\n", help_exit_statuses);
    const enum outcome outcome = print(text_slice(page));
    text_free(page);
    return outcome;
}

enum outcome help_print_overview(const struct program *program)
{
    const struct command *const *commands = program->commands;
    const size_t count = program->count;
    struct text page = {0};
    text_printf(&page, "Usage: sill COMMAND [options]\n"
                       "       sill COMMAND --help\n"
                       "       sill --version\n\nCommands:\n");
    for (size_t i = 0; i < count; i++) {
        text_printf(&page, "  %-12s%s\n", commands[i]->name, commands[i]->summary);
    }
    text_add_char(&page, '\n');
    help_add_wrapped(&page, slice_of(help_conventions), 0);
    text_printf(&page, "\nExamples:\n");
    for (size_t i = 0; i < count; i++) {
        add_example(&page, &commands[i]->examples[0]);
    }
    return finish_page(&page);
}

enum outcome help_print_command(const struct command *command)
{
    struct text page = {0};
    text_printf(&page, "Usage: sill %s %s\n\n", command->name, command->synopsis);
    help_add_wrapped(&page, slice_of(command->description), 0);
    for (size_t i = 0; i < command->option_count; i++) {
        add_option(&page, &command->options[i]);
    }
    text_printf(&page, "\nExamples:\n");
    for (size_t i = 0; i < command->example_count; i++) {
        add_example(&page, &command->examples[i]);
    }
    return finish_page(&page);
}
