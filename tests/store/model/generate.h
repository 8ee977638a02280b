/* Random tables, operations and scans. They draw on few keys and a narrow stretch of time, so that
 * they collide often, and lean towards the edges: empty, long, extreme. Their bytes stay valid
 * until the generator is freed. */
#ifndef TESTS_STORE_MODEL_GENERATE_H
#define TESTS_STORE_MODEL_GENERATE_H

#include "store/model/reference.h"

enum {
    KEYS = 160,
    /* Each kind has a rule and a combiner of its own. All its other options are random. */
    TABLE_KINDS = 5,
};

struct generator {
    uint64_t state;
    uint32_t group_count;
    sill_buffer keys[KEYS];
};

struct generator generator_new(uint64_t seed);
void generator_free(struct generator *generator);

uint64_t random_below(struct generator *generator, uint64_t bound);
bool one_in(struct generator *generator, uint64_t odds);

sill_table_options random_table_options(struct generator *generator, size_t kind);
sill_bytes random_bytes(struct generator *generator);
int64_t random_time(struct generator *generator, const struct reference *table);
int64_t random_horizon(struct generator *generator, const struct reference *table);
/* As often as not, that of an entry. */
sill_address random_address(struct generator *generator, const struct reference *table);
/* Any op that the table's rule allows. */
sill_op random_op(struct generator *generator, const struct reference *table);
/* A put, an append or a merge, as the table's rule has it. */
sill_op random_addition(struct generator *generator, const struct reference *table);
sill_range random_range(struct generator *generator, const struct reference *table);
uint32_t random_rows_max(struct generator *generator);
sill_scan random_scan(struct generator *generator, const struct reference *table);

#endif
