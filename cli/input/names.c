#include "names.h"

#include <locale.h>
#include <pthread.h>
#include <wctype.h>

#include "common/utf8.h"

static locale_t unicode_locale;

static void open_unicode_locale(void)
{
    unicode_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

static uint32_t lower_case(uint32_t code)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (code < 0x80) {
        return code >= 'A' && code <= 'Z' ? code + ('a' - 'A') : code;
    }
    pthread_once(&once, open_unicode_locale);
    return unicode_locale != NULL ? towlower_l(code, unicode_locale) : code;
}

static bool cut_start(struct slice *name, const char *part)
{
    const size_t size = strlen(part);
    const bool is_there = name->size >= size && memcmp(name->data, part, size) == 0;
    *name = is_there ? (struct slice){name->data + size, name->size - size} : *name;
    return is_there;
}

static bool cut_end(struct slice *name, const char *part)
{
    const size_t size = strlen(part);
    const bool is_there =
        name->size >= size && memcmp(name->data + name->size - size, part, size) == 0;
    name->size -= is_there ? size : 0;
    return is_there;
}

static struct slice tidy(struct slice name)
{
    static const char no_break_space[] = "\xC2\xA0";
    /* Where files were joined, a byte order mark hides the opening quote from the parser. */
    if (cut_start(&name, BYTE_ORDER_MARK) && cut_start(&name, "\"")) {
        (void)cut_end(&name, "\"");
    }
    do {
        name = slice_trim(name);
    } while (cut_start(&name, no_break_space) || cut_end(&name, no_break_space));
    return name;
}

bool names_match(struct slice a, struct slice b)
{
    a = tidy(a);
    b = tidy(b);
    size_t in_a = 0;
    size_t in_b = 0;
    while (in_a < a.size && in_b < b.size) {
        const struct character of_a = utf8_decode(a.data + in_a, a.size - in_a);
        const struct character of_b = utf8_decode(b.data + in_b, b.size - in_b);
        if (of_a.code != of_b.code && lower_case(of_a.code) != lower_case(of_b.code)) {
            return false;
        }
        in_a += of_a.size;
        in_b += of_b.size;
    }
    return in_a == a.size && in_b == b.size;
}
