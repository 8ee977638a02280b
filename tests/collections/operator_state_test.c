/* Rescaling unkeyed state, from the checkpoints of stores that are open read-only. */
#include "collections/items.h"

enum {
    SOURCES = 3
};

static const uint64_t sizes[SOURCES] = {20001, 0, 6}; /* The first is larger than the budget. */
static const uint64_t total = 20007;

struct rescale {
    uint32_t kind;
    struct fixture fixture;
    sill_collection *target;
    sill_store *stores[SOURCES];
    sill_collection *sources[SOURCES];
};

static struct rescale begin_rescale(uint32_t kind)
{
    const sill_collection_options options = {.kind = kind};
    const sill_scope keyed = {.key = text("not operator state")};
    struct rescale rescale = {.kind = kind, .fixture = fixture_open(MIB, 0)};
    rescale.target = open_collection(rescale.fixture.store, "state", options);
    for (uint64_t i = 0, first = 0; i < SOURCES; first += sizes[i++]) {
        const char *directory = test_directory();
        sill_store *store = open_store(rescale.fixture.pool, directory, 0);
        sill_collection *source = open_collection(store, "state", options);
        add_numbered(source, kind, NULL, first, sizes[i]);
        add_numbered(source, kind, &keyed, total, 1);
        checkpoint(store, 1);
        sill_collection_close(source);
        sill_store_close(store);
        rescale.stores[i] = open_store(rescale.fixture.pool, directory, SILL_STORE_READ_ONLY);
        rescale.sources[i] = open_collection(rescale.stores[i], "state", options);
    }
    return rescale;
}

static sill_status share(struct rescale *rescale, sill_sharing sharing, uint32_t index,
                         uint32_t count)
{
    return sill_collection_redistribute(rescale->target, rescale->sources, SOURCES, sharing, index,
                                        count, &test_error);
}

static void end_rescale(struct rescale *rescale)
{
    for (size_t i = 0; i < SOURCES; i++) {
        sill_collection_close(rescale->sources[i]);
        sill_store_close(rescale->stores[i]);
    }
    sill_collection_close(rescale->target);
    fixture_close(&rescale->fixture);
}

START_TEST(a_split_gives_each_item_to_one_operator_evenly)
{
    struct rescale rescale = begin_rescale(SILL_COLLECTION_LIST);
    for (uint32_t count = 1; count <= 7; count += 3) {
        uint64_t given = 0;
        for (uint32_t index = 0; index < count; index++) {
            OK(share(&rescale, SILL_SHARING_SPLIT, index, count));
            const uint64_t size = size_of(rescale.target, NULL);
            ck_assert(size == total / count || size == total / count + 1);
            expect_numbered(rescale.target, rescale.kind, NULL, given, size);
            given += size;
        }
        ck_assert_uint_eq(given, total);
    }
    OK(share(&rescale, SILL_SHARING_SPLIT, 0, UINT32_MAX));
    expect_numbered(rescale.target, rescale.kind, NULL, 0, 0);
    OK(share(&rescale, SILL_SHARING_SPLIT, UINT32_MAX - 1, UINT32_MAX));
    expect_numbered(rescale.target, rescale.kind, NULL, total - 1, 1);
    end_rescale(&rescale);
}
END_TEST

START_TEST(a_union_gives_every_item_to_all)
{
    struct rescale rescale = begin_rescale(SILL_COLLECTION_LIST);
    for (uint32_t index = 0; index < 2; index++) {
        OK(share(&rescale, SILL_SHARING_UNION, index, 2));
        expect_numbered(rescale.target, rescale.kind, NULL, 0, total);
    }
    end_rescale(&rescale);
}
END_TEST

START_TEST(a_broadcast_map_is_copied_from_each_source_in_turn)
{
    struct rescale rescale = begin_rescale(SILL_COLLECTION_MAP);
    for (uint32_t index = 0; index < 4; index++) {
        OK(share(&rescale, SILL_SHARING_BROADCAST, index, 4));
        expect_numbered(rescale.target, rescale.kind, NULL, index == 2 ? sizes[0] : 0,
                        sizes[index % SOURCES]);
    }
    end_rescale(&rescale);
}
END_TEST

START_TEST(a_refused_rescale_leaves_the_target_alone)
{
    struct rescale rescale = begin_rescale(SILL_COLLECTION_LIST);
    add_numbered(rescale.target, rescale.kind, NULL, 5, 2);
    EXPECT(SILL_INVALID, share(&rescale, SILL_SHARING_SPLIT, 2, 2));
    EXPECT(SILL_INVALID, share(&rescale, (sill_sharing)3, 0, 1));
    EXPECT(SILL_INVALID, share(&rescale, SILL_SHARING_BROADCAST, 0, 1));
    expect_message("must be a map");
    EXPECT(SILL_INVALID, sill_collection_redistribute(rescale.target, &rescale.target, 1,
                                                      SILL_SHARING_UNION, 0, 1, &test_error));
    expect_message("its own source");
    expect_numbered(rescale.target, rescale.kind, NULL, 5, 2);
    EXPECT(SILL_READ_ONLY, sill_collection_clear(rescale.sources[0], NULL, NULL, &test_error));
    end_rescale(&rescale);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("operator state");
    TCase *rescale = test_case(suite, "rescale");
    tcase_add_test(rescale, a_split_gives_each_item_to_one_operator_evenly);
    tcase_add_test(rescale, a_union_gives_every_item_to_all);
    tcase_add_test(rescale, a_broadcast_map_is_copied_from_each_source_in_turn);
    tcase_add_test(rescale, a_refused_rescale_leaves_the_target_alone);
    return suite;
}
