#include "report.h"

#include <errno.h>
#include <stdio.h>

#include "escape.h"
#include "status_line.h"

static _Thread_local struct text *held_lines;

void report_hold(struct text *lines)
{
    held_lines = lines;
}

void report_release(struct text *lines)
{
    if (lines->size > 0) {
        status_line_replace(text_slice(lines));
    }
    text_free(lines);
}

void report(const char *format, ...)
{
    struct text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);

    struct text line = {0};
    text_add(&line, slice_of("sill: "));
    escape_for_terminal(&line, text_slice(&message));
    text_add_char(&line, '\n');
    if (held_lines != NULL) {
        text_add(held_lines, text_slice(&line));
        text_free(&line);
    } else {
        report_release(&line);
    }
    text_free(&message);
}

void report_errno(const char *action, const char *name)
{
    char reason[128];
    report("cannot %s %s: %s", action, name, strerror_r(errno, reason, sizeof reason));
}

enum outcome print(struct slice text)
{
    if (fwrite(text.data, 1, text.size, stdout) != text.size || fflush(stdout) != 0) {
        return FAIL_ERRNO("write to", "standard output");
    }
    return SUCCESS;
}

enum outcome print_and_clear(struct text *text)
{
    const enum outcome outcome = print(text_slice(text));
    text->size = 0;
    return outcome;
}
