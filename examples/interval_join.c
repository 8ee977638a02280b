/* Joins two streams: each user's clicks with the purchases that follow within ten seconds. Either
 * may arrive first, so each side waits in an ordered list for as long as a match may still come. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <sill.h>

enum side {
    CLICK,
    PURCHASE
};

enum {
    WITHIN_SECONDS = 10,
    DISORDER_SECONDS = 5 /* No event is further behind the newest than this. */
};

static const struct event {
    enum side side;
    const char *user;
    int64_t second;
    const char *what;
} events[] = {
    {CLICK, "ann", 1, "banner"},  {CLICK, "bob", 3, "mail"},    {PURCHASE, "ann", 11, "boots"},
    {CLICK, "ann", 8, "search"},  {PURCHASE, "bob", 14, "hat"}, {PURCHASE, "ann", 17, "socks"},
    {CLICK, "bob", 12, "coupon"},
};

static sill_error error;

static void check(sill_status status)
{
    if (status < 0) {
        (void)fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

static void join(sill_collection *const sides[2], struct event event)
{
    const sill_scope user = {.key = {event.user, strlen(event.user)}};
    const sill_item item = {.value = {event.what, strlen(event.what) + 1},
                            .position = event.second};
    check(sill_collection_add(sides[event.side], &user, &item, 1, &error));

    const bool is_click = event.side == CLICK;
    const int64_t first = is_click ? event.second : event.second - WITHIN_SECONDS;
    const sill_selection interval = {SILL_SPAN_ALL, first, first + WITHIN_SECONDS};
    sill_buffer bookmark = {0};
    sill_item_page page = {0};
    do {
        check(sill_collection_read(sides[is_click ? PURCHASE : CLICK], &user, &interval, 0,
                                   &bookmark, &page, &error));
        for (size_t i = 0; i < page.count; i++) {
            const char *other = page.items[i].value.data;
            printf("%s: %s led to %s\n", event.user, is_click ? event.what : other,
                   is_click ? other : event.what);
        }
    } while (page.more);
    sill_item_page_free(&page);
    sill_buffer_free(&bookmark);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        (void)fprintf(stderr, "usage: interval_join DIR\n");
        return EXIT_FAILURE;
    }
    sill_pool *pool;
    sill_store *store;
    check(sill_pool_open(NULL, &pool, &error));
    check(sill_store_open(pool, argv[1], NULL, &store, &error));

    sill_collection_options options = SILL_COLLECTION_OPTIONS_INIT;
    options.kind = SILL_COLLECTION_ORDERED_LIST;
    options.time_to_live = WITHIN_SECONDS + DISORDER_SECONDS + 1;
    sill_collection *sides[2];
    check(sill_collection_open(store, "clicks", &options, &sides[CLICK], &error));
    check(sill_collection_open(store, "purchases", &options, &sides[PURCHASE], &error));

    for (size_t i = 0; i < sizeof events / sizeof *events; i++) {
        /* A clock never goes back, so these follow the newest event. */
        check(sill_collection_advance_clock(sides[CLICK], events[i].second, NULL, &error));
        check(sill_collection_advance_clock(sides[PURCHASE], events[i].second, NULL, &error));
        join(sides, events[i]);
    }

    sill_collection_close(sides[CLICK]);
    sill_collection_close(sides[PURCHASE]);
    sill_store_close(store);
    sill_pool_close(pool);
    return EXIT_SUCCESS;
}
