/* What the fuzz targets share. Each replaces one file of a sample store, or makes a store, from its
 * input, and then uses that store in every way. Any status may come of that, but no crash or hang.
 *
 * An input's first byte is its mode, and the rest is what gets decoded. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "base/file.h"
#include "sill.h"

/* Unless its mode has these bits all set, a target repairs the checksums over its input. */
enum {
    MODE_AS_IT_IS = 0xF0
};

static inline bool mode_repairs(uint8_t mode)
{
    return (mode & MODE_AS_IT_IS) != MODE_AS_IT_IS;
}

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
#define OK(call) REQUIRE((call) == SILL_OK)
__attribute__((noreturn)) void fuzz_fail(const char *file, int line, const char *condition);
/* For calls under OK. */
extern sill_error fuzz_error;

/* Each target defines these two. */
void fuzz_add_seeds(void);
void fuzz_one(sill_pool *pool, uint8_t mode, sill_bytes input);

void add_seed(uint8_t mode, sill_bytes input);

/* The path of the empty folder called `name`. */
const char *fresh_folder(struct path *path, const char *name);
sill_buffer read_file(const char *folder, const char *name);
/* Never writes through a hard link. */
void replace_file(const char *folder, const char *name, sill_bytes contents);
void append(sill_buffer *buffer, sill_bytes bytes);

static inline sill_bytes bytes_of(sill_buffer buffer)
{
    return (sill_bytes){buffer.data, buffer.size};
}

/* sample.c: a small store of two rescaled sources, with all rules, and one kept checkpoint. */
enum {
    SAMPLE_FILES_MAX = 16
};
struct sample {
    struct path folder;
    sill_buffer catalog;
    sill_buffer manifest;
    char manifest_name[FILE_NAME_SIZE_MAX];
    sill_file_info files[SAMPLE_FILES_MAX];
    size_t file_count;
};
extern struct sample sample;
extern const sill_combiner sample_combiner;

void sample_make(sill_pool *pool);
/* Makes a copy in a fresh folder, but with this manifest, which the catalog then names. */
const char *sample_copy(struct path *path, sill_bytes manifest);
/* Makes the last eight bytes the checksum of the rest. */
void repair_envelope(sill_buffer *file);

/* use.c: verifies, reads, writes and merges the store in `folder`, as far as it allows. One
 * that verifies must open. */
void use_store(sill_pool *pool, const char *folder);
sill_status dump_to_buffer(sill_pool *pool, const char *folder, sill_buffer *dump);

#endif
