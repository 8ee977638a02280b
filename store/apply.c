/* Running ops. A batch is taken in rounds. A first pass hashes the addresses and prefetches their
 * lines. The second runs the ops, and some way ahead of each prefetches the entries that the lines
 * name, and then the ends of their lists. */
#include "store/disk_cap.h"
#include "store/lookup.h"
#include "store/op_check.h"
#include "store/reclaim.h"
#include "store/write.h"

enum {
    ROUND_OPS_MAX = SCOUT_LEADS_MAX,
    SCOUTED_READS_MIN = 4,
    BLOCK_DISTANCE = 2,
    ENTRY_DISTANCE = 16,
    LIST_END_DISTANCE = 8
};
_Static_assert((int)ROUND_OPS_MAX <= WRITTEN_BUCKETS_MAX, "each op may write its own bucket");
#define ROUND_BYTES_MAX (64 * KIB) /* The budget is looked at between rounds. */
#define GROWTH_BYTES_IGNORED (64 * KIB)

struct round {
    sill_table *table;
    sill_buffer *results;
    const sill_combiner *combiner;
    bool counted;
    size_t count;
    size_t growth_bytes;
    struct step {
        uint64_t hash;
        struct bucket *bucket;
        struct entry *guess;
        const struct lead *lead;
    } steps[ROUND_OPS_MAX];
    struct written written;
    bool reads; /* Some op may have to read a layer. */
    size_t lead_count;
    struct lead leads[ROUND_OPS_MAX];
};

static inline bool reads_first(const struct round *round, const sill_op *op)
{
    return (op->kind == SILL_OP_GET) | (op->kind == SILL_OP_PUT_IF_ABSENT) | (op->flags != 0) |
           round->counted;
}

static struct bucket *enter_bucket(struct round *round, int64_t time)
{
    struct bucket *bucket = contents_find_bucket(&round->table->contents, time);
    if (bucket != NULL && bucket->active != NULL && hot_may_grow(bucket->active, round->count)) {
        round->growth_bytes = size_max(round->growth_bytes, hot_growth_bytes(bucket->active));
    }
    return bucket;
}

/* The first pass. It stops before an op that must fail, and returns that failure. `room` is the
 * outcome of making room, which only writes depend on. */
static sill_status plan(struct round *round, const sill_op *ops, size_t count, sill_status room,
                        sill_error *error)
{
    const sill_table *table = round->table;
    const uint64_t seed = table->store->seed;
    const struct op_rules rules = op_rules_of(table, round->results != NULL, room == SILL_OK);
    round->combiner = rules.combiner;
    round->counted = (table->contents.schema->flags & SILL_TABLE_COUNTED) != 0;
    round->reads = round->counted;
    round->growth_bytes = 0;
    round->written.count = 0;
    round->count = size_min(count, ROUND_OPS_MAX);

    sill_status status = SILL_OK;
    struct bucket *bucket = NULL;
    unsigned kinds = 0;
    const sill_op *op = ops;
    const sill_op *end = ops + round->count;
    struct step *step = round->steps;
    for (size_t bytes = 0; op < end && bytes < ROUND_BYTES_MAX; op++, step++) {
        if (UNLIKELY(!op_is_plain(&rules, op))) {
            status = op_check(table, round->results != NULL, op, error);
            status = status != SILL_OK || op->kind == SILL_OP_GET ? status : room;
            if (status != SILL_OK) {
                break;
            }
            round->reads |= op->flags != 0;
        }
        if (UNLIKELY(!bucket_holds(bucket, op->address.time))) {
            bucket = enter_bucket(round, op->address.time);
        }
        kinds |= OP_KIND_BIT(op->kind);
        bytes += op->address.key.size + op->address.field.size + op->value.size;
        *step = (struct step){address_hash(&op->address, seed), bucket, NULL, NULL};
        prefetch(op->value.data);
        if (op->value.size > CACHE_LINE_BYTES) {
            prefetch((const uint8_t *)op->value.data + CACHE_LINE_BYTES);
        }
        if (bucket != NULL && bucket->active != NULL) {
            hot_prefetch_line(bucket->active, step->hash);
        }
    }
    round->count = (size_t)(op - ops);
    round->reads |= (kinds & (OP_KIND_BIT(SILL_OP_GET) | OP_KIND_BIT(SILL_OP_PUT_IF_ABSENT))) != 0;
    round->growth_bytes = kinds != OP_KIND_BIT(SILL_OP_GET) ? round->growth_bytes : 0;
    return status;
}

