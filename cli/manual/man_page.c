/* sill(1), in the macros of man(7). */
#include "common/help.h"
#include "manual.h"

/* Left alone, these would not survive being copied into a shell. */
static const char *roff_escape(char c)
{
    static const char *const escapes[] = {
        ['\\'] = "\\e", ['-'] = "\\-", ['\''] = "\\(aq", ['~'] = "\\(ti"};
    return (unsigned char)c < COUNT_OF(escapes) ? escapes[(unsigned char)c] : NULL;
}

/* In a font that is given as B or I, or with 0 in the present one. */
static void add_roff(struct text *out, struct slice text, char font)
{
    if (font != 0) {
        text_printf(out, "\\f%c", font);
    }
    for (size_t i = 0; i < text.size; i++) {
        const char c = text.data[i];
        if (c == '.' && out->data[out->size - 1] == '\n') {
            text_add(out, slice_of("\\&")); /* Or the line would be a request. */
        }
        const char *escape = roff_escape(c);
        text_add(out, escape != NULL ? slice_of(escape) : (struct slice){&text.data[i], 1});
    }
    text_add(out, slice_of(font != 0 ? "\\fR" : ""));
}

static void add_line(struct text *out, const char *before, const char *text)
{
    text_add(out, slice_of(before));
    add_roff(out, slice_of(text), 0);
    text_add_char(out, '\n');
}

static void add_option(struct text *out, const struct option *option)
{
    if (option->section != NULL) {
        add_line(out, ".SS ", option->section);
    }
    text_add(out, slice_of(".TP\n\\fB\\-\\-"));
    add_roff(out, slice_of(option->name), 'B');
    if (option->placeholder != NULL) {
        text_add_char(out, ' ');
        add_roff(out, slice_of(option->placeholder), 'I');
    }
    add_line(out, "\n", option->help);
    if (option->fallback != NULL) {
        text_add(out, slice_of("Default: "));
        add_roff(out, slice_of(option->fallback), 'B');
        text_add(out, slice_of(".\n"));
    }
}

static void add_command(struct text *out, const struct command *command)
{
    text_printf(out, ".SH \"sill %s\"\n\\fBsill %s\\fR", command->name, command->name);
    add_line(out, " ", command->synopsis);
    add_line(out, ".PP\n", command->description);
    for (size_t i = 0; i < command->option_count; i++) {
        add_option(out, &command->options[i]);
    }
    text_add(out, slice_of(".SS Examples\n"));
    for (size_t i = 0; i < command->example_count; i++) {
        add_line(out, i > 0 ? ".PP\n" : "", command->examples[i].purpose);
        add_line(out, ".RS 2\n.EX\n", command->examples[i].command_line);
        text_add(out, slice_of(".EE\n.RE\n"));
    }
}

void manual_add_man_page(struct text *out, const struct program *program)
{
    text_add(out,
             slice_of(".TH SILL 1 \"\" \"Sill " SILL_VERSION "\" \"User Commands\"\n.nh\n.ad l\n"
                      ".SH NAME\nsill \\- aggregate events by window, and look after the "
                      "stores of stream engines\n"
                      ".SH SYNOPSIS\n\\fBsill\\fR \\fICOMMAND\\fR [options]\n.br\n"
                      "\\fBsill\\fR \\fICOMMAND\\fR \\fB\\-\\-help\\fR\n.br\n"
                      "\\fBsill \\-\\-version\\fR\n"));
    add_line(out, ".SH DESCRIPTION\n", help_conventions);
    for (size_t i = 0; i < program->count; i++) {
        text_printf(out, ".TP 12\n.B %s\n", program->commands[i]->name);
        add_line(out, "", program->commands[i]->summary);
    }
    for (size_t i = 0; i < program->count; i++) {
        add_command(out, program->commands[i]);
    }
    add_line(out, ".SH \"EXIT STATUS\"\n", help_exit_statuses);
}
