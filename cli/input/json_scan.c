#include "json_scan.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum {
    LISTING_SIZE_MAX = 64 * 1024,
    LISTED_PATH_SIZE_MAX = 256
};

struct scanner {
    const char *at;
    const char *end;
    struct json_paths *paths;
    struct record *record;
    struct json_scan result;
};

void json_paths_free(struct json_paths *paths)
{
    free(paths->is_exact);
    text_free(&paths->current);
}

static bool fail(struct scanner *scanner, const char *problem)
{
    scanner->result.problem = problem;
    return false;
}

/* Passes over white space, and gives the byte after it. At the end that is a line feed. */
static inline char peek(struct scanner *scanner)
{
    const char *at = scanner->at;
    for (; *at == ' ' || *at == '\t' || *at == '\r' || (*at == '\n' && at < scanner->end); at++) {
        scanner->result.has_line_feeds |= *at == '\n';
    }
    scanner->at = at;
    return *at;
}

static bool scan_escape(struct scanner *scanner)
{
    const char letter = *++scanner->at;
    if (letter == '\0' || strchr("\"\\/bfnrtu", letter) == NULL) {
        return fail(scanner, "JSON has no such escape; a backslash that is data must be doubled");
    }
    scanner->at++;
    for (int i = 0; letter == 'u' && i < 4; i++, scanner->at++) {
        if (!isxdigit((unsigned char)*scanner->at)) {
            return fail(scanner, "\\u needs four hexadecimal digits");
        }
    }
    return true;
}

static inline bool scan_string(struct scanner *scanner, struct field *field)
{
    static const bool stops[256] = {['"'] = true, ['\\'] = true, ['\n'] = true};
    *field = (struct field){{++scanner->at, 0}, SPELLING_PLAIN};
    for (;;) {
        const char *at = scanner->at;
        while (!stops[(uint8_t)*at]) {
            at++;
        }
        scanner->at = at;
        if (*at == '"') {
            field->bytes.size = (size_t)(scanner->at++ - field->bytes.data);
            return true;
        }
        if (*at == '\n') {
            return fail(scanner, "the line ends inside a JSON string");
        }
        field->spelling = SPELLING_BACKSLASHES;
        if (!scan_escape(scanner)) {
            return false;
        }
    }
}

static inline const char *after_digits(const char *at)
{
    while (is_digit(*at)) {
        at++;
    }
    return at;
}

/* Where the longest number that starts at `start` ends. */
static inline const char *after_number(const char *start)
{
    const char *at = start + (*start == '-');
    if (!is_digit(*at)) {
        return start;
    }
    at = *at == '0' ? at + 1 : after_digits(at);
    if (at[0] == '.' && is_digit(at[1])) {
        at = after_digits(at + 1);
    }
    if (*at == 'e' || *at == 'E') {
        const char *digits = at + 1 + (at[1] == '+' || at[1] == '-');
        at = is_digit(*digits) ? after_digits(digits) : at;
    }
    return at;
}

static inline bool is_in_word(char c)
{
    return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '-' || c == '+' ||
           c == '.';
}

static inline bool scan_word(struct scanner *scanner, struct field *field)
{
    const char *const start = scanner->at;
    const char *const number_end = after_number(start);
    const char *end = number_end;
    while (is_in_word(*end)) {
        end++;
    }
    const struct slice word = {start, (size_t)(end - start)};
    scanner->at = end;
    if (end == number_end && end > start) {
        *field = (struct field){word, SPELLING_JSON_NUMBER};
    } else if (slice_is(word, "null")) {
        *field = (struct field){{start, 0}, SPELLING_NULL};
    } else if (slice_is(word, "true") || slice_is(word, "false") || slice_is(word, "NaN") ||
               slice_is(word, "Infinity") || slice_is(word, "-Infinity")) {
        *field = (struct field){word, SPELLING_PLAIN}; /* Python writes the last three. */
    } else {
        scanner->at = end == scanner->end ? end : start;
        return fail(scanner, "a JSON value should be here");
    }
    return true;
}

/* Takes a value that has no parts. It stays at the start of one that has. */
static inline bool scan_leaf(struct scanner *scanner, struct field *field)
{
    const char first = peek(scanner);
    if (first == '{' || first == '[') {
        *field = (struct field){{scanner->at, 1}, SPELLING_NESTED};
        return true;
    }
    return first == '"' ? scan_string(scanner, field) : scan_word(scanner, field);
}

static void keep_field(struct scanner *scanner, size_t index, struct field value, bool is_exact)
{
    struct field *kept = &scanner->record->fields[index];
    bool *was_exact = &scanner->paths->is_exact[index];
    if (kept->spelling == SPELLING_ABSENT || (is_exact && !*was_exact)) {
        *kept = value;
        *was_exact = is_exact;
    } else if (is_exact == *was_exact) {
        *kept = (struct field){value.bytes, SPELLING_REPEATED};
    }
}