ALWAYS_INLINE void prefetch_entry(struct step *step)
{
    if (step->bucket != NULL && step->bucket->active != NULL) {
        step->guess = hot_guess(step->bucket->active, step->hash);
    }
}

ALWAYS_INLINE void prefetch_list_end(const struct step *step, const sill_op *op)
{
    if (op->kind == SILL_OP_APPEND && step->guess != NULL) {
        hot_prefetch_list_end(step->bucket->active, step->guess, op->value.size);
    }
}

static void scout_reads(struct round *round, const sill_op *ops)
{
    round->lead_count = 0;
    for (size_t i = 0; i < round->count; i++) {
        struct step *step = &round->steps[i];
        if (reads_first(round, &ops[i]) && step->bucket != NULL && step->bucket->layer_count > 0) {
            struct lead *lead = &round->leads[round->lead_count++];
            lead->address = &ops[i].address;
            lead->hash = step->hash;
            lead->bucket = step->bucket;
            step->lead = lead;
        }
    }
    if (round->lead_count >= SCOUTED_READS_MIN) {
        scout(round->table, round->leads, round->lead_count);
        return;
    }
    for (size_t i = 0; i < round->count; i++) {
        round->steps[i].lead = NULL;
    }
}

static sill_status read_old(struct round *round, sill_op *op, struct step *step, sill_error *error)
{
    if (step->bucket == NULL) { /* An earlier op of the round may have made it. */
        step->bucket = contents_find_bucket(&round->table->contents, op->address.time);
    }
    if (step->bucket == NULL) {
        return lookup_miss(round->table);
    }
    if (step->lead != NULL && step->lead->layer_count == 0 && step->bucket->active == NULL) {
        lookup_note_probes(round->table, step->bucket, 0);
        return lookup_miss(round->table);
    }
    const bool wanted = op->kind == SILL_OP_GET || op->flags != 0;
    sill_bytes value = {NULL, 0};
    if (step->lead != NULL && step->lead + BLOCK_DISTANCE < round->leads + round->lead_count) {
        lead_prefetch(step->lead + BLOCK_DISTANCE);
    }
    const sill_status status = lookup(round->table, step->bucket, &op->address, step->hash,
                                      step->lead, wanted ? &value : NULL, error);
    if (status == SILL_OK && wanted) {
        TRY(caller_buffer_append(round->results, value, error));
        op->result.size = value.size;
    }
    return status;
}

static sill_status open_bucket(struct round *round, struct step *step, int64_t time,
                               sill_error *error)
{
    sill_store *store = round->table->store;
    struct contents *contents = &round->table->contents;
    if (step->bucket == NULL) {
        TRY(contents_get_bucket(store, contents, time, &step->bucket, error));
    }
    struct bucket *bucket = step->bucket;
    written_add(&round->written, round->table, bucket);
    return bucket->active != NULL ? SILL_OK : bucket_activate(store, contents, bucket, error);
}

ALWAYS_INLINE sill_status write_op(struct round *round, const sill_op *op, struct step *step,
                                   sill_error *error)
{
    if (UNLIKELY(step->bucket == NULL || !step->bucket->written)) {
        TRY(open_bucket(round, step, op->address.time, error));
    }
    return bucket_write(step->bucket, op, step->hash, step->guess, round->combiner, error);
}

static sill_status read_then_write(struct round *round, sill_op *op, struct step *step,
                                   sill_error *error)
{
    const sill_status found = read_old(round, op, step, error);
    if (found < 0 || op->kind == SILL_OP_GET) {
        return found;
    }
    const bool existed = found == SILL_OK;
    const bool deletes = op->kind == SILL_OP_DELETE;
    if (existed && op->kind == SILL_OP_PUT_IF_ABSENT) {
        return SILL_EXISTS;
    }
    if (existed || !deletes) {
        TRY(write_op(round, op, step, error));
        step->bucket->entry_count += (uint64_t)(round->counted ? !deletes - existed : 0);
    }
    return op->flags != 0 ? found : SILL_OK;
}

ALWAYS_INLINE sill_status run_op(struct round *round, sill_op *op, struct step *step, bool may_read,
                                 sill_error *error)
{
    op->result = (sill_bytes){NULL, 0};
    if (UNLIKELY(table_has_purged(round->table, &op->address))) {
        return op->kind == SILL_OP_GET ? lookup_miss(round->table) : SILL_EXPIRED;
    }
    if (may_read && reads_first(round, op)) {
        return read_then_write(round, op, step, error);
    }
    return write_op(round, op, step, error);
}

