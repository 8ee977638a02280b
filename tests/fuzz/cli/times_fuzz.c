/* The input is a time and, after a line feed, perhaps a --time-format. A time that is read must
 * read the same once it has been printed, and once the order that it showed is known. */
#include "query/calendar.h"
#include "query/timestamp.h"
#include "require.h"

static void check_time(struct slice text, const struct time_rules *rules)
{
    enum date_order order = time_format_order(rules);
    int64_t time_us = 0;
    int64_t again_us = 0;
    if (timestamp_read(text, rules, &order, &time_us) != NULL) {
        return;
    }
    REQUIRE(timestamp_read(text, rules, &order, &again_us) == NULL && again_us == time_us);
    if (time_us >= YEAR_0_US && time_us < YEAR_10000_US) {
        struct text printed = {0};
        timestamp_add(&printed, time_us);
        REQUIRE(timestamp_parse(text_slice(&printed), &(struct time_rules){0}, &again_us) == NULL);
        REQUIRE(again_us == time_us);
        text_free(&printed);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice rest = {(const char *)data, size};
    const struct slice text = slice_split(&rest, '\n');
    struct text format = {0};
    text_add(&format, rest.size > 0 ? rest : slice_of("auto"));
    struct time_rules rules = {0};
    if (time_format_set(&rules, text_string(&format)) == NULL) {
        check_time(text, &rules);
    }
    text_free(&format);
    return 0;
}