static bool list_path(struct json_paths *paths, struct slice name, struct field value)
{
    if (paths->listing->size > LISTING_SIZE_MAX ||
        paths->current.size + name.size > LISTED_PATH_SIZE_MAX) {
        return false;
    }
    if (value.spelling != SPELLING_NESTED) {
        text_add(paths->listing, text_slice(&paths->current));
        text_add(paths->listing, name);
        text_add_char(paths->listing, '\n');
    }
    return true;
}

/* Keeps a member's value if it is wanted. Returns whether a wanted path leads on through it. */
static inline bool offer_member(struct scanner *scanner, struct slice name, struct field value)
{
    struct json_paths *paths = scanner->paths;
    const struct slice above = text_slice(&paths->current);
    const size_t size = above.size + name.size;
    bool leads_on = paths->listing != NULL && list_path(paths, name, value);
    for (size_t i = 0; i < paths->count; i++) {
        const struct slice path = paths->wanted[i];
        if (path.size < size || (path.size > size && path.data[size] != '.')) {
            continue;
        }
        const bool is_exact = memcmp(path.data + above.size, name.data, name.size) == 0 &&
                              (above.size == 0 || memcmp(path.data, above.data, above.size) == 0);
        if (!is_exact && (strncasecmp(path.data + above.size, name.data, name.size) != 0 ||
                          strncasecmp(path.data, above.data, above.size) != 0)) {
            continue;
        }
        if (path.size == size) {
            keep_field(scanner, i, value, is_exact);
        }
        leads_on |= path.size > size;
    }
    return leads_on;
}

static inline bool scan_name(struct scanner *scanner, struct field *name)
{
    if (peek(scanner) != '"') {
        return fail(scanner, "a JSON name in double quotes should be here");
    }
    if (!scan_string(scanner, name)) {
        return false;
    }
    if (peek(scanner) != ':') {
        return fail(scanner, "a colon should follow the JSON name");
    }
    scanner->at++;
    return true;
}

static bool scan_nested(struct scanner *scanner, int depth, bool is_on_a_path);

/* An array's member is called by its index. */
static inline bool scan_member(struct scanner *scanner, const size_t *index, int depth,
                               bool is_on_a_path)
{
    char digits[24];
    struct field name = {{digits, 0}, SPELLING_PLAIN};
    struct field value;
    if ((index == NULL && !scan_name(scanner, &name)) || !scan_leaf(scanner, &value)) {
        return false;
    }
    struct text *current = &scanner->paths->current;
    const size_t size_before = current->size;
    if (is_on_a_path) {
        if (index != NULL) {
            name.bytes.size = (size_t)snprintf(digits, sizeof digits, "%zu", *index);
        }
        const struct slice text = slice_trim(record_text(scanner->record, &name));
        if (offer_member(scanner, text, value) && value.spelling == SPELLING_NESTED) {
            text_add(current, text);
            text_add_char(current, '.');
        }
    }
    const bool is_sound = value.spelling != SPELLING_NESTED ||
                          scan_nested(scanner, depth + 1, current->size > size_before);
    current->size = size_before;
    return is_sound;
}

static bool scan_nested(struct scanner *scanner, int depth, bool is_on_a_path)
{
    if (depth > JSON_DEPTH_MAX) {
        scanner->result.is_too_deep = true;
        return fail(scanner, "the JSON is nested over 128 deep");
    }
    const bool is_array = *scanner->at++ == '[';
    const char closer = is_array ? ']' : '}';
    for (size_t index = 0; peek(scanner) != closer; index++) {
        if (index > 0 && *scanner->at != ',') {
            return fail(scanner, is_array ? "a comma or ] should be here in the JSON"
                                          : "a comma or } should be here in the JSON");
        }
        scanner->at += index > 0;
        if (!scan_member(scanner, is_array ? &index : NULL, depth, is_on_a_path)) {
            return false;
        }
    }
    scanner->at++;
    return true;
}

struct json_scan json_scan(struct slice text, struct json_paths *paths, struct record *record)
{
    if (paths->is_exact == NULL) {
        paths->is_exact = allocate(paths->count, sizeof *paths->is_exact);
        record->fields = reallocate(record->fields, paths->count, sizeof *record->fields);
        record->field_capacity = paths->count;
    }
    record->field_count = paths->count;
    for (size_t i = 0; i < paths->count; i++) {
        record->fields[i] = (struct field){{text.data, 0}, SPELLING_ABSENT};
    }
    struct scanner scanner = {text.data, text.data + text.size, paths, record, {0}};
    struct field value;
    if (scan_leaf(&scanner, &value) && value.spelling == SPELLING_NESTED) {
        (void)scan_nested(&scanner, 1, *scanner.at == '{');
    }
    scanner.result.stop = scanner.at;
    return scanner.result;
}
