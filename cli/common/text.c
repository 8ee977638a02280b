#include "text.h"

#include <stdio.h>
#include <stdlib.h>

void *require_memory(void *memory)
{
    if (memory == NULL) {
        (void)fputs("sill: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

void *allocate(size_t count, size_t item_size)
{
    return require_memory(calloc(count > 0 ? count : 1, item_size));
}

void *reallocate(void *items, size_t count, size_t item_size)
{
    return require_memory(reallocarray(items, count > 0 ? count : 1, item_size));
}

struct slice slice_split(struct slice *rest, char separator)
{
    const struct slice whole = *rest;
    const char *found = whole.size > 0 ? memchr(whole.data, separator, whole.size) : NULL;
    if (found == NULL) {
        *rest = (struct slice){NULL, 0};
        return whole;
    }
    const size_t size = (size_t)(found - whole.data);
    *rest = (struct slice){found + 1, whole.size - size - 1};
    return (struct slice){whole.data, size};
}

void text_grow(struct text *text, size_t extra)
{
    const size_t needed = text->size + extra + 1;
    const size_t doubled = text->capacity > 0 ? 2 * text->capacity : 64;
    text->capacity = needed > doubled ? needed : doubled;
    text->data = reallocate(text->data, text->capacity, 1);
}

void text_free(struct text *text)
{
    free(text->data);
    *text = (struct text){0};
}

void text_printf(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

void text_vprintf(struct text *text, const char *format, va_list arguments)
{
    va_list trial;
    va_copy(trial, arguments);
    const int size = vsnprintf(NULL, 0, format, trial);
    va_end(trial);
    if (size > 0) {
        char *room = text_reserve(text, (size_t)size + 1);
        (void)vsnprintf(room, (size_t)size + 1, format, arguments);
        text->size += (size_t)size;
    }
}

const char *text_string(struct text *text)
{
    *text_reserve(text, 1) = '\0';
    return text->data;
}
