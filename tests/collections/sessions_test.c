/* A host that keeps each session's events in a list, under the ids of the window operator. */
#include "collections/items.h"

enum {
    EVENTS = 5000,
    KEYS = 5,
    GAP = 8,
    DISORDER = 200
};

struct host {
    sill_windows *windows;
    sill_collection *events;
    sill_pane_page panes;
    sill_item_page items;
    uint64_t merges;
    uint64_t events_fired;
};

/* The list must hold as many events as the operator counted, and all within the session. */
static void expect_session(struct host *host, const sill_pane *pane, const sill_scope *scope)
{
    OK(sill_collection_read(host->events, scope, NULL, 0, NULL, &host->items, &test_error));
    const sill_result *count = pane->result.data;
    REQUIRE(host->items.count == (size_t)count->integer, "the list has %zu events, not %" PRId64,
            host->items.count, count->integer);
    for (size_t i = 0; i < host->items.count; i++) {
        const int64_t time = (int64_t)number_of_key(host->items.items[i].value);
        REQUIRE(time >= pane->start && time < pane->end, "an event is in the wrong session");
    }
    host->events_fired += host->items.count;
}

static void follow_panes(struct host *host)
{
    do {
        OK(sill_windows_fire(host->windows, 0, &host->panes, &test_error));
        for (size_t i = 0; i < host->panes.count; i++) {
            const sill_pane *pane = &host->panes.panes[i];
            sill_scope scope = {.key = pane->key, .window = pane->session};
            if ((pane->flags & SILL_PANE_MERGED) != 0) {
                scope.window = pane->merged_into;
                OK(sill_collection_merge(host->events, &scope, pane->session, &test_error));
                host->merges++;
            } else if ((pane->flags & SILL_PANE_EXPIRED) != 0) {
                OK(sill_collection_clear(host->events, &scope, NULL, &test_error));
            } else {
                expect_session(host, pane, &scope);
            }
        }
    } while (host->panes.more != 0);
}

static void add_event(struct host *host, int64_t watermark, uint64_t *random)
{
    struct number_key key;
    struct number_key time;
    sill_event event = {.key = number_key(&key, test_random_below(random, KEYS)),
                        .time = watermark + (int64_t)test_random_below(random, DISORDER),
                        .flags = SILL_EVENT_WATERMARK,
                        .watermark = watermark};
    size_t taken = 0;
    OK(sill_windows_add(host->windows, &event, 1, &taken, &test_error));
    const sill_scope scope = {.key = event.key, .window = event.session};
    const sill_item item = {.value = number_key(&time, (uint64_t)event.time)};
    OK(sill_collection_add(host->events, &scope, &item, 1, &test_error));
    follow_panes(host);
}

START_TEST(lists_follow_the_sessions_of_the_operator)
{
    struct fixture fixture = fixture_open(MIB, 0);
    sill_aggregate *count = NULL;
    OK(sill_measures_open(&(sill_measure){.kind = SILL_MEASURE_COUNT}, 1, &count, &test_error));
    const sill_windows_options options = {.struct_size = sizeof options,
                                          .flags = SILL_SESSIONS_NOTICES,
                                          .kind = SILL_WINDOW_SESSION,
                                          .gap = GAP,
                                          .aggregate = count};
    const sill_collection_options lists = {.flags = SILL_COLLECTION_SESSIONS,
                                           .kind = SILL_COLLECTION_LIST};
    struct host host = {.events = open_collection(fixture.store, "events", lists)};
    OK(sill_windows_open(fixture.store, "sessions", &options, &host.windows, &test_error));

    uint64_t random = test_seed(0);
    for (int64_t step = 0; step < EVENTS; step++) {
        add_event(&host, step, &random);
        if (step % 1000 == 0) {
            OK(sill_store_spill(fixture.store, &test_error));
        }
    }
    OK(sill_windows_advance(host.windows, SILL_TIME_END, &test_error));
    follow_panes(&host);
    ck_assert_uint_gt(host.merges, EVENTS / 20);
    ck_assert_uint_eq(host.events_fired, EVENTS);
    ck_assert_uint_eq(count_rows(open_values(fixture.store, "events/items")), 0);

    sill_item_page_free(&host.items);
    sill_pane_page_free(&host.panes);
    sill_windows_close(host.windows);
    sill_collection_close(host.events);
    sill_measures_close(count);
    fixture_close(&fixture);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("collections of sessions");
    tcase_add_test(test_case(suite, "operator"), lists_follow_the_sessions_of_the_operator);
    return suite;
}
