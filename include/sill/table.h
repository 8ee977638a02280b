/* Tables, and reading and writing their entries. Scans are in sill/scan.h.
 *
 * An entry is addressed by (group, key, time, field). A bucket holds the entries that share
 * floor(time / bucket_span), and is what a purge frees at a stroke. Times compare signed; keys and
 * fields compare as unsigned bytes, a prefix first. */
#ifndef SILL_TABLE_H
#define SILL_TABLE_H

#include "sill/store.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Owned by its store or view, and valid until that closes. While its table does not exist (after a
 * drop, or a restore to before it was made), calls return SILL_GONE. */
typedef struct sill_table sill_table;

typedef struct sill_address {
    sill_bytes key;
    sill_bytes field; /* A second key, such as a map key or a sequence number. */
    int64_t time;     /* Any value, in the host's unit. */
    uint32_t group;   /* One that the store owns. */
    uint32_t reserved;
} sill_address;

/* The pool's workers, and threads that call other stores, may run this combiner, several at once.
 * Without the flag it runs only inside calls on its table, one at a time, and partial results that
 * have reached the disk stay unfolded there, to be folded by every read. */
#define SILL_COMBINER_THREAD_SAFE 0x1U
/* It folds any two values of `value_size` bytes into one of that size. With both flags, single
 * merges are several times as fast, since Sill may make them later, and together. Should it fail
 * after all, the store refuses writes and checkpoints until it is restored. */
#define SILL_COMBINER_NEVER_FAILS 0x2U
#define SILL_COMBINE_FAILED SIZE_MAX

/* How a table folds partial results together. It must be associative, since Sill groups them as
 * spills fall; it need not be commutative, since their order is kept. */
typedef struct sill_combiner {
    uint32_t struct_size;
    uint32_t flags;
    const char *name; /* Stored with the table, which refuses a combiner of another name. */
    /* Folds `later` into the `size` bytes at `value`, in place, and returns the new size. If that
     * is more than `capacity` it must change nothing, and is called again with the room. For bytes
     * that it cannot read it changes nothing and returns SILL_COMBINE_FAILED, which the call
     * reports as SILL_INVALID. Neither pointer is aligned. It must not call into Sill. */
    size_t (*combine)(void *context, void *value, size_t size, size_t capacity, sill_bytes later);
    void *context;       /* Borrowed until sill_table_release() or the store's close. */
    uint64_t value_size; /* If not 0, the table refuses values of any other size. */
} sill_combiner;
#define SILL_COMBINER_INIT SILL_INIT(sill_combiner)

typedef enum sill_rule {
    SILL_RULE_REPLACE = 0, /* An entry is one value. */
    SILL_RULE_APPEND = 1,  /* An entry is a list of items. */
    SILL_RULE_COMBINE = 2, /* An entry is one value, into which merges are folded. */
} sill_rule;

/* Order a bucket by (group, time, key, field), as timers need, not (group, key, time, field). */
#define SILL_TABLE_TIME_MAJOR 0x1U
/* Keep an exact count of entries. Every write then reads first. */
#define SILL_TABLE_COUNTED 0x2U
/* Times are checkpoint ids, as in a replay buffer: committing an id purges the table below it. */
#define SILL_TABLE_TIMED_BY_CHECKPOINT 0x4U

typedef struct sill_table_options {
    uint32_t struct_size;
    uint32_t flags;
    int64_t bucket_span; /* 0 is untimed: one bucket. Keep live buckets to some thousands. */
    uint32_t rule;       /* A sill_rule. */
    uint32_t reserved;
    const sill_combiner *combiner; /* For SILL_RULE_COMBINE. Copied. */
} sill_table_options;
#define SILL_TABLE_OPTIONS_INIT SILL_INIT(sill_table_options)

/* Opens the table, and makes it if there is none. One that exists with other options gives
 * SILL_INVALID. With NULL `options` it opens the table as it is, or gives SILL_MISSING. A name
 * always gives the same handle. Like any write, a new table lasts only once it is checkpointed.
 *
 * A combining table that has not been given its combiner is raw: each entry reads as a list of the
 * partial results that it is made of, and merges are refused. */
SILL_API sill_status sill_table_open(sill_store *store, const char *name,
                                     const sill_table_options *options, sill_table **table,
                                     sill_error *error);
/* The store's tables in the order of their names, from index 0 until SILL_NOT_FOUND. */
SILL_API sill_status sill_store_table_at(sill_store *store, size_t index, sill_table **table,
                                         sill_error *error);
/* Deletes the table with its entries. Views and checkpoints keep theirs. The handle stays valid. */
SILL_API sill_status sill_table_drop(sill_table *table, sill_error *error);
/* For code that is built on a table and must be its only user: gives SILL_LOCKED if the handle is
 * claimed already. Other calls do not heed a claim. It outlasts drops and restores. */
SILL_API sill_status sill_table_claim(sill_table *table, sill_error *error);
/* Ends any claim, and takes back any combiner, which makes the table raw. It returns once nothing
 * uses the combiner's context any more. All who opened the table share its handle, so do not call
 * it after a claim that was refused. The handle stays valid. NULL is allowed. */
SILL_API void sill_table_release(sill_table *table);

