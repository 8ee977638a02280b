#include "escape.h"

#include <stdint.h>

enum {
    EXCERPT_BYTES_MAX = 60
}; /* Fits an excerpt even if every byte needs escaping. */

struct character {
    uint32_t code;
    size_t size;
    bool printable;
};

static bool is_control(uint32_t code)
{
    const bool reorders_text =
        (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || reorders_text;
}

/* A byte that starts no valid sequence is an unprintable character of its own. */
static struct character decode(const char *bytes, size_t available)
{
    static const uint32_t smallest_code[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint32_t lead = (uint8_t)bytes[0];
    if (lead < 0x80) {
        return (struct character){lead, 1, !is_control(lead)};
    }
    const struct character invalid = {lead, 1, false};
    const size_t size = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC0 || lead > 0xF4 || size > available) {
        return invalid;
    }
    uint32_t code = lead & (0x7FU >> size);
    for (size_t i = 1; i < size; i++) {
        if (((uint8_t)bytes[i] & 0xC0) != 0x80) {
            return invalid;
        }
        code = code << 6 | ((uint8_t)bytes[i] & 0x3FU);
    }
    if (code < smallest_code[size] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) {
        return invalid;
    }
    return (struct character){code, size, !is_control(code)};
}

void escape_for_terminal(struct text *out, struct slice bytes)
{
    for (size_t at = 0; at < bytes.size;) {
        const struct character character = decode(bytes.data + at, bytes.size - at);
        if (character.printable) {
            text_add(out, (struct slice){bytes.data + at, character.size});
            at += character.size;
        } else {
            text_printf(out, "\\x%02x", (uint8_t)bytes.data[at++]);
        }
    }
}

void escape_for_json(struct text *out, struct slice bytes)
{
    text_add_char(out, '"');
    for (size_t at = 0; at < bytes.size;) {
        const struct character character = decode(bytes.data + at, bytes.size - at);
        if (!character.printable) {
            text_printf(out, "\\u%04x", character.code);
        } else if (character.code == '"' || character.code == '\\') {
            text_printf(out, "\\%c", bytes.data[at]);
        } else {
            text_add(out, (struct slice){bytes.data + at, character.size});
        }
        at += character.size;
    }
    text_add_char(out, '"');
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