/* Leaves in `count` how many ops happened. With constant flags, it compiles to a loop that has only
 * what they call for. */
ALWAYS_INLINE sill_status run_ops(struct round *round, sill_op *ops, bool may_read, bool may_append,
                                  sill_error *error)
{
    const struct step *end = round->steps + round->count;
    for (size_t i = 0; i < size_min(round->count, ENTRY_DISTANCE); i++) {
        prefetch_entry(&round->steps[i]);
    }
    sill_op *op = ops;
    for (struct step *step = round->steps; step < end; step++, op++) {
        if (end - step > ENTRY_DISTANCE) {
            prefetch_entry(step + ENTRY_DISTANCE);
        }
        if (may_append && end - step > LIST_END_DISTANCE) {
            prefetch_list_end(step + LIST_END_DISTANCE, op + LIST_END_DISTANCE);
        }
        op->status = run_op(round, op, step, may_read, error);
        if (UNLIKELY(op->status < 0)) {
            round->count = (size_t)(op - ops);
            return op->status;
        }
    }
    return SILL_OK;
}

/* Runs what was planned. */
static sill_status run(struct round *round, sill_op *ops, sill_error *error)
{
    if (round->reads) {
        scout_reads(round, ops);
    }
    const bool is_simple = !round->reads && round->table->contents.schema->rule != SILL_RULE_APPEND;
    const sill_status status = is_simple ? run_ops(round, ops, false, false, error)
                                         : run_ops(round, ops, true, true, error);
    written_end(&round->written, round->table);
    return status;
}

static bool lacks_room(const struct round *round, const sill_op *ops)
{
    sill_store *store = round->table->store;
    return (round->growth_bytes > GROWTH_BYTES_IGNORED &&
            !heap_has_room(store->heap, round->growth_bytes)) ||
           (disk_is_capped(store->pool) && !disk_cap_admits(store, ops, round->count));
}

/* Makes room for the round that was planned, which takes the store's lock away for a while. */
static sill_status make_room(const struct round *round, const sill_op *ops, sill_error *error)
{
    sill_store *store = round->table->store;
    store_unlock(store);
    TRY(reclaim(store, round->growth_bytes, error));
    return disk_is_capped(store->pool) ? disk_cap_make_room(store, ops, round->count, error)
                                       : SILL_OK;
}

static sill_status apply_round(struct round *round, sill_op *ops, size_t count, sill_error *error)
{
    sill_table *table = round->table;
    sill_store *store = table->store;
    round->count = 0;
    sill_status room = reclaim_if_needed(store, error);
    TRY(table_lock_for_reading(table, error));
    sill_status planned = plan(round, ops, count, room, error);
    if (UNLIKELY(round->growth_bytes > GROWTH_BYTES_IGNORED || disk_is_capped(store->pool)) &&
        lacks_room(round, ops)) {
        room = make_room(round, ops, error);
        round->count = 0;
        TRY(table_lock_for_reading(table, error));
        planned = plan(round, ops, count, room, error);
    }
    const sill_status status = run(round, ops, error);
    if (UNLIKELY(status < 0)) {
        const uint64_t token = store->restored_token;
        store_unlock(store);
        return store_explain(store, token, status, error);
    }
    store_unlock(store);
    return planned;
}

/* `results` may have moved as it grew, so the ops have only their sizes so far. */
static void point_at_results(sill_op *ops, size_t count, const sill_buffer *results)
{
    const uint8_t *next = results->data;
    for (size_t i = 0; i < count; i++) {
        ops[i].result.data = next;
        next += ops[i].result.size;
    }
}

sill_status sill_table_apply(sill_table *table, sill_op *ops, size_t count, sill_buffer *results,
                             sill_error *error)
{
    REQUIRE_ARGUMENT(table, error);
    if (count > 0) {
        REQUIRE_ARGUMENT(ops, error);
    }
    if (results != NULL) {
        results->size = 0;
    }
    struct round round;
    round.table = table;
    round.results = results;
    sill_status status = SILL_OK;
    size_t done = 0;
    for (; done < count && status == SILL_OK; done += round.count) {
        status = apply_round(&round, ops + done, count - done, error);
    }
    for (size_t i = done; i < count; i++) {
        ops[i].status = status;
        ops[i].result = (sill_bytes){NULL, 0};
    }
    if (results != NULL && results->size > 0) {
        point_at_results(ops, done, results);
    }
    reclaim_if_over(table->store);
    return status;
}
