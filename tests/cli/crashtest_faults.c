/* Makes a sill command whose library has the fault that $FAULT names, for the crash test to find.
 * The linker's --wrap sends the command's calls here. */
#include <stdlib.h>
#include <string.h>

#include "sill.h"

__typeof__(sill_table_apply) __real_sill_table_apply, __wrap_sill_table_apply;
__typeof__(sill_table_purge) __real_sill_table_purge, __wrap_sill_table_purge;
__typeof__(sill_checkpoint_finish) __real_sill_checkpoint_finish, __wrap_sill_checkpoint_finish;
__typeof__(sill_store_commit) __real_sill_store_commit, __wrap_sill_store_commit;

static bool has_fault(const char *name)
{
    const char *fault = getenv("FAULT");
    return fault != NULL && strcmp(fault, name) == 0;
}

sill_status __wrap_sill_table_apply(sill_table *table, sill_op *ops, size_t count,
                                    sill_buffer *results, sill_error *error)
{
    if (has_fault("repeats an append") && ops[count - 1].kind == SILL_OP_APPEND) {
        (void)__real_sill_table_apply(table, &ops[count - 1], 1, results, error);
    }
    if (has_fault("loses a merge") && ops[count - 1].kind == SILL_OP_MERGE) {
        count--;
    }
    return __real_sill_table_apply(table, ops, count, results, error);
}

sill_status __wrap_sill_table_purge(sill_table *table, int64_t horizon, sill_error *error)
{
    return has_fault("purges nothing") ? SILL_OK : __real_sill_table_purge(table, horizon, error);
}

sill_status __wrap_sill_checkpoint_finish(sill_checkpoint *checkpoint, sill_checkpoint_info *info,
                                          sill_error *error)
{
    static bool has_finished;
    if (has_fault("aborts")) {
        abort();
    }
    if (has_fault("saves one checkpoint") && has_finished) {
        sill_checkpoint_cancel(checkpoint);
        return SILL_OK;
    }
    has_finished = true;
    return __real_sill_checkpoint_finish(checkpoint, info, error);
}

sill_status __wrap_sill_store_commit(sill_store *store, int64_t id, sill_error *error)
{
    return has_fault("commits nothing") ? SILL_OK : __real_sill_store_commit(store, id, error);
}
