#include "store/backlog.h"

#include "store/write.h"

enum {
    MERGES_DEFERRABLE = SILL_COMBINER_THREAD_SAFE | SILL_COMBINER_NEVER_FAILS
};
_Static_assert((int)BACKLOG_WRITES_MAX <= WRITTEN_BUCKETS_MAX, "each may write its own bucket");

bool backlog_begin(sill_store *store)
{
    if (store->backlog == NULL &&
        (store->backlog = heap_alloc(store->heap, sizeof *store->backlog)) == NULL) {
        return false;
    }
    struct backlog *backlog = store->backlog;
    backlog->count = 0;
    backlog->byte_count = 0;
    backlog->arena_bytes = 0;
    backlog->rules = op_rules_of(store->streak, false, true);
    const sill_combiner *combiner = backlog->rules.combiner;
    if (combiner != NULL && (combiner->flags & MERGES_DEFERRABLE) != MERGES_DEFERRABLE) {
        backlog->rules.plain_kinds &= ~OP_KIND_BIT(SILL_OP_MERGE);
    }
    return true;
}

static void prefetch_entries(struct backlog *backlog)
{
    for (size_t i = 0; i < backlog->count; i++) {
        struct backlog_write *write = &backlog->writes[i];
        write->guess = hot_guess(write->bucket->active, write->hash);
    }
    for (size_t i = 0; i < backlog->count && backlog->writes[0].bucket->active->holds_lists; i++) {
        const struct backlog_write *write = &backlog->writes[i];
        if (write->guess != NULL) {
            hot_prefetch_list_end(write->bucket->active, write->guess, write->op.value.size);
        }
    }
}

void backlog_run(sill_store *store)
{
    struct backlog *backlog = store->backlog;
    if (backlog == NULL) {
        return;
    }
    prefetch_entries(backlog);
    struct written written;
    written.count = 0;
    for (size_t i = 0; i < backlog->count; i++) {
        const struct backlog_write *write = &backlog->writes[i];
        written_add(&written, store->streak, write->bucket);
        /* Only a combiner that breaks its word can fail here, and no call is left to say so. */
        (void)bucket_write(write->bucket, &write->op, write->hash, write->guess,
                           backlog->rules.combiner, &store->poison);
    }
    backlog->count = 0;
    written_end(&written, store->streak);
}

void store_end_streak(sill_store *store)
{
    backlog_run(store);
    store->streak = NULL;
}

void backlog_free(sill_store *store)
{
    heap_free(store->heap, store->backlog, sizeof *store->backlog);
    store->backlog = NULL;
}