typedef struct sill_table_info {
    uint32_t struct_size;
    uint32_t flags;
    int64_t bucket_span;
    uint32_t rule;
    uint32_t reserved;
    const char *name;          /* Valid as long as the handle. */
    const char *combiner_name; /* "" without one. Valid until a drop, a restore or the close. */
    int64_t horizon;           /* Times below it are purged in every group. INT64_MIN at first. */
    uint64_t bucket_count;
} sill_table_info;
#define SILL_TABLE_INFO_INIT SILL_INIT(sill_table_info)

SILL_API sill_status sill_table_get_info(sill_table *table, sill_table_info *info,
                                         sill_error *error);

/* The host's own bytes about the table, such as its serializers. Empty at first; checkpointed. */
SILL_API sill_status sill_table_set_metadata(sill_table *table, sill_bytes metadata,
                                             sill_error *error);
/* Replaces what `metadata` holds. */
SILL_API sill_status sill_table_get_metadata(sill_table *table, sill_buffer *metadata,
                                             sill_error *error);
/* The table's shares by group, from index 0 until SILL_NOT_FOUND. `metadata` may be NULL.
 * sill_table_get_metadata() gives the first share's, and sill_table_set_metadata() sets all. */
SILL_API sill_status sill_table_share_at(sill_table *table, size_t index, sill_share *share,
                                         sill_buffer *metadata, sill_error *error);

typedef struct sill_bucket_info {
    uint32_t struct_size;
    uint32_t runs;      /* Sorted runs on disk. */
    int64_t time_first; /* Both inclusive, and cut to what int64_t holds. */
    int64_t time_last;
    uint64_t records; /* Entries, with their older versions and deletes that are still stored. */
    uint64_t memory_bytes;
    uint64_t disk_bytes;
} sill_bucket_info;
#define SILL_BUCKET_INFO_INIT SILL_INIT(sill_bucket_info)

/* The first bucket with time_last >= `time`, or SILL_NOT_FOUND. Reads no file. A bucket whose
 * entries were all deleted may show for a while, so results must not depend on seeing one. */
SILL_API sill_status sill_table_find_bucket(sill_table *table, int64_t time, sill_bucket_info *info,
                                            sill_error *error);

/* Deletes every entry with a time below `horizon`, at a cost per file rather than per entry, and
 * makes later writes there return SILL_EXPIRED. The horizon never goes back. The disk returns once
 * no kept checkpoint or view needs it. */
SILL_API sill_status sill_table_purge(sill_table *table, int64_t horizon, sill_error *error);
/* Says that the host is done reading buckets before `time`, so they spill first. It deletes
 * nothing. */
SILL_API sill_status sill_table_hint_time(sill_table *table, int64_t time, sill_error *error);
/* The exact number of entries in a SILL_TABLE_COUNTED table. A list counts as one. */
SILL_API sill_status sill_table_count(sill_table *table, uint64_t *count, sill_error *error);

typedef enum sill_op_kind {
    SILL_OP_GET = 0,           /* Not for lists: see sill_table_read_list(). */
    SILL_OP_PUT = 1,           /* A list becomes this one item. */
    SILL_OP_PUT_IF_ABSENT = 2, /* Reads first. */
    SILL_OP_DELETE = 3,        /* SILL_OK whether or not there was an entry. */
    SILL_OP_APPEND = 4,        /* For SILL_RULE_APPEND. */
    SILL_OP_MERGE = 5,         /* For SILL_RULE_COMBINE. The first merge is stored as it is. */
} sill_op_kind;

/* Read first, and give the value from before the write in `result`. Not for lists. If there was
 * none the write still happens, and the status is SILL_NOT_FOUND. */
#define SILL_OP_RETURN_OLD 0x1U

typedef struct sill_op {
    sill_address address;
    sill_bytes value;
    uint16_t kind; /* A sill_op_kind. */
    uint16_t flags;
    int32_t status;    /* Out: SILL_OK, SILL_NOT_FOUND, SILL_EXISTS, SILL_EXPIRED or a failure. */
    sill_bytes result; /* Out: what was read. It points into `results`. */
} sill_op;

/* Runs `ops` in order. This is the fast path: it overlaps their cache misses, so give it 64 or more
 * at a time. Writes that need no old value never read the disk. `results` is overwritten, must not
 * hold the ops' own bytes, and may be NULL if no op returns a value.
 *
 * Returns SILL_OK unless an op fails. Then those before it have happened, and it and all later ones
 * have not, and have the failure as their status. A batch is no transaction: another thread may
 * see, or checkpoint, a part of it. */
SILL_API sill_status sill_table_apply(sill_table *table, sill_op *ops, size_t count,
                                      sill_buffer *results, sill_error *error);

/* One op each, returning its status. A get leaves `value` empty unless it returns SILL_OK; below
 * the horizon it finds nothing. */
SILL_API sill_status sill_table_get(sill_table *table, const sill_address *address,
                                    sill_buffer *value, sill_error *error);
SILL_API sill_status sill_table_put(sill_table *table, const sill_address *address,
                                    sill_bytes value, sill_error *error);
SILL_API sill_status sill_table_delete(sill_table *table, const sill_address *address,
                                       sill_error *error);
SILL_API sill_status sill_table_append(sill_table *table, const sill_address *address,
                                       sill_bytes item, sill_error *error);
SILL_API sill_status sill_table_merge(sill_table *table, const sill_address *address,
                                      sill_bytes partial, sill_error *error);

#ifdef __cplusplus
}
#endif
#endif
