/* The input is the sample's manifest: opened where it lies, or imported beside the true one. */
#include "fuzz.h"

enum {
    MODE_IMPORTS = 1
};

void fuzz_add_seeds(void)
{
    add_seed(0, bytes_of(sample.manifest));
    add_seed(MODE_IMPORTS, bytes_of(sample.manifest));
}

static void import(sill_pool *pool, sill_bytes manifest)
{
    sill_source sources[2] = {SILL_SOURCE_INIT, SILL_SOURCE_INIT};
    sources[0].directory = sources[1].directory = sample.folder.text;
    sources[0].groups = (sill_groups){1, 3};
    sources[1].groups = (sill_groups){3, 6};
    sources[1].manifest = manifest;
    struct path path;
    const char *folder = fresh_folder(&path, "imported");
    if (sill_import(pool, folder, sources, 2, NULL, NULL, NULL) == SILL_OK) {
        use_store(pool, folder);
    }
}

void fuzz_one(sill_pool *pool, uint8_t mode, sill_bytes input)
{
    sill_buffer manifest = {0};
    append(&manifest, input);
    if (mode_repairs(mode)) {
        repair_envelope(&manifest);
    }
    struct path path;
    if ((mode & MODE_IMPORTS) != 0) {
        import(pool, bytes_of(manifest));
    } else {
        use_store(pool, sample_copy(&path, bytes_of(manifest)));
    }
    sill_buffer_free(&manifest);
}
