#include "state.h"

void state_read(void *store, const struct events *batch, struct digest *digest)
{
    struct state *state = store;
    for (size_t i = 0; i < batch->count; i++) {
        state->reads[i].address.key.data = events_key(batch, i);
        state->reads[i].address.time = batch->times[i];
    }
    state_assign_groups(state, state->reads, batch->count);
    state_check(state, sill_table_apply(state->table, state->reads, batch->count, &state->results,
                                        &state->error));
    for (size_t i = 0; i < batch->count; i++) {
        const sill_op *op = &state->reads[i];
        if (op->status == SILL_OK) {
            digest_add(digest, op->address.time, op->address.key.data, i, op->result.data,
                       op->result.size);
        }
    }
}

static void digest_row(struct digest *digest, const sill_row *row, uint64_t place)
{
    digest_add_sized(digest, row->address.time, row->address.key.data, row->address.key.size, place,
                     row->value.data, row->value.size);
}

/* Every event's list on the other side, in the slice that lies `age` before the event's own. */
static void probe_slice(struct state *state, const struct events *batch, const uint8_t *keys,
                        int64_t age, struct digest *digest)
{
    for (size_t i = 0; i < batch->count; i++) {
        state->requests[i] =
            (sill_list_request){.address = {.key = {keys + i * JOIN_KEY_SIZE, JOIN_KEY_SIZE},
                                            .time = batch->times[i] - age}};
    }
    do {
        state_check(state, sill_table_read_lists(state->table, state->requests, batch->count, 0,
                                                 &state->page, &state->error));
        const sill_row *row = state->page.rows;
        for (size_t i = 0; i < batch->count; i++) {
            for (uint32_t left = state->requests[i].row_count; left > 0; left--) {
                digest_row(digest, row++, i);
            }
        }
    } while (state->page.more);
}

void state_probe(void *store, const struct events *batch, struct digest *digest)
{
    struct state *state = store;
    uint8_t keys[BATCH_EVENTS * JOIN_KEY_SIZE];
    for (size_t i = 0; i < batch->count; i++) {
        events_spell_other_side(events_key(batch, i), keys + i * JOIN_KEY_SIZE);
    }
    for (size_t slice = 0; slice < state->workload->slices; slice++) {
        probe_slice(state, batch, keys, (int64_t)(slice * state->workload->window_events), digest);
    }
}

/* One key in the slices that end with `last`. A batch of gets is faster than a scan. */
static void get_key(struct state *state, sill_bytes key, int64_t last, uint64_t place,
                    struct digest *digest)
{
    for (int64_t window = workload_first_slice(state->workload, last); window <= last;) {
        size_t count = 0;
        for (; count < BATCH_EVENTS && window <= last; count++) {
            state->reads[count].address.key = key;
            state->reads[count].address.time = window;
            window += (int64_t)state->workload->window_events;
        }
        state_check(state, sill_table_apply(state->table, state->reads, count, &state->results,
                                            &state->error));
        for (const sill_op *op = state->reads; op < state->reads + count; op++) {
            if (op->status == SILL_OK) {
                digest_row(digest, &(sill_row){op->address, op->result, 0}, place);
            }
        }
    }
}

void state_fetch(void *store, const struct events *batch, struct digest *digest)
{
    for (size_t i = 0; i < batch->count; i++) {
        const sill_bytes key = {events_key(batch, i), events_key_size(batch, i)};
        get_key(store, key, batch->times[i], i, digest);
    }
}

void state_browse(void *store, const struct events *batch, struct digest *digest)
{
    struct state *state = store;
    sill_scan scan = SILL_SCAN_INIT;
    scan.rows_max = BROWSE_KEYS;
    scan.bytes_max = UINT32_MAX; /* One page must hold them all, however large the values. */
    for (size_t i = 0; i < batch->count; i++) {
        scan.range.key.from = (sill_bytes){events_key(batch, i), events_key_size(batch, i)};
        scan.range.time_first = batch->times[i];
        scan.range.time_last = batch->times[i];
        state_check(state, sill_table_scan(state->table, &scan, NULL, &state->page, &state->error));
        for (size_t place = 0; place < state->page.count; place++) {
            digest_row(digest, &state->page.rows[place], place);
        }
    }
}

void state_scan(void *store, int64_t window, struct sink *sink)
{
    struct state *state = store;
    sill_scan scan = SILL_SCAN_INIT;
    scan.range.time_first = window;
    scan.range.time_last = window;
    state->bookmark.size = 0;
    do {
        state_check(state, sill_table_scan(state->table, &scan, &state->bookmark, &state->page,
                                           &state->error));
        for (size_t i = 0; i < state->page.count; i++) {
            const sill_row *row = &state->page.rows[i];
            if (i + SINK_PREFETCH_ROWS < state->page.count) {
                sink_prefetch(sink, row[SINK_PREFETCH_ROWS].address.key.data);
            }
            sink_add(sink, row->address.time, row->address.key.data, row->item, row->value.data,
                     row->value.size);
        }
    } while (state->page.more);
    if (state->workload->kept_windows > 0) {
        const int64_t end = window + (int64_t)state->workload->window_events;
        state_check(state, sill_table_hint_time(state->table, end, &state->error));
    }
}

void state_pop(void *store, int64_t watermark, struct sink *sink)
{
    struct state *state = store;
    sill_timer_page *page = &state->timer_page;
    do {
        state_check(state, sill_timers_fire(state->timers, SILL_CLOCK_EVENT, watermark, 0, page,
                                            &state->error));
        for (size_t i = 0; i < page->count; i++) {
            sink_add_timer(sink, watermark, page->timers[i].key.data, page->timers[i].time);
        }
    } while (page->count > 0);
}
