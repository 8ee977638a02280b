/* Wrong bytes under right checksums, of the kinds that tests/fuzz/ has found. */
#include "dump/sample.h"

/* A table's flags, and the number of its one bucket. */
START_TEST(a_manifest_that_would_not_open_is_neither_intact_nor_imported)
{
    static const char *const changes[][2] = {{"name\0\0\0\0", "name\0\0\10\0"},
                                             {"\xFF\xFF\1\0\1\0\1\1", "\xFF\xFF\1\0\1\2\1\1"}};
    sill_pool *pool = open_pool(MIB, SILL_POOL_NO_WORKERS);
    sill_source source = SILL_SOURCE_INIT;
    source.directory = test_directory();
    sill_store *store = open_store(pool, source.directory, 0);
    put_text(open_values(store, "name"), "key", 0, "value");
    checkpoint(store, 1);
    sill_store_close(store);
    struct listing manifests = list_files(source.directory, ".manifest");
    forge(source.directory, manifests.files[0].name, changes[_i][0], changes[_i][1]);
    listing_free(&manifests);
    EXPECT(SILL_CORRUPT, try_open_store(pool, source.directory, 0, &store));
    EXPECT(SILL_CORRUPT, sill_verify(pool, source.directory, NULL, &test_error));
    EXPECT(SILL_CORRUPT, sill_import(pool, test_directory(), &source, 1, NULL, NULL, &test_error));
    expect_message("the manifest is malformed");
    sill_pool_close(pool);
}
END_TEST

START_TEST(a_list_that_lacks_its_first_item_is_damage)
{
    struct fixture fixture = fixture_open(MIB, SILL_POOL_NO_WORKERS);
    sill_table *table = open_table(fixture.store, "lists", SILL_RULE_APPEND, 0, 0);
    const sill_address address = {.key = text("the key")};
    for (uint64_t i = 0; i < 2; i++) {
        OK(sill_table_append(table, &address, test_noise(i, 20), &test_error));
    }
    checkpoint(fixture.store, 1);

    struct listing runs = list_files(fixture.directory, ".run");
    struct listing manifests = list_files(fixture.directory, ".manifest");
    sill_buffer file = read_file(fixture.directory, runs.files[0].name);
    const uint64_t hash = hash_of(bytes_of(file), 0);
    /* The one block is stored as it is: a header, flags, and the sized key. */
    uint8_t *key = memmem(file.data, file.size, address.key.data, address.key.size);
    uint8_t *block = key - 18;
    const sill_bytes covered = {block + 8, 8U + block[8]};
    uint64_t block_hash = 0;
    memcpy(&block_hash, block, sizeof block_hash);
    const uint64_t stamp = block_hash ^ hash_of(covered, 0);
    key[address.key.size] = 1;
    memcpy(block, &(uint64_t){hash_of(covered, 0) ^ stamp}, sizeof block_hash);
    write_file(fixture.directory, runs.files[0].name, bytes_of(file));
    forge(fixture.directory, manifests.files[0].name, &hash,
          &(uint64_t){hash_of(bytes_of(file), 0)});

    sill_buffer dump = {0};
    EXPECT(SILL_CORRUPT, try_dump(fixture.pool, fixture.directory, 1, &dump));
    expect_message("records are malformed");
    sill_buffer_free(&dump);
    sill_buffer_free(&file);
    listing_free(&runs);
    listing_free(&manifests);
    fixture_close(&fixture);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("forgery");
    TCase *tests = test_case(suite, "forgery");
    tcase_add_loop_test(tests, a_manifest_that_would_not_open_is_neither_intact_nor_imported, 0, 2);
    tcase_add_test(tests, a_list_that_lacks_its_first_item_is_damage);
    return suite;
}
