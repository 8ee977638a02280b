/* Characters to and from UTF-8. */
#ifndef CLI_UTF8_H
#define CLI_UTF8_H

#include <stdint.h>

#include "text.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* A byte that starts no valid sequence is an invalid character of its own. */
struct character {
    uint32_t code;
    size_t size;
    bool is_valid;
};

/* `available` is at least 1. */
static inline struct character utf8_decode(const char *bytes, size_t available)
{
    static const uint32_t smallest_code[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint32_t lead = (uint8_t)bytes[0];
    if (lead < 0x80) {
        return (struct character){lead, 1, true};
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
    return (struct character){code, size, true};
}

static inline void utf8_add(struct text *out, uint32_t code)
{
    static const uint32_t leads[] = {0, 0xC0, 0xE0, 0xF0};
    const unsigned followers = (code >= 0x80 ? 1U : 0U) + (code >= 0x800) + (code >= 0x10000);
    text_add_char(out, (char)(leads[followers] | code >> 6 * followers));
    for (unsigned left = followers; left-- > 0;) {
        text_add_char(out, (char)(0x80 | (code >> 6 * left & 0x3F)));
    }
}

static inline bool utf8_is_valid(struct slice bytes)
{
    for (size_t at = 0; at < bytes.size;) {
        const struct character character = utf8_decode(bytes.data + at, bytes.size - at);
        if (!character.is_valid) {
            return false;
        }
        at += character.size;
    }
    return true;
}

#endif
