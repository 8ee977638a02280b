/* Scripts that complete commands, options, their choices, and paths. */
#include "manual.h"

enum offer {
    OFFER_NOTHING,
    OFFER_CHOICES,
    OFFER_FOLDERS,
    OFFER_FILES,
};

static enum offer offer_for_option(const struct option *option)
{
    return option->choices != NULL                    ? OFFER_CHOICES
           : strcmp(option->placeholder, "DIR") == 0  ? OFFER_FOLDERS
           : strcmp(option->placeholder, "FILE") == 0 ? OFFER_FILES
                                                      : OFFER_NOTHING;
}

static enum offer offer_for_operands(const struct command *command)
{
    return command->operand_choices != NULL                                  ? OFFER_CHOICES
           : command->synopsis[0] == '['                                     ? OFFER_NOTHING
           : slice_starts_with(slice_of(command->synopsis), slice_of("DIR")) ? OFFER_FOLDERS
                                                                             : OFFER_FILES;
}

static void add_bash_offer(struct text *out, enum offer offer, const char *choices)
{
    static const char *const actions[] = {"offer=()", NULL, "offer=(-d)", "offer=(-f)"};
    if (offer == OFFER_CHOICES) {
        text_printf(out, "offer=(-W '%s')", choices);
    } else {
        text_add(out, slice_of(actions[offer]));
    }
}

static void add_bash_command(struct text *out, const struct command *command)
{
    text_printf(out, "    %s)\n        options='--help", command->name);
    for (size_t i = 0; i < command->option_count; i++) {
        text_printf(out, " --%s", command->options[i].name);
    }
    text_add(out, slice_of("'\n        case $option in\n"));
    for (size_t i = 0; i < command->option_count; i++) {
        const struct option *option = &command->options[i];
        if (option->placeholder != NULL) {
            text_printf(out, "        --%s) ", option->name);
            add_bash_offer(out, offer_for_option(option), option->choices);
            text_add(out, slice_of(" ;;\n"));
        }
    }
    text_add(out, slice_of("        *) "));
    add_bash_offer(out, offer_for_operands(command), command->operand_choices);
    text_add(out, slice_of(" ;;\n        esac\n        ;;\n"));
}

void manual_add_bash_completion(struct text *out, const struct program *program)
{
    text_add(out, slice_of("# Completion of sill for bash, written by `sill completion bash`.\n"
                           "# shellcheck shell=bash\n"
                           "_sill() {\n"
                           "    local word=$2 option=${COMP_WORDS[COMP_CWORD - 1]} options='--help "
                           "--version' offer=()\n"
                           "    # Bash splits --name=value into three words.\n"
                           "    if [[ $option == = ]]; then\n"
                           "        option=${COMP_WORDS[COMP_CWORD - 2]}\n"
                           "    fi\n"
                           "    local command=${COMP_WORDS[1]}\n"
                           "    if ((COMP_CWORD == 1)); then\n"
                           "        command=help\n"
                           "    fi\n"
                           "    case $command in\n"
                           "    help) offer=(-W '"));
    for (size_t i = 0; i < program->count; i++) {
        text_printf(out, "%s%s", i > 0 ? " " : "", program->commands[i]->name);
    }
    text_add(out, slice_of("') ;;\n"));
    for (size_t i = 0; i < program->count; i++) {
        add_bash_command(out, program->commands[i]);
    }
    text_add(out,
             slice_of("    esac\n"
                      "    if [[ $word == -* ]]; then\n"
                      "        offer=(-W \"$options\")\n"
                      "    fi\n"
                      "    COMPREPLY=()\n"
                      "    if ((${#offer[@]} > 0)); then\n"
                      "        mapfile -t COMPREPLY < <(compgen \"${offer[@]}\" -- \"$word\")\n"
                      "    fi\n"
                      "    if [[ ${offer[0]:-} == -[df] ]]; then\n"
                      "        compopt -o filenames\n"
                      "    elif [[ ${COMPREPLY[0]:-} == *: ]]; then\n"
                      "        compopt -o nospace\n"
                      "    fi\n"
                      "}\n"
                      "complete -F _sill sill\n"));
}

/* For a part of a specification in single quotes. */
static void add_zsh_words(struct text *out, struct slice words)
{
    for (size_t i = 0; i < words.size; i++) {
        const char c = words.data[i];
        text_add(out, slice_of(c == '\'' ? "'\\'" : strchr("[]:\\", c) != NULL ? "\\" : ""));
        text_add_char(out, c);
    }
}

static void add_zsh_offer(struct text *out, enum offer offer, const char *choices)
{
    static const char *const actions[] = {" ", NULL, "_files -/", "_files"};
    if (offer != OFFER_CHOICES) {
        text_printf(out, ":%s", actions[offer]);
    } else if (strchr(choices, ':') != NULL) { /* More is to follow the colon. */
        text_add(out, slice_of(":compadd -S \"\" "));
        add_zsh_words(out, slice_of(choices));
    } else {
        text_printf(out, ":(%s)", choices);
    }
}

static struct slice first_sentence(const char *help)
{
    const char *end = strstr(help, ". ");
    return (struct slice){help, end != NULL ? (size_t)(end - help) : strlen(help) - 1};
}

static void add_zsh_command(struct text *out, const struct command *command)
{
    text_printf(out, "%s)\n    _arguments -S '--help[Show options and examples]'", command->name);
    for (size_t i = 0; i < command->option_count; i++) {
        const struct option *option = &command->options[i];
        text_printf(out, " \\\n        '%s--%s%s[", option->is_list ? "*" : "", option->name,
                    option->placeholder != NULL ? "=" : "");
        add_zsh_words(out, first_sentence(option->help));
        text_add_char(out, ']');
        if (option->placeholder != NULL) {
            text_add_char(out, ':');
            add_zsh_words(out, slice_of(option->placeholder));
            add_zsh_offer(out, offer_for_option(option), option->choices);
        }
        text_add_char(out, '\'');
    }
    if (offer_for_operands(command) != OFFER_NOTHING) {
        text_add(out, slice_of(" \\\n        '*:operand"));
        add_zsh_offer(out, offer_for_operands(command), command->operand_choices);
        text_add_char(out, '\'');
    }
    text_add(out, slice_of("\n    ;;\n"));
}

void manual_add_zsh_completion(struct text *out, const struct program *program)
{
    text_add(out, slice_of("#compdef sill\n"
                           "# Completion of sill for zsh, written by `sill completion zsh`.\n"
                           "local -a subcommands=(\n"));
    for (size_t i = 0; i < program->count; i++) {
        text_printf(out, "    '%s:", program->commands[i]->name);
        add_zsh_words(out, slice_of(program->commands[i]->summary));
        text_add(out, slice_of("'\n"));
    }
    text_add(out, slice_of(")\n"
                           "if ((CURRENT == 2)) || [[ $words[2] == help ]]; then\n"
                           "    if [[ $PREFIX == -* ]]; then\n"
                           "        compadd -- --help --version\n"
                           "    else\n"
                           "        _describe command subcommands\n"
                           "    fi\n"
                           "    return\n"
                           "fi\n"
                           "shift words\n"
                           "((CURRENT--))\n"
                           "case $words[1] in\n"));
    for (size_t i = 0; i < program->count; i++) {
        add_zsh_command(out, program->commands[i]);
    }
    text_add(out, slice_of("esac\n"));
}
