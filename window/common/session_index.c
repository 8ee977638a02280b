/* A key's entries, little-endian:
 *
 *     head     time 0, field "h"      varint earlier_count, i64 earlier_end, then perhaps the
 *                                     latest session: i64 start, and a body
 *     earlier  its start, no field    a body: i64 end, i64 id, and the note
 *
 * The head's session starts after all the others. Removing it leaves its place empty. */
#include "window/common/session_index.h"

#include "window/common/buffers.h"
#include "window/common/damage.h"

enum {
    BODY_SIZE_MAX = 16 + SESSION_NOTE_SIZE_MAX,
    HEAD_SIZE_MAX = VARINT_SIZE_MAX + 16 + BODY_SIZE_MAX,
    FIND_ROWS_MAX = 64,
};

static sill_address earlier_address(const struct session_index *index, int64_t start)
{
    return (sill_address){.key = index->owner.key, .time = start, .group = index->owner.group};
}

static sill_address head_address(const struct session_index *index)
{
    return (sill_address){.key = index->owner.key, .field = {"h", 1}, .group = index->owner.group};
}

static uint8_t *write_time(uint8_t *to, int64_t time)
{
    store_le64(to, (uint64_t)time);
    return to + sizeof time;
}

static uint8_t *write_body(uint8_t *to, const struct session *session)
{
    to = write_time(write_time(to, session->end), session->id);
    return bytes_copy(to, (sill_bytes){session->note, session->note_size});
}

static sill_status damaged(sill_error *error)
{
    return state_is_damaged("the index of sessions", error);
}

static sill_status read_body(struct reader reader, int64_t start, struct session *session,
                             sill_error *error)
{
    session->start = start;
    session->end = (int64_t)read_fixed(&reader, 8);
    session->id = (int64_t)read_fixed(&reader, 8);
    if (reader.failed || reader.left > SESSION_NOTE_SIZE_MAX) {
        return damaged(error);
    }
    session->note_size = (uint8_t)reader.left;
    bytes_copy(session->note, (sill_bytes){reader.at, reader.left});
    return SILL_OK;
}

static sill_status save_head(struct session_index *index, sill_error *error)
{
    const sill_address address = head_address(index);
    if (!index->has_latest && index->earlier_count == 0) {
        return sill_table_delete(index->table, &address, error);
    }
    uint8_t head[HEAD_SIZE_MAX];
    uint8_t *end = write_time(varint_write(head, index->earlier_count), index->earlier_end);
    if (index->has_latest) {
        end = write_body(write_time(end, index->latest.start), &index->latest);
    }
    return sill_table_put(index->table, &address, (sill_bytes){head, (size_t)(end - head)}, error);
}

/* The caller saves the head. */
static sill_status put_earlier(struct session_index *index, const struct session *session,
                               sill_error *error)
{
    if (session->end > index->earlier_end) {
        index->earlier_end = session->end;
    }
    uint8_t body[BODY_SIZE_MAX];
    const sill_bytes value = {body, (size_t)(write_body(body, session) - body)};
    const sill_address address = earlier_address(index, session->start);
    return sill_table_put(index->table, &address, value, error);
}

static bool is_latest(const struct session_index *index, int64_t start)
{
    return index->has_latest && index->latest.start == start;
}

void session_index_free(struct session_index *index)
{
    sill_buffer_free(&index->value);
    sill_page_free(&index->rows);
}

sill_status session_index_select(struct session_index *index, struct owner owner, sill_error *error)
{
    index->owner = owner;
    index->has_latest = false;
    index->earlier_count = 0;
    index->earlier_end = INT64_MIN;
    const sill_address address = head_address(index);
    const sill_status status = sill_table_get(index->table, &address, &index->value, error);
    if (status != SILL_OK) {
        return status == SILL_NOT_FOUND ? SILL_OK : status;
    }
    struct reader reader = reader_of(bytes_of(&index->value));
    index->earlier_count = read_varint(&reader);
    index->earlier_end = (int64_t)read_fixed(&reader, 8);
    if (reader.left == 0) {
        return reader.failed ? damaged(error) : SILL_OK;
    }
    index->has_latest = true;
    const int64_t start = (int64_t)read_fixed(&reader, 8);
    return read_body(reader, start, &index->latest, error);
}

/* Reads the earlier sessions that start at or before `last`, backwards. */
static sill_status scan_earlier(struct session_index *index, int64_t last, size_t rows_max,
                                sill_error *error)
{
    sill_scan scan = SILL_SCAN_INIT;
    scan.flags = SILL_SCAN_BACKWARD;
    scan.rows_max = (uint32_t)size_min(size_min(rows_max, index->earlier_count), FIND_ROWS_MAX);
    scan.range = range_of_owner(index->owner);
    scan.range.time_last = last;
    scan.range.field = span_of((sill_bytes){0});
    return sill_table_scan(index->table, &scan, NULL, &index->rows, error);
}

sill_status session_index_find(struct session_index *index, int64_t first, int64_t last,
                               struct session *found, size_t capacity, size_t *count,
                               sill_error *error)
{
    *count = 0;
    if (capacity > 0 && index->has_latest && index->latest.start <= last &&
        index->latest.end >= first) {
        found[(*count)++] = index->latest;
    }
    if (index->earlier_count == 0 || index->earlier_end < first) {
        return SILL_OK;
    }
    for (uint64_t unseen = index->earlier_count; *count < capacity && unseen > 0;) {
        TRY(scan_earlier(index, last, capacity - *count, error));
        for (size_t i = 0; i < index->rows.count; i++, unseen--) {
            const sill_row *row = &index->rows.rows[i];
            TRY(read_body(reader_of(row->value), row->address.time, &found[*count], error));
            if (found[*count].end < first) {
                return SILL_OK;
            }
            ++*count;
            if (row->address.time == INT64_MIN) {
                return SILL_OK;
            }
            last = row->address.time - 1;
        }
        if (!index->rows.more) {
            break;
        }
    }
    return SILL_OK;
}

sill_status session_index_get(struct session_index *index, int64_t start, struct session *session,
                              sill_error *error)
{
    if (is_latest(index, start)) {
        *session = index->latest;
        return SILL_OK;
    }
    const sill_address address = earlier_address(index, start);
    const sill_status status = sill_table_get(index->table, &address, &index->value, error);
    if (status != SILL_OK) {
        return status;
    }
    return read_body(reader_of(bytes_of(&index->value)), start, session, error);
}

sill_status session_index_insert(struct session_index *index, const struct session *session,
                                 sill_error *error)
{
    const bool comes_last = index->has_latest
                                ? session->start > index->latest.start
                                : index->earlier_count == 0 || session->start >= index->earlier_end;
    if (!comes_last || index->has_latest) {
        TRY(put_earlier(index, comes_last ? &index->latest : session, error));
        index->earlier_count++;
    }
    if (comes_last) {
        index->latest = *session;
        index->has_latest = true;
    }
    return save_head(index, error);
}

sill_status session_index_update(struct session_index *index, const struct session *session,
                                 sill_error *error)
{
    if (is_latest(index, session->start)) {
        index->latest = *session;
    } else {
        TRY(put_earlier(index, session, error));
    }
    return save_head(index, error);
}

sill_status session_index_remove(struct session_index *index, int64_t start, sill_error *error)
{
    if (is_latest(index, start)) {
        index->has_latest = false;
    } else {
        const sill_address address = earlier_address(index, start);
        TRY(sill_table_delete(index->table, &address, error));
        index->earlier_count--;
    }
    return save_head(index, error);
}
