#include "command.h"

#include <stdlib.h>

#include "escape.h"
#include "help.h"
#include "suggest.h"

struct words {
    char *const *next;
    char *const *end;
};

static enum outcome find_option(const struct command *command, struct slice flag, size_t *index)
{
    const size_t dashes = flag.size > 1 && flag.data[1] == '-' ? 2 : 1;
    struct suggestion suggestion = {.typed = {flag.data + dashes, flag.size - dashes}};
    for (size_t i = 0; i < command->option_count; i++) {
        if (dashes == 2 && slice_is(suggestion.typed, command->options[i].name)) {
            *index = i;
            return SUCCESS;
        }
        suggestion_offer(&suggestion, slice_of(command->options[i].name));
    }
    suggestion_offer(&suggestion, slice_of("help"));
    return FAIL(WRONG_USAGE, "%s has no option %s%s", command->name, excerpt_of(flag).string,
                suggestion_hint(&suggestion, "--", "--help lists them").string);
}

static void set_value(struct arguments *arguments, size_t index, const char *value)
{
    char *earlier = arguments->values[index];
    struct text text = {0};
    if (earlier != NULL && arguments->command->options[index].is_list) {
        text_printf(&text, "%s,", earlier);
    }
    text_add(&text, slice_of(value));
    text_add_char(&text, '\0');
    free(earlier);
    arguments->values[index] = text.data;
}

/* Takes --name, --name=value or --name value. */
static enum outcome take_option(struct arguments *arguments, const char *word, struct words *words)
{
    struct slice attached = slice_of(word);
    size_t index = 0;
    TRY(find_option(arguments->command, slice_split(&attached, '='), &index));
    const struct option *option = &arguments->command->options[index];
    if (option->placeholder == NULL) {
        if (attached.data != NULL) {
            return FAIL(WRONG_USAGE, "--%s takes no value", option->name);
        }
        set_value(arguments, index, "");
        return SUCCESS;
    }
    const char *value = attached.data;
    if (value == NULL && words->next < words->end && strncmp(*words->next, "--", 2) != 0) {
        value = *words->next++;
    }
    if (value == NULL || (value[0] == '\0' && !option->may_be_empty)) {
        return FAIL(WRONG_USAGE, "--%s needs a value: --%s %s", option->name, option->name,
                    option->placeholder);
    }
    set_value(arguments, index, value);
    return SUCCESS;
}

static enum outcome parse(struct arguments *arguments, struct words words)
{
    bool only_operands = false;
    while (words.next < words.end && !arguments->wants_help) {
        const char *word = *words.next++;
        if (only_operands || word[0] != '-' || word[1] == '\0') {
            arguments->operands[arguments->operand_count++] = word;
        } else if (strcmp(word, "--") == 0) {
            only_operands = true;
        } else if (help_is_asked_by(word)) {
            arguments->wants_help = true;
        } else {
            TRY(take_option(arguments, word, &words));
        }
    }
    for (size_t i = 0; i < arguments->command->option_count; i++) {
        const char *fallback = arguments->command->options[i].fallback;
        if (arguments->values[i] == NULL && fallback != NULL) {
            set_value(arguments, i, fallback);
        }
    }
    return SUCCESS;
}

enum outcome command_main(const struct program *program, const struct command *command,
                          char *const *words, size_t word_count)
{
    struct arguments arguments = {
        .program = program,
        .command = command,
        .values = allocate(command->option_count, sizeof(char *)),
        .operands = allocate(word_count, sizeof(char *)),
    };
    enum outcome outcome = parse(&arguments, (struct words){words, words + word_count});
    if (outcome == SUCCESS) {
        outcome = arguments.wants_help ? help_print_command(command) : command->execute(&arguments);
    }
    for (size_t i = 0; i < command->option_count; i++) {
        free(arguments.values[i]);
    }
    free(arguments.values);
    free(arguments.operands);
    return outcome;
}

enum outcome arguments_choose(const struct arguments *arguments, size_t option, size_t *index)
{
    const struct option *described = &arguments->command->options[option];
    struct suggestion suggestion = {.typed = slice_of(arguments->values[option])};
    *index = 0;
    for (struct slice rest = slice_of(described->choices); rest.data != NULL; ++*index) {
        const struct slice choice = slice_split(&rest, ' ');
        if (slice_equal(choice, suggestion.typed)) {
            return SUCCESS;
        }
        suggestion_offer(&suggestion, choice);
    }
    return FAIL(WRONG_USAGE, "--%s needs one of %s, not %s%s", described->name, described->choices,
                excerpt_of(suggestion.typed).string,
                suggestion_hint(&suggestion, "", "--help explains them").string);
}

void arguments_reject(const struct arguments *arguments, size_t option, const char *expected)
{
    report("--%s needs %s, not %s", arguments->command->options[option].name, expected,
           excerpt_of(slice_of(arguments->values[option])).string);
}
