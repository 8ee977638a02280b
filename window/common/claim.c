#include "window/common/claim.h"

#include "window/common/buffers.h"
#include "window/common/parts.h"

enum {
    QUOTED_SIZE_MAX = 130
};

/* The two arguments of a "%.*s". */
#define QUOTED(bytes) (int)size_min((bytes).size, QUOTED_SIZE_MAX), (const char *)(bytes).data

static sill_bytes read_line(struct reader *reader)
{
    const uint8_t *end = memchr(reader->at, '\n', reader->left);
    if (end == NULL) {
        return read_bytes(reader, reader->left);
    }
    const sill_bytes line = read_bytes(reader, (size_t)(end - reader->at));
    read_bytes(reader, 1);
    return line;
}

/* Moves past the format, if it is this build's. Options follow it on its line, or below. */
static bool read_format(struct reader *reader)
{
    const sill_bytes format = {SETTINGS_FORMAT, sizeof SETTINGS_FORMAT - 1};
    if (!bytes_equal(read_bytes(reader, format.size), format)) {
        return false;
    }
    const uint64_t next = read_fixed(reader, 1);
    return next == '\n' || (next == ':' && read_fixed(reader, 1) == ' ');
}

static sill_status refuse(const struct claim *claim, sill_bytes stored, bool is_opening,
                          sill_error *error)
{
    struct reader stored_lines = reader_of(stored);
    struct reader own_lines = reader_of(bytes_of(&claim->settings));
    if (!read_format(&stored_lines) || !read_format(&own_lines)) {
        return error_set(error, SILL_FOREIGN,
                         "\"%.*s\" is not in " SETTINGS_FORMAT ", which this build reads",
                         QUOTED(claim->name));
    }
    sill_bytes had;
    sill_bytes wanted;
    do {
        had = read_line(&stored_lines);
        wanted = read_line(&own_lines);
    } while (bytes_equal(had, wanted) && stored_lines.left + own_lines.left > 0);
    return error_set(error, is_opening ? SILL_INVALID : SILL_GONE,
                     "\"%.*s\"%s was made with \"%.*s\", not \"%.*s\"", QUOTED(claim->name),
                     is_opening ? "" : " in the restored checkpoint", QUOTED(had), QUOTED(wanted));
}

static sill_status match_shares(const struct claim *claim, bool is_opening, sill_buffer *stored,
                                sill_error *error)
{
    const sill_bytes own = bytes_of(&claim->settings);
    sill_share share = SILL_SHARE_INIT;
    size_t count = 0;
    size_t matches = 0;
    sill_status status;
    for (; (status = sill_table_share_at(claim->table, count, &share, stored, error)) == SILL_OK;
         count++) {
        if (stored->size > 0 && !bytes_equal(bytes_of(stored), own)) {
            return refuse(claim, bytes_of(stored), is_opening, error);
        }
        matches += stored->size > 0;
    }
    TRY(status);
    if (!claim->is_held) {
        return error_set(error, SILL_LOCKED, "\"%.*s\" is open already; close that handle first",
                         QUOTED(claim->name));
    }
    /* A share is empty if no source had its groups, or none with this name in it. */
    status = matches < count ? sill_table_set_metadata(claim->table, own, error) : SILL_OK;
    return status == SILL_READ_ONLY && matches > 0 ? SILL_OK : status;
}

static sill_status match_settings(struct claim *claim, bool is_opening, sill_error *error)
{
    const uint64_t generation = sill_store_generation(claim->store);
    sill_buffer stored = {0};
    const sill_status status = match_shares(claim, is_opening, &stored, error);
    sill_buffer_free(&stored);
    if (status == SILL_OK) {
        claim->generation = generation;
    }
    return status;
}

sill_status claim_renew(struct claim *claim, sill_error *error)
{
    return match_settings(claim, false, error);
}

sill_status claim_open(struct claim *claim, sill_store *store, const char *name,
                       const char *settings, sill_error *error)
{
    if (pthread_mutex_init(&claim->lock, NULL) != 0) {
        return error_no_memory(error);
    }
    claim->store = store;
    TRY(assign_bytes(&claim->name, (sill_bytes){name, strlen(name)}, error));
    TRY(assign_bytes(&claim->settings, (sill_bytes){settings, strlen(settings)}, error));
    sill_store_stats stats = SILL_STORE_STATS_INIT;
    TRY(sill_store_get_stats(store, &stats, error));
    claim->owned = stats.groups;

    const sill_table_options plain = SILL_TABLE_OPTIONS_INIT;
    TRY(open_part(store, name, "settings", &plain, &claim->table, error));
    claim->is_held = sill_table_claim(claim->table, NULL) == SILL_OK;
    return match_settings(claim, true, error);
}

void claim_close(struct claim *claim)
{
    if (claim->is_held) {
        sill_table_release(claim->table);
    }
    sill_buffer_free(&claim->name);
    sill_buffer_free(&claim->settings);
    if (claim->store != NULL) {
        pthread_mutex_destroy(&claim->lock);
    }
}
