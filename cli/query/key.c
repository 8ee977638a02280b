#include "key.h"

enum {
    COLUMN_END = 0,
    ESCAPE = 1
};

void key_add_column(struct text *key, struct slice column, bool is_last)
{
    if (is_last) {
        text_add(key, column);
        return;
    }
    char *out = text_reserve(key, 2 * column.size + 1);
    for (size_t i = 0; i < column.size; i++) {
        const char byte = column.data[i];
        if (byte == COLUMN_END || byte == ESCAPE) {
            *out++ = ESCAPE;
            *out++ = (char)(byte + 1);
        } else {
            *out++ = byte;
        }
    }
    *out++ = COLUMN_END;
    key->size = (size_t)(out - key->data);
}

struct slice key_take_column(struct slice *key, bool is_last, struct text *scratch)
{
    if (is_last) {
        return *key;
    }
    const struct slice stored = slice_split(key, COLUMN_END);
    if (stored.size == 0 || memchr(stored.data, ESCAPE, stored.size) == NULL) {
        return stored;
    }
    scratch->size = 0;
    for (size_t i = 0; i < stored.size; i++) {
        char byte = stored.data[i];
        if (byte == ESCAPE && i + 1 < stored.size) {
            byte = (char)(stored.data[++i] - 1);
        }
        text_add_char(scratch, byte);
    }
    return text_slice(scratch);
}
