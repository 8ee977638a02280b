#include "lens.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/escape.h"
#include "query/key.h"
#include "query/timestamp.h"

enum outcome time_unit_choose(const struct arguments *arguments, size_t option, int64_t *unit_ns)
{
    static const int64_t units_ns[] = {SECOND_NS, MILLISECOND_NS, MICROSECOND_NS, 1};
    size_t index = 0;
    *unit_ns = 0;
    if (arguments->values[option] != NULL) {
        TRY(arguments_choose(arguments, option, &index));
        *unit_ns = units_ns[index];
    }
    return SUCCESS;
}

/* Flink writes a String as its length plus one and its characters, and then the namespace: a zero
 * byte for none, or a window. */
static struct slice without_flink_wrapping(struct slice key)
{
    const size_t end = key.size > 0 ? (uint8_t)key.data[0] : 0;
    if (end < 2 || end > INT8_MAX || end > key.size) {
        return key;
    }
    for (size_t i = 1; i < end; i++) {
        if (key.data[i] < ' ' || key.data[i] > '~') {
            return key;
        }
    }
    const size_t rest = key.size - end;
    const bool fits = rest == 0 || rest == 8 || rest == 16 || (rest == 1 && key.data[end] == 0);
    return fits ? (struct slice){key.data + 1, end - 1} : key;
}

struct sight lens_apply(const struct lens *lens, const sill_address *address)
{
    struct sight sight = {{address->key.data, address->key.size}, address->time};
    if (lens->host != HOST_FLINK) {
        const size_t skipped = sight.key.size >= lens->tag_size ? lens->tag_size : 0;
        sight.key = (struct slice){sight.key.data + skipped, sight.key.size - skipped};
        return sight;
    }
    if (lens->window_size > 0 && sight.key.size >= lens->window_size) {
        uint64_t end = 0;
        memcpy(&end, sight.key.data + sight.key.size - sizeof end, sizeof end);
        sight.time = (int64_t)__builtin_bswap64(end);
        sight.key.size -= lens->window_size;
    }
    sight.key = without_flink_wrapping(sight.key);
    return sight;
}

static void add_columns(const struct lens *lens, struct slice key, bool escapes, struct text *out)
{
    struct text scratch = {0};
    for (size_t i = 0; i < lens->key_columns && key.data != NULL; i++) {
        text_add(out, slice_of(i > 0 ? "," : ""));
        const struct slice column = key_take_column(&key, i + 1 == lens->key_columns, &scratch);
        if (escapes) {
            escape_reversibly(out, column, ',');
        } else {
            text_add(out, column);
        }
    }
    text_free(&scratch);
}

void lens_add_key(const struct lens *lens, struct slice key, struct text *out)
{
    if (lens->key_columns > 1) {
        add_columns(lens, key, true, out);
    } else {
        escape_reversibly(out, key, '\0');
    }
}

bool lens_read_key(const struct lens *lens, struct slice typed, struct text *key)
{
    struct text column = {0};
    bool is_valid = true;
    for (size_t i = 1; typed.data != NULL && is_valid; i++) {
        const bool is_last = i >= lens->key_columns;
        const struct slice part = is_last ? typed : slice_split(&typed, ',');
        column.size = 0;
        is_valid = unescape(&column, part);
        key_add_column(key, text_slice(&column), is_last);
        key->size -= !is_last && typed.data == NULL; /* A prefix may stop inside a column. */
        typed.data = is_last ? NULL : typed.data;
    }
    text_free(&column);
    return is_valid;
}

void lens_add_key_members(const struct lens *lens, struct slice key, struct slice stored,
                          struct text *out)
{
    struct text joined = {0};
    if (lens->key_columns > 1) {
        add_columns(lens, key, false, &joined);
        key = text_slice(&joined);
    }
    text_add(out, slice_of("\"key\": "));
    escape_for_json(out, key);
    if (!slice_equal(key, stored) || !is_utf8(key)) {
        text_add(out, slice_of(", \"key_hex\": "));
        escape_as_hex_string(out, stored);
    }
    text_free(&joined);
}

static bool to_microseconds(const struct lens *lens, int64_t time, int64_t *time_us)
{
    if (lens->unit_ns < MICROSECOND_NS) {
        *time_us = floor_divide(time, MICROSECOND_NS);
        return lens->unit_ns > 0;
    }
    return !__builtin_mul_overflow(time, lens->unit_ns / MICROSECOND_NS, time_us);
}

struct label lens_time_label(const struct lens *lens, int64_t time)
{
    if (time <= -INT64_MAX || time >= INT64_MAX - 1) {
        return time < 0 ? (struct label){"the beginning"} : (struct label){"the end"};
    }
    struct label label;
    int64_t time_us = 0;
    if ((time == 0 && lens->is_untimed) || !to_microseconds(lens, time, &time_us)) {
        (void)snprintf(label.string, sizeof label.string, "%" PRId64, time);
        return label;
    }
    struct text text = {0};
    timestamp_add(&text, time_us);
    (void)snprintf(label.string, sizeof label.string, "%s", text_string(&text));
    text_free(&text);
    return label;
}

/* As "3h3m45s", since the spans that hosts work out are seldom round. */
static struct label spell_duration(int64_t length_us)
{
    static const int64_t steps_us[] = {DAY_US, 3600 * SECOND_US, 60 * SECOND_US, SECOND_US, 1};
    struct label label = {0};
    for (size_t i = 0; i < COUNT_OF(steps_us); i++) {
        const int64_t part_us = length_us - length_us % steps_us[i];
        const size_t size = strlen(label.string);
        if (part_us > 0) {
            (void)snprintf(label.string + size, sizeof label.string - size, "%s",
                           duration_label(part_us).string);
        }
        length_us -= part_us;
    }
    return label;
}

struct label lens_span_label(const struct lens *lens, int64_t span)
{
    int64_t span_us = 0;
    if (span == INT64_MAX) {
        return (struct label){"unlimited span"};
    }
    if (to_microseconds(lens, span, &span_us) && span_us > 0) {
        return spell_duration(span_us);
    }
    struct label label;
    (void)snprintf(label.string, sizeof label.string, "%" PRId64, span);
    return label;
}
