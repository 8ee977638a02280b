/* What a host uploads for a series of checkpoints, each after a few scattered changes: the files
 * that the checkpoint before it did not have, and all of its metadata. */
#include "bulk.h"
#include "harness/sill_adapter/state.h"
#include "peers/peers.h"

#include <math.h>

#define STATE_BYTES (128 * MIB)
#define CHECKPOINTS 200
#define CHECKPOINTS_QUICK 25
#define CHANGED_SHARE 0.002

/* The names of the files that have been uploaded, and the bytes so far. */
struct uploads {
    struct row_table names;
    uint64_t bytes;
};

static void upload_unless_known(void *context, const char *name, uint64_t size, bool immutable)
{
    struct uploads *uploads = context;
    char padded[NAME_MAX + 1] = {0};
    memcpy(padded, name, strnlen(name, NAME_MAX));
    const size_t known = uploads->names.count;
    (void)row_table_obtain(&uploads->names, padded, row_table_hash(padded, sizeof padded));
    if (!immutable || uploads->names.count > known) {
        uploads->bytes += size;
    }
}

static void upload_from_sill(struct state *state, int64_t id, struct uploads *uploads)
{
    sill_export *export = NULL;
    state_check(state, sill_export_open(state->store, id, 0, &export, &state->error));
    uploads->bytes += sill_export_manifest(export).size;
    sill_file_info file = SILL_FILE_INFO_INIT;
    sill_status status;
    for (size_t i = 0; (status = sill_export_file_at(export, i, &file, &state->error)) == SILL_OK;
         i++) {
        upload_unless_known(uploads, file.name, file.size, true);
    }
    state_check(state, status == SILL_NOT_FOUND ? SILL_OK : status);
    sill_export_close(export);
}

static void upload(const struct bulk_job *job, void *store, int64_t id, const char *directory,
                   struct uploads *uploads)
{
    if (job->adapter == &adapter_sill) {
        upload_from_sill(store, id, uploads);
    } else {
        peers_list_checkpoint(directory, id, upload_unless_known, uploads);
    }
}

/* Merges finish between checkpoints, as they would in the seconds that an engine leaves. */
static void count_uploads(const void *context, const char *directory, void *bytes)
{
    const struct bulk_job *job = context;
    struct uploads uploads = {0};
    row_table_init(&uploads.names, NAME_MAX + 1, NAME_MAX + 1);
    void *store = bulk_load(job, directory);
    upload(job, store, 0, directory, &uploads);
    uploads.bytes = 0;
    for (size_t round = 1; round <= job->bulk->rounds; round++) {
        bulk_change(job, store, round);
        job->adapter->begin_checkpoint(store, (int64_t)round);
        job->adapter->finish_checkpoint(store, (int64_t)round);
        upload(job, store, (int64_t)round, directory, &uploads);
        job->adapter->drain(store);
    }
    bulk_close_and_check(job, store, directory);
    row_table_free(&uploads.names);
    *(uint64_t *)bytes = uploads.bytes;
}

static double uploaded_mib(const struct conditions *conditions, const struct bulk *bulk,
                           const struct adapter *adapter)
{
    uint64_t bytes = 0;
    const struct trial trial = {"checkpoint-bytes", adapter->name, conditions->isolation,
                                conditions->directory};
    trial_call(&trial, count_uploads, &(struct bulk_job){bulk, adapter}, &bytes, sizeof bytes);
    return (double)bytes / MIB;
}

void measure_checkpoint_bytes(const struct conditions *conditions, struct findings *findings)
{
    const struct workload workload = bulk_workload(conditions, STATE_BYTES);
    struct bulk bulk =
        bulk_make(conditions, workload, conditions->quick ? CHECKPOINTS_QUICK : CHECKPOINTS,
                  (size_t)ceil((double)workload.keys * CHANGED_SHARE));
    const double changed_mib = (double)(bulk.workload.events * BULK_ENTRY_SIZE) / MIB;
    const double sill_mib = uploaded_mib(conditions, &bulk, &adapter_sill);
    findings_note(findings, "changed keys and values", changed_mib, "MiB");
    findings_note(findings, "exported by sill", sill_mib, "MiB");
    findings_hold(findings, "exported / changed", sill_mib / changed_mib, "x", BOUND_AT_MOST, 4);
    if (conditions->with_rocksdb) {
        const double rocksdb_mib = uploaded_mib(conditions, &bulk, &adapter_rocksdb);
        findings_note(findings, "exported by rocksdb", rocksdb_mib, "MiB");
        findings_hold(findings, "sill / rocksdb", sill_mib / rocksdb_mib, "x", BOUND_AT_MOST, 1);
    }
    bulk_free(&bulk);
}
