/* The host's steps that copy its current checkpoint to another directory. */
#include <errno.h>

#include "faults/host.h"

enum {
    DUMP_SIZE_MAX = 4 << 20
};

/* A copy was to have the checkpoints `wanted`. After a failure it has either those or what it had,
 * and then if that was nothing, it must not open. */
static sill_status conclude(struct host *host, sill_status status, const struct history *wanted)
{
    const sill_error failure = test_error;
    shelter_enter();
    sill_store *copy = NULL;
    const sill_status opened = try_open_store(host->pool, host->copy.text,
                                              SILL_STORE_READ_ONLY | SILL_STORE_VERIFY, &copy);
    if (opened == SILL_OK && lists_history(copy, wanted)) {
        host->copied = *wanted;
    } else if (opened == SILL_OK) {
        REQUIRE(status != SILL_OK && host->copied.count > 0 && lists_history(copy, &host->copied),
                "the copy has the wrong checkpoints");
    } else {
        REQUIRE(status != SILL_OK && host->copied.count == 0 &&
                    (opened == SILL_MISSING || opened == SILL_INVALID),
                "the copy does not open: %s", test_error.message);
    }
    for (size_t i = 0; i < host->copied.count; i++) {
        OK(compare_checkpoint(copy, &host->copied.kept[i], &host->scratch));
    }
    sill_store_close(copy);
    shelter_leave();
    test_error = failure;
    return status;
}

static struct history current_alone(const struct host *host)
{
    struct history history = {.current_id = -1};
    history_add(&history, host->history.current_id, history_current(&host->history));
    return history;
}

sill_status step_export(struct host *host)
{
    struct history wanted = host->copied;
    if (wanted.current_id != host->history.current_id) {
        history_add(&wanted, host->history.current_id, history_current(&host->history));
    }
    return conclude(host,
                    EXPOSED(sill_store_export(host->store, SILL_CHECKPOINT_CURRENT, 0,
                                              host->copy.text, NULL, &test_error)),
                    &wanted);
}

sill_status step_import(struct host *host)
{
    sill_export *export = NULL;
    ATTEMPT(sill_export_open(host->store, SILL_CHECKPOINT_CURRENT, 0, &export, &test_error));
    sill_source halves[] = {SILL_SOURCE_INIT, SILL_SOURCE_INIT};
    for (uint32_t i = 0; i < COUNT_OF(halves); i++) {
        halves[i].directory = host->directory.text;
        halves[i].groups = (sill_groups){i * GROUPS / 2, (i + 1) * GROUPS / 2};
    }
    halves[1].manifest = sill_export_manifest(export);
    const sill_status status = EXPOSED(sill_import(host->pool, host->copy.text, halves,
                                                   COUNT_OF(halves), NULL, NULL, &test_error));
    sill_export_close(export);
    const struct history wanted = current_alone(host);
    return conclude(host, status, &wanted);
}

sill_status step_import_half(struct host *host)
{
    sill_source source = SILL_SOURCE_INIT;
    source.directory = host->directory.text;
    const sill_import_options options = {sizeof options, SILL_IMPORT_COPY, {0, GROUPS / 2}};
    struct history wanted = current_alone(host);
    state_keep_first_groups(&wanted.kept[0].state, options.groups.end);
    return conclude(
        host,
        EXPOSED(sill_import(host->pool, host->copy.text, &source, 1, &options, NULL, &test_error)),
        &wanted);
}

struct stream {
    sill_buffer bytes;
    size_t position;
};

static int write_stream(void *context, sill_bytes bytes)
{
    sill_buffer *buffer = &((struct stream *)context)->bytes;
    if (bytes.size > buffer->capacity - buffer->size) {
        return EFBIG;
    }
    memcpy((char *)buffer->data + buffer->size, bytes.data, bytes.size);
    buffer->size += bytes.size;
    return 0;
}

static int read_stream(void *context, void *data, size_t capacity, size_t *size)
{
    struct stream *stream = context;
    const size_t left = stream->bytes.size - stream->position;
    *size = left < capacity ? left : capacity;
    memcpy(data, (const char *)stream->bytes.data + stream->position, *size);
    stream->position += *size;
    return 0;
}

sill_status step_dump_and_load(struct host *host)
{
    if (host->copied.count > 0) {
        return SILL_OK; /* The last try failed only in its last sync. */
    }
    struct stream stream = {0};
    OK(sill_buffer_reserve(&stream.bytes, DUMP_SIZE_MAX, &test_error));
    sill_status status =
        EXPOSED(sill_dump(host->pool, host->directory.text, SILL_CHECKPOINT_CURRENT, 0,
                          write_stream, &stream, NULL, &test_error));
    if (status == SILL_OK) {
        status = EXPOSED(
            sill_load(host->pool, host->copy.text, read_stream, &stream, NULL, &test_error));
    }
    sill_buffer_free(&stream.bytes);
    const struct history wanted = current_alone(host);
    return conclude(host, status, &wanted);
}
