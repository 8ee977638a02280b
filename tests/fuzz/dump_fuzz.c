/* The input is a dump or, to be repaired, the bytes inside its frames. Whatever loads must be a
 * sound store, whose own dump survives a round trip, and whatever does not must leave none. */
#include "base/hash.h"
#include "fuzz.h"

enum {
    HEADER_SIZE = 20,
    FRAME_SIZE = 1000 /* Small, so that numbers and values straddle frames. */
};

static int hand_over(void *context, void *data, size_t capacity, size_t *size)
{
    struct reader *rest = context;
    *size = size_min(capacity, rest->left);
    bytes_copy(data, read_bytes(rest, *size));
    return 0;
}

static sill_status load(sill_pool *pool, const char *folder, sill_bytes dump)
{
    struct reader rest = reader_of(dump);
    return sill_load(pool, folder, hand_over, &rest, NULL, &fuzz_error);
}

static void seal(sill_buffer *dump, size_t start, uint64_t *sum)
{
    *sum = hash_bytes((sill_bytes){(uint8_t *)dump->data + start, dump->size - start}, *sum);
    append(dump, (sill_bytes){sum, sizeof *sum});
}

static void add_frames(sill_buffer *dump, sill_bytes contents)
{
    uint64_t sum = 0;
    append(dump, (sill_bytes){"SILL-DMP\1\0\0\0", 12});
    seal(dump, 0, &sum);
    struct reader rest = reader_of(contents);
    for (uint32_t size = 1; size > 0;) {
        const size_t start = dump->size;
        size = (uint32_t)size_min(rest.left, FRAME_SIZE);
        append(dump, (sill_bytes){&size, sizeof size});
        append(dump, read_bytes(&rest, size));
        seal(dump, start, &sum);
    }
}

/* Without the bulky tables, in whose values most mutations would land. */
void fuzz_add_seeds(void)
{
    sill_pool *pool = NULL;
    sill_store *store = NULL;
    struct path path;
    const char *folder = sample_copy(&path, bytes_of(sample.manifest));
    OK(sill_pool_open(NULL, &pool, &fuzz_error));
    OK(sill_store_open(pool, folder, NULL, &store, &fuzz_error));
    static const char *const dropped[] = {"long", "lists", "values"};
    for (size_t i = 0; i < sizeof dropped / sizeof *dropped; i++) {
        sill_table *table = NULL;
        OK(sill_table_open(store, dropped[i], NULL, &table, &fuzz_error));
        OK(sill_table_drop(table, &fuzz_error));
        OK(sill_store_checkpoint(store, 10 + (int64_t)i, (sill_bytes){"at", 2}, &fuzz_error));
        sill_buffer dump = {0};
        sill_buffer contents = {0};
        OK(dump_to_buffer(pool, folder, &dump));
        struct reader rest = reader_of(bytes_of(dump));
        for (read_bytes(&rest, HEADER_SIZE); rest.left > 0; read_fixed(&rest, 8)) {
            append(&contents, read_bytes(&rest, read_fixed(&rest, 4)));
        }
        if (i > 0) {
            add_seed(MODE_AS_IT_IS, bytes_of(dump));
            add_seed(0, bytes_of(contents));
        }
        sill_buffer_free(&dump);
        sill_buffer_free(&contents);
    }
    sill_store_close(store);
    sill_pool_close(pool);
}

static void check_round_trip(sill_pool *pool, const char *folder)
{
    struct path path;
    const char *copy = fresh_folder(&path, "reloaded");
    sill_buffer first = {0};
    sill_buffer second = {0};
    OK(sill_verify(pool, folder, NULL, &fuzz_error));
    OK(dump_to_buffer(pool, folder, &first));
    OK(load(pool, copy, bytes_of(first)));
    OK(dump_to_buffer(pool, copy, &second));
    REQUIRE(bytes_equal(bytes_of(first), bytes_of(second)));
    sill_buffer_free(&first);
    sill_buffer_free(&second);
}

void fuzz_one(sill_pool *pool, uint8_t mode, sill_bytes input)
{
    sill_buffer dump = {0};
    if (mode_repairs(mode)) {
        add_frames(&dump, input);
    } else {
        append(&dump, input);
    }
    struct path path;
    const char *folder = fresh_folder(&path, "loaded");
    const sill_status status = load(pool, folder, bytes_of(dump));
    sill_buffer_free(&dump);
    if (status == SILL_OK) {
        check_round_trip(pool, folder);
        use_store(pool, folder);
        return;
    }
    REQUIRE(status == SILL_CORRUPT || status == SILL_LIMIT || status == SILL_FOREIGN);
    sill_store_options options = SILL_STORE_OPTIONS_INIT;
    options.flags = SILL_STORE_MUST_EXIST;
    sill_store *store = NULL;
    REQUIRE(sill_store_open(pool, folder, &options, &store, NULL) != SILL_OK);
}
