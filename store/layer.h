/* A layer: entries of one bucket that no longer change, in memory, on disk or both (S2, S3).
 * Everything here needs the store's lock. */
#ifndef STORE_LAYER_H
#define STORE_LAYER_H

#include "store/schema.h"
#include "store/store.h"

struct bucket;

struct layer {
    sill_store *store;
    struct schema *schema;
    size_t references;
    int64_t bucket_number;
    _Atomic(struct bucket *) home; /* The live bucket that has it. A merge watches for NULL. */
    struct hot *hot;
    struct run *run;
    bool bottom; /* It was frozen with no layer below, so its deletes need not be written. */
    bool stuck;  /* A merge failed on what it holds. Only sill_store_settle() tries again. */
    bool busy;   /* It is the input of a job. */
    struct charge charge;
    struct list link;
    struct cursor *cursor; /* The reader's. */
    struct list cursor_link;
};

/* With neither memory nor a run yet. NULL if there is no memory. */
struct layer *layer_new(sill_store *store, struct schema *schema, int64_t bucket_number);
struct layer *layer_retain(struct layer *layer);
/* NULL is allowed. */
void layer_release(struct layer *layer);

/* Lists and counts the layer anew, after a change to `hot`, `run` or `busy`. */
void layer_update(struct layer *layer);
void layer_drop_memory(struct layer *layer);

static inline uint64_t layer_entries(const struct layer *layer)
{
    return layer->run != NULL ? layer->run->entries : layer->hot->count;
}

#endif
