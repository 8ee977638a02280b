#include "escape.h"

#include <ctype.h>
#include <stdlib.h>

#include "utf8.h"

enum {
    CHARACTER_SIZE_MAX = 4,
    EXCERPT_BYTES_MAX = 60 /* Fits an excerpt even if every byte needs escaping. */
};

static const char hex_digits[] = "0123456789abcdef";

static bool is_control(uint32_t code)
{
    const bool reorders_text = code == 0x200E || code == 0x200F ||
                               (code >= 0x2028 && code <= 0x202E) ||
                               (code >= 0x2066 && code <= 0x2069);
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || reorders_text;
}

static bool is_printable(struct character character)
{
    return character.is_valid && !is_control(character.code);
}

/* Of the longest start that is valid. */
static size_t utf8_size(struct slice bytes)
{
    size_t at = 0;
    while (at < bytes.size) {
        const struct character character = utf8_decode(bytes.data + at, bytes.size - at);
        if (character.size == 1 && character.code >= 0x80) {
            break;
        }
        at += character.size;
    }
    return at;
}

static void add_digits(struct text *out, uint32_t value, unsigned count)
{
    while (count-- > 0) {
        text_add_char(out, hex_digits[value >> 4 * count & 0xF]);
    }
}

static void add_escape(struct text *out, char letter, uint32_t value, unsigned digits)
{
    text_add(out, (struct slice){(const char[]){'\\', letter}, 2});
    add_digits(out, value, digits);
}

void escape_for_terminal(struct text *out, struct slice bytes)
{
    for (size_t at = 0; at < bytes.size;) {
        const struct character character = utf8_decode(bytes.data + at, bytes.size - at);
        if (is_printable(character)) {
            text_add(out, (struct slice){bytes.data + at, character.size});
            at += character.size;
        } else {
            add_escape(out, 'x', (uint8_t)bytes.data[at++], 2);
        }
    }
}

/* For the gigabytes of a scan. Whether a byte of binary data is printable cannot be predicted, so
 * both forms are written, and the choice only moves the pointer. */
static void escape_each_byte(struct text *out, struct slice bytes, char also)
{
    char *to = text_reserve(out, CHARACTER_SIZE_MAX * bytes.size);
    for (size_t i = 0; i < bytes.size; i++) {
        const uint8_t byte = (uint8_t)bytes.data[i];
        const unsigned is_shown = (byte >= ' ') & (byte <= '~') & (byte != (uint8_t)also);
        to[0] = '\\';
        to[1] = 'x';
        to[2] = hex_digits[byte >> 4];
        to[3] = hex_digits[byte & 0xF];
        to[is_shown ? byte == '\\' : CHARACTER_SIZE_MAX] = (char)byte;
        to += 4 - is_shown * (3U - (byte == '\\'));
    }
    out->size = (size_t)(to - out->data);
}

void escape_reversibly(struct text *out, struct slice bytes, char also)
{
    /* A letter that turns up in binary data is an accident. Text may have been cut, though. */
    if (bytes.size - utf8_size(bytes) >= CHARACTER_SIZE_MAX) {
        escape_each_byte(out, bytes, also);
        return;
    }
    if (bytes.size == 0) {
        return;
    }
    size_t done = 0;
    for (size_t at = 0; at < bytes.size;) {
        const struct character character = utf8_decode(bytes.data + at, bytes.size - at);
        if (character.size > 1 && is_printable(character)) {
            escape_each_byte(out, (struct slice){bytes.data + done, at - done}, also);
            text_add(out, (struct slice){bytes.data + at, character.size});
            done = at + character.size;
        }
        at += character.size;
    }
    escape_each_byte(out, (struct slice){bytes.data + done, bytes.size - done}, also);
}

bool unescape(struct text *out, struct slice typed)
{
    for (size_t at = 0; at < typed.size; at++) {
        const char *next = typed.data + at;
        const size_t left = typed.size - at;
        if (next[0] != '\\' || (left >= 2 && next[1] == '\\')) {
            text_add_char(out, next[0]);
            at += next[0] == '\\';
        } else if (left >= 4 && next[1] == 'x' && isxdigit((uint8_t)next[2]) &&
                   isxdigit((uint8_t)next[3])) {
            text_add_char(out, (char)strtol((const char[]){next[2], next[3], '\0'}, NULL, 16));
            at += 3;
        } else {
            return false;
        }
    }
    return true;
}

bool is_utf8(struct slice bytes)
{
    return utf8_size(bytes) == bytes.size;
}

void escape_as_hex_string(struct text *out, struct slice bytes)
{
    text_add_char(out, '"');
    for (size_t i = 0; i < bytes.size; i++) {
        add_digits(out, (uint8_t)bytes.data[i], 2);
    }
    text_add_char(out, '"');
}

static bool is_plain_in_json(char c)
{
    return c >= ' ' && c <= '~' && c != '"' && c != '\\';
}

void escape_for_json(struct text *out, struct slice bytes)
{
    text_add_char(out, '"');
    size_t at = 0;
    while (at < bytes.size && is_plain_in_json(bytes.data[at])) {
        at++;
    }
    text_add(out, (struct slice){bytes.data, at});
    while (at < bytes.size) {
        const struct character character = utf8_decode(bytes.data + at, bytes.size - at);
        if (!is_printable(character)) {
            add_escape(out, 'u', character.code, 4);
        } else if (character.code == '"' || character.code == '\\') {
            text_printf(out, "\\%c", bytes.data[at]);
        } else {
            text_add(out, (struct slice){bytes.data + at, character.size});
        }
        at += character.size;
    }
    text_add_char(out, '"');
}

/* The main ranges only. The C library knows them all, but its answer depends on the locale. */
static size_t columns_of(uint32_t code)
{
    static const struct {
        uint32_t first;
        uint32_t last;
        size_t columns;
    } ranges[] = {{0x0300, 0x036F, 0},  {0x1100, 0x115F, 2}, {0x200B, 0x200D, 0},
                  {0x2E80, 0xA4CF, 2},  {0xAC00, 0xD7A3, 2}, {0xF900, 0xFAFF, 2},
                  {0xFE00, 0xFE0F, 0},  {0xFF01, 0xFF60, 2}, {0x1F300, 0x1FAFF, 2},
                  {0x20000, 0x3FFFD, 2}};
    for (size_t i = 0; i < COUNT_OF(ranges) && code >= ranges[i].first; i++) {
        if (code <= ranges[i].last) {
            return ranges[i].columns;
        }
    }
    return 1;
}

size_t display_width(struct slice text)
{
    size_t width = 0;
    for (size_t at = 0; at < text.size;) {
        const struct character character = utf8_decode(text.data + at, text.size - at);
        width += columns_of(character.code);
        at += character.size;
    }
    return width;
}

struct excerpt excerpt_of(struct slice bytes)
{
    const bool cut = bytes.size > EXCERPT_BYTES_MAX;
    struct text text = {0};
    text_add_char(&text, '"');
    escape_for_terminal(&text, (struct slice){bytes.data, cut ? EXCERPT_BYTES_MAX : bytes.size});
    text_add(&text, slice_of(cut ? "...\"" : "\""));
    struct excerpt excerpt = {0};
    memcpy(excerpt.string, text.data, text.size);
    text_free(&text);
    return excerpt;
}
