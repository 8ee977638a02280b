/* Makes bytes from a file or a store safe to show. Printable UTF-8 passes unchanged. */
#ifndef CLI_ESCAPE_H
#define CLI_ESCAPE_H

#include "text.h"

/* Control characters and invalid UTF-8 become \xNN. */
void escape_for_terminal(struct text *out, struct slice bytes);

/* The same, so that unescape() gives the bytes back: a backslash is doubled, and `also` is escaped
 * too. That returns false for a backslash that starts no escape. */
void escape_reversibly(struct text *out, struct slice bytes, char also);
bool unescape(struct text *out, struct slice typed);

bool is_utf8(struct slice bytes);
/* Two digits for each byte, in quotes. */
void escape_as_hex_string(struct text *out, struct slice bytes);

/* A JSON string with its quotes. A byte that is not UTF-8 becomes the code point of its value. */
void escape_for_json(struct text *out, struct slice bytes);

static inline const char *json_boolean(bool value)
{
    return value ? "true" : "false";
}

/* How many columns of a terminal escaped text takes. */
size_t display_width(struct slice text);

/* For messages: quoted, escaped and cut short if long. Use as excerpt_of(bytes).string. */
struct excerpt {
    char string[256];
};
struct excerpt excerpt_of(struct slice bytes);

#endif
