#include "record.h"

#include <stdlib.h>

#include "common/utf8.h"

void record_free(struct record *record)
{
    free(record->fields);
    text_free(&record->scratch);
}

/* Only these 32 differ from Unicode's first 256. The five without a meaning keep their number. */
static uint32_t code_in_1252(uint8_t byte)
{
    static const uint16_t codes[] = {
        0x20AC, 0x0081, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021, 0x02C6, 0x2030, 0x0160,
        0x2039, 0x0152, 0x008D, 0x017D, 0x008F, 0x0090, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022,
        0x2013, 0x2014, 0x02DC, 0x2122, 0x0161, 0x203A, 0x0153, 0x009D, 0x017E, 0x0178};
    return byte >= 0x80 && byte < 0xA0 ? codes[byte - 0x80] : byte;
}

static uint32_t code_of_hex(const char *digits)
{
    const char terminated[] = {digits[0], digits[1], digits[2], digits[3], '\0'};
    return (uint32_t)strtoul(terminated, NULL, 16);
}

/* The parser has checked every escape. Returns the size of this one. */
static size_t add_escaped(struct text *out, const char *at, const char *end)
{
    static const char letters[] = "bfnrt";
    if (at[1] != 'u') {
        const char *letter = strchr(letters, at[1]);
        text_add_char(out, (char)(letter != NULL ? "\b\f\n\r\t"[letter - letters] : at[1]));
        return 2;
    }
    const uint32_t code = code_of_hex(at + 2);
    const uint32_t next = end - at >= 12 && at[6] == '\\' && at[7] == 'u' ? code_of_hex(at + 8) : 0;
    if (code >> 10 == 0xD800 >> 10 && next >> 10 == 0xDC00 >> 10) {
        utf8_add(out, 0x10000 + ((code & 0x3FF) << 10 | (next & 0x3FF)));
        return 12;
    }
    utf8_add(out, code >= 0xD800 && code <= 0xDFFF ? 0xFFFD : code);
    return 6;
}

struct slice record_rewrite(struct record *record, const struct field *field)
{
    const bool is_1252 = !record->keeps_bytes && !utf8_is_valid(field->bytes);
    const bool has_quotes = field->spelling == SPELLING_QUOTED;
    const bool has_backslashes = field->spelling == SPELLING_BACKSLASHES;
    if (!is_1252 && !has_quotes && !has_backslashes) {
        return field->bytes;
    }
    record->has_met_1252 |= is_1252;
    struct text *out = &record->scratch;
    out->size = 0;
    const char *const end = field->bytes.data + field->bytes.size;
    for (const char *at = field->bytes.data; at < end && out->size <= FIELD_TEXT_SIZE_MAX;) {
        if (has_backslashes && *at == '\\') {
            at += add_escaped(out, at, end);
        } else if (is_1252 && (*at & 0x80) != 0) {
            utf8_add(out, code_in_1252((uint8_t)*at++));
        } else if (has_quotes && record->has_crlf && *at == '\n') {
            while (out->size > 0 && out->data[out->size - 1] == '\r') {
                out->size--;
            }
            text_add_char(out, *at++);
        } else {
            text_add_char(out, *at);
            at += has_quotes && *at == '"' ? 2 : 1;
        }
    }
    return text_slice(out);
}
