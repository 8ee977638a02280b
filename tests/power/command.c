#include "power/command.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "../../cli/common/command.h"

enum {
    WORDS_MAX = 64
};

static const struct command *command_named(const char *name)
{
    static const struct command *const commands[] = {&run_command, &dump_command};
    for (size_t i = 0; name != NULL && i < COUNT_OF(commands); i++) {
        if (strcmp(commands[i]->name, name) == 0) {
            return commands[i];
        }
    }
    abort();
}

struct exit command_call(const char *format, ...)
{
    char line[4096];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    char *rest = line;
    const struct command *command = command_named(strtok_r(rest, " ", &rest));
    char *words[WORDS_MAX];
    size_t count = 0;
    while (count < WORDS_MAX && (words[count] = strtok_r(rest, " ", &rest)) != NULL) {
        count++;
    }

    /* The stream is swapped, not its descriptor, so that a sanitizer can still be heard. */
    struct exit result = {0};
    FILE *real = stderr;
    stderr = fmemopen(result.messages, sizeof result.messages - 1, "w");
    if (stderr == NULL) {
        abort();
    }
    result.status = (int)command_main(&(struct program){&command, 1}, command, words, count);
    (void)fclose(stderr);
    stderr = real;
    return result;
}
