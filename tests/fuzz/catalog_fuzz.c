/* The input is the sample's catalog. */
#include "fuzz.h"

void fuzz_add_seeds(void)
{
    add_seed(0, bytes_of(sample.catalog));
}

void fuzz_one(sill_pool *pool, uint8_t mode, sill_bytes input)
{
    sill_buffer catalog = {0};
    append(&catalog, input);
    if (mode_repairs(mode)) {
        repair_envelope(&catalog);
    }
    struct path path;
    const char *folder = sample_copy(&path, bytes_of(sample.manifest));
    replace_file(folder, "CATALOG", bytes_of(catalog));
    sill_buffer_free(&catalog);
    use_store(pool, folder);
}
