#include "moment.h"

#include <ctype.h>
#include <strings.h>

void take_spaces(struct cursor *cursor)
{
    /* Newer Java and JavaScript put a narrow no-break space before AM and PM. */
    static const char narrow_space[] = "\xE2\x80\xAF";
    const size_t size = strlen(narrow_space);
    while (take(cursor, ' ')) {
    }
    if ((size_t)(cursor->end - cursor->at) >= size && memcmp(cursor->at, narrow_space, size) == 0) {
        cursor->at += size;
    }
}

int64_t take_number(struct cursor *cursor, size_t digits_min, size_t digits_max, int64_t largest)
{
    int64_t value = 0;
    size_t count = 0;
    for (; count < digits_max && cursor->at < cursor->end && is_digit(*cursor->at); count++) {
        value = value * 10 + (*cursor->at++ - '0');
    }
    expect(cursor, count >= digits_min && value <= largest);
    return value;
}

/* Takes one of the words, whole or cut to three letters or more, and gives its number from 1. */
static int64_t take_word(struct cursor *cursor, const char *const *words, size_t count)
{
    size_t size = 0;
    while (cursor->at + size < cursor->end && isalpha((unsigned char)cursor->at[size])) {
        size++;
    }
    for (size_t i = 0; i < count && size > 0; i++) {
        if (strncasecmp(cursor->at, words[i], size) == 0 && (size >= 3 || words[i][size] == '\0')) {
            cursor->at += size;
            return (int64_t)i + 1;
        }
    }
    return 0;
}

int64_t take_month_name(struct cursor *cursor)
{
    static const char *const words[] = {"January",   "February", "March",    "April",
                                        "May",       "June",     "July",     "August",
                                        "September", "October",  "November", "December"};
    return take_word(cursor, words, COUNT_OF(words));
}

int64_t take_weekday_name(struct cursor *cursor)
{
    static const char *const words[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                        "Friday", "Saturday", "Sunday"};
    return take_word(cursor, words, COUNT_OF(words));
}

int64_t take_half_of_day(struct cursor *cursor)
{
    static const char *const words[] = {"AM", "PM"};
    return take_word(cursor, words, COUNT_OF(words));
}

int64_t take_offset_us(struct cursor *cursor)
{
    static const char *const words[] = {"UTC", "GMT"};
    if (take(cursor, 'Z') || take(cursor, 'z')) {
        return 0;
    }
    const bool is_named = take_word(cursor, words, COUNT_OF(words)) != 0;
    const bool west = take(cursor, '-');
    if (!west && !take(cursor, '+')) {
        expect(cursor, is_named);
        return 0;
    }
    int64_t minutes = 60 * take_number(cursor, is_named ? 1 : 2, 2, 23);
    if (take(cursor, ':') || (cursor->at < cursor->end && is_digit(*cursor->at))) {
        minutes += take_number(cursor, 2, 2, 59);
    }
    return (west ? -minutes : minutes) * 60 * SECOND_US;
}
