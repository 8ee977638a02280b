/* The steps of a crash test's workload, and what a store must hold after them.
 *
 * The model knows no store. The process that is killed runs it beside one, and the process that
 * checks runs it alone, from the same seed and for as many steps as were acknowledged. */
#ifndef CLI_CRASHTEST_MODEL_H
#define CLI_CRASHTEST_MODEL_H

#include "common/report.h"

enum {
    MODEL_TABLES = 4,
    MODEL_TIMES = 8, /* How far past its horizon a table is written. */
    MODEL_KEYS = 64,
    MODEL_GROUPS = 4,
    MODEL_KEPT_MAX = 5,
    MODEL_BEGUN_MAX = 3,
    STEP_WRITES = 64,
};

struct model_table {
    const char *name;
    sill_table_options options;
};
extern const struct model_table model_tables[MODEL_TABLES];

/* An entry is known by a hasher of its items in their order, which is 0 while it has none. A
 * combining table stores that hasher itself, beside the factor that makes room for it. */
struct partial {
    uint64_t factor;
    uint64_t hasher;
};
struct partial partial_of(sill_bytes item);

static inline uint64_t hasher_extend(uint64_t hasher, struct partial later)
{
    return hasher * later.factor + later.hasher;
}

struct table_image {
    int64_t horizon;
    uint64_t hashers[MODEL_TIMES][MODEL_KEYS]; /* By time modulo MODEL_TIMES. */
};

/* The store at one moment. */
struct image {
    int64_t id;    /* Of its checkpoint. */
    uint64_t mark; /* That checkpoint's metadata, since ids are used again. */
    bool is_abandoned;
    struct table_image tables[MODEL_TABLES];
};

struct model {
    struct image live;
    int64_t current_id; /* SILL_CHECKPOINT_CURRENT before the first checkpoint. */
    size_t kept_count;
    struct image kept[MODEL_KEPT_MAX]; /* By id. */
    size_t begun_count;
    struct image begun[MODEL_BEGUN_MAX];
};

enum step_kind {
    STEP_OPEN,
    STEP_WRITE,
    STEP_DELETE_RANGE,
    STEP_PURGE,
    STEP_SPILL,
    STEP_SETTLE,
    STEP_BEGIN,
    STEP_FINISH,
    STEP_CANCEL,
    STEP_COMMIT,
    STEP_RESTORE,
    STEP_KINDS,
};
extern const char *const step_names[STEP_KINDS];

struct write {
    sill_op_kind kind;
    uint8_t key;
    int64_t time;
    sill_bytes item;
};

struct step {
    enum step_kind kind;
    size_t table;
    int64_t number; /* The time to delete, the horizon, or the checkpoint's id. */
    size_t begun;   /* The index of the checkpoint to begin, finish or cancel. */
    uint64_t mark;
    struct write writes[STEP_WRITES];
};

/* SplitMix64. */
static inline uint64_t random_next(uint64_t *random)
{
    uint64_t bits = *random += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static inline uint64_t random_below(uint64_t *random, uint64_t bound)
{
    return random_next(random) % bound;
}

/* Of a store that has yet to be made. */
void model_reset(struct model *model);
/* A step that is allowed now. It is never STEP_OPEN. */
void model_choose(const struct model *model, uint64_t *random, struct step *step);
void model_take(struct model *model, const struct step *step);

#endif
