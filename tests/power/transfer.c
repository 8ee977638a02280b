#include "power/transfer.h"

#include <sys/stat.h>
#include <unistd.h>

#include "power/bytes.h"
#include "power/recorder.h"

struct location store_location(const char *root, size_t store)
{
    char name[32];
    (void)snprintf(name, sizeof name, "store%zu", store);
    return location_of(root, name);
}

void transfer_prepare(const struct transfer *transfer, const char *root, sill_store *source)
{
    if (transfer->kind != TRANSFER_DOWNLOAD) {
        return;
    }
    const struct origin *origin = &transfer->origins[0];
    const struct location folder = location_of(root, "download");
    (void)mkdir(folder.text, S_IRWXU);
    sill_export *handle = NULL;
    OK(sill_export_open(source, origin->id, origin->token, &handle, &test_error));
    sill_file_info file = SILL_FILE_INFO_INIT;
    for (size_t i = 0; sill_export_file_at(handle, i, &file, NULL) == SILL_OK; i++) {
        const sill_bytes bytes =
            bytes_of_file(location_of(store_location(root, origin->store).text, file.name).text);
        const struct location copy = location_of(folder.text, file.name);
        (void)unlink(copy.text); /* An earlier copy may be linked into a store. */
        bytes_to_file(copy.text, bytes);
        bytes_free(bytes);
    }
    sill_export_close(handle);
}

static sill_status import(const struct transfer *transfer, const char *root, sill_pool *pool,
                          sill_bytes manifest)
{
    struct location folders[SOURCES_MAX];
    sill_source sources[SOURCES_MAX];
    for (size_t i = 0; i < transfer->origin_count; i++) {
        const struct origin *origin = &transfer->origins[i];
        const bool is_download = i == 0 && manifest.size > 0;
        folders[i] =
            is_download ? location_of(root, "download") : store_location(root, origin->store);
        sources[i] = (sill_source){sizeof *sources, .directory = folders[i].text,
                                   .manifest = is_download ? manifest : text(""),
                                   .checkpoint_id = origin->id, .token = origin->token};
    }
    const sill_import_options options = {
        sizeof options, transfer->kind == TRANSFER_IMPORT_COPIES ? SILL_IMPORT_COPY : 0,
        transfer->result.groups};
    return sill_import(pool, store_location(root, transfer->target).text, sources,
                       transfer->origin_count, &options, NULL, &test_error);
}

struct dump {
    sill_buffer bytes;
    size_t read;
};

static int write_dump(void *context, sill_bytes piece)
{
    sill_buffer *bytes = &((struct dump *)context)->bytes;
    OK(sill_buffer_reserve(bytes, bytes->size + piece.size, &test_error));
    memcpy((char *)bytes->data + bytes->size, piece.data, piece.size);
    bytes->size += piece.size;
    return 0;
}

static int read_dump(void *context, void *data, size_t capacity, size_t *size)
{
    struct dump *dump = context;
    const size_t left = dump->bytes.size - dump->read;
    *size = left < capacity ? left : capacity;
    memcpy(data, (const char *)dump->bytes.data + dump->read, *size);
    dump->read += *size;
    return 0;
}

static sill_status load(const struct transfer *transfer, const char *root, sill_pool *pool)
{
    const struct origin *origin = &transfer->origins[0];
    const struct location target = store_location(root, transfer->target);
    struct dump dump = {0};
    sill_status status = sill_dump(pool, store_location(root, origin->store).text, origin->id,
                                   origin->token, write_dump, &dump, NULL, &test_error);
    if (status == SILL_OK) {
        status = sill_load(pool, target.text, read_dump, &dump, NULL, &test_error);
    }
    sill_buffer_free(&dump.bytes);
    if (status == SILL_INVALID) {
        /* An earlier try got as far as making the store. Opening that makes it durable. */
        const sill_store_options options = {sizeof options, .flags = SILL_STORE_MUST_EXIST};
        sill_store *store = NULL;
        recorder_set_activity("");
        status = sill_store_open(pool, target.text, &options, &store, &test_error);
        sill_store_close(store);
    }
    return status;
}

static sill_status run(const struct transfer *transfer, const char *root, sill_pool *pool,
                       sill_store *source)
{
    const struct origin *first = &transfer->origins[0];
    if (transfer->kind == TRANSFER_EXPORT) {
        return sill_store_export(source, first->id, first->token,
                                 store_location(root, transfer->target).text, NULL, &test_error);
    }
    if (transfer->kind == TRANSFER_LOAD) {
        return load(transfer, root, pool);
    }
    sill_export *handle = NULL;
    sill_status status = SILL_OK;
    if (transfer->kind == TRANSFER_DOWNLOAD) {
        status = sill_export_open(source, first->id, first->token, &handle, &test_error);
    }
    if (status == SILL_OK) {
        status =
            import(transfer, root, pool, handle != NULL ? sill_export_manifest(handle) : text(""));
    }
    sill_export_close(handle);
    return status;
}

sill_status transfer_run(const struct transfer *transfer, const char *root, sill_pool *pool,
                         sill_store *source)
{
    recorder_set_activity("transfer: ");
    const sill_status status = run(transfer, root, pool, source);
    recorder_set_activity("");
    return status;
}
