/* A host of one small store, which keeps the model in step with what the API says that each call
 * has done, also when it fails. */
#ifndef TESTS_FAULTS_HOST_H
#define TESTS_FAULTS_HOST_H

#include "faults/compare.h"

struct host {
    struct path directory;
    struct path copy; /* Where transfers go. */
    sill_pool_options pool_options;
    sill_pool *pool;
    sill_store *store;
    struct scratch scratch;
    uint64_t random;
    uint16_t last_item;
    int64_t last_id;

    struct state live;
    struct history history;
    /* A call failed after it may have replaced the catalog, which then lists `unacknowledged`. */
    bool in_doubt;
    struct history unacknowledged;
    sill_checkpoint *begun;
    struct kept_state begun_state;
    sill_view *view;
    struct state view_state;
    struct history copied;
};

/* It works in two folders under `root`, has the smallest budget, and opens nothing yet. */
struct host *host_new(const char *root, uint32_t pool_flags, uint64_t seed);
void host_free(struct host *host);

/* Each step returns its first failure, and may then be repeated. All but the first need a store. */
typedef sill_status (*step)(struct host *host);

/* Closes the store first, if it is open. */
sill_status step_open(struct host *host);
sill_status step_checkpoint(struct host *host);
sill_status step_begin(struct host *host);
sill_status step_finish(struct host *host);
sill_status step_commit(struct host *host);
sill_status step_restore_oldest(struct host *host);
sill_status step_restore_current(struct host *host);
/* Compares every kept checkpoint, through a read-only store beside the writer. */
sill_status step_inspect(struct host *host);
sill_status step_verify(struct host *host);

/* A batch of every kind of op, in each table. */
sill_status step_write(struct host *host);
/* More than the budget holds. */
sill_status step_write_large(struct host *host);
sill_status step_delete_range(struct host *host);
/* One more unit of time, from each table. */
sill_status step_purge(struct host *host);
sill_status step_set_metadata(struct host *host);
sill_status step_drop_table(struct host *host);
sill_status step_spill(struct host *host);
sill_status step_settle(struct host *host);
sill_status step_read(struct host *host);
sill_status step_open_view(struct host *host);
sill_status step_read_view(struct host *host);

/* Each copies the current checkpoint, and compares the copy. A host uses only one of them. */
sill_status step_export(struct host *host);
/* From two halves, one of them given by its manifest, and by linking. */
sill_status step_import(struct host *host);
/* Half of the groups, and by copying. */
sill_status step_import_half(struct host *host);
sill_status step_dump_and_load(struct host *host);

void host_close_store(struct host *host);
bool host_is_refused_writes(struct host *host);
/* Runs steps, up to a NULL, that must all succeed. */
void host_run(struct host *host, const step *steps);
#define STEPS(...) ((const step[]){__VA_ARGS__, NULL})

#endif
