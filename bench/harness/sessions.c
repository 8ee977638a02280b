#include "sessions.h"

#include "pages.h"

#define HAS_LINKS UINT64_C(1)

/* A key that the current batch is about. */
struct entry {
    uint8_t key[KEY_SIZE];
    size_t count;
    struct session_record record;
};

/* A list that is to be read, and the session that it belongs to. */
struct ended {
    const uint8_t *key;
    struct session session;
};

struct sessions {
    const struct workload *workload;
    const struct session_calls *calls;
    void *store;
    uint64_t next_id;
    struct row_table entries;
    uint8_t keys[BATCH_EVENTS][KEY_SIZE];
    sill_bytes records[BATCH_EVENTS];
    uint8_t *link; /* An item that starts with an id. */

    int64_t watermark;
    struct digest *digest;
    struct ended *ended;
    size_t ended_count;
    size_t ended_capacity;
    size_t reading[BATCH_EVENTS]; /* For each list of a take, its index in `ended`. */
};

struct sessions *sessions_open(const struct workload *workload, const struct session_calls *calls,
                               void *store)
{
    struct sessions *sessions = pages_allocate(1, sizeof *sessions);
    sessions->workload = workload;
    sessions->calls = calls;
    sessions->store = store;
    sessions->link = pages_allocate(1, workload->value_size);
    row_table_init(&sessions->entries, KEY_SIZE, sizeof(struct entry));
    return sessions;
}

void sessions_close(struct sessions *sessions)
{
    row_table_free(&sessions->entries);
    pages_free(sessions->link, 1, sessions->workload->value_size);
    pages_free(sessions->ended, sessions->ended_capacity, sizeof *sessions->ended);
    pages_free(sessions, 1, sizeof *sessions);
}

static struct entry *entry_at(const struct sessions *sessions, size_t index)
{
    return (struct entry *)row_table_row(&sessions->entries, index);
}

static size_t obtain_entry(struct sessions *sessions, const uint8_t *key)
{
    return row_table_obtain(&sessions->entries, key, row_table_hash(key, KEY_SIZE));
}

static void load_entries(struct sessions *sessions)
{
    const size_t count = sessions->entries.count;
    for (size_t i = 0; i < count; i++) {
        memcpy(sessions->keys[i], entry_at(sessions, i)->key, KEY_SIZE);
    }
    sessions->calls->load(sessions->store, sessions->keys[0], count, sessions->records);
    for (size_t i = 0; i < count; i++) {
        struct entry *entry = entry_at(sessions, i);
        const sill_bytes stored = sessions->records[i];
        entry->record.alarm = INT64_MAX;
        entry->count = stored.size / sizeof(struct session);
        if (stored.size > 0) {
            memcpy(&entry->record, stored.data, stored.size);
        }
    }
}

/* Also sets an alarm for each key whose first session ends before the alarm that it has. */
static void save_entries(struct sessions *sessions)
{
    struct alarm alarms[BATCH_EVENTS];
    size_t alarm_count = 0;
    for (size_t i = 0; i < sessions->entries.count; i++) {
        struct entry *entry = entry_at(sessions, i);
        struct session_record *record = &entry->record;
        const int64_t old_alarm = record->alarm;
        for (size_t open = 0; open < entry->count; open++) {
            if (record->sessions[open].end < record->alarm) {
                record->alarm = record->sessions[open].end;
            }
        }
        if (record->alarm != old_alarm) {
            alarms[alarm_count].time = record->alarm;
            memcpy(alarms[alarm_count++].key, entry->key, KEY_SIZE);
        }
        const size_t size = sizeof record->alarm + entry->count * sizeof(struct session);
        sessions->records[i] = (sill_bytes){record, entry->count > 0 ? size : 0};
    }
    sessions->calls->save(sessions->store, sessions->keys[0], sessions->entries.count,
                          sessions->records);
    sessions->calls->schedule(sessions->store, alarms, alarm_count);
    row_table_truncate(&sessions->entries, 0);
}

static void widen(struct session *session, const struct session *other)
{
    session->start = other->start < session->start ? other->start : session->start;
    session->end = other->end > session->end ? other->end : session->end;
}

/* The one that started first keeps its id, so that chains of links stay short. */
static void merge(struct sessions *sessions, struct session *kept, struct session other)
{
    const struct session older = other.start < kept->start ? other : *kept;
    const struct session newer = other.start < kept->start ? *kept : other;
    *kept = older;
    kept->id |= HAS_LINKS;
    widen(kept, &newer);
    const void *link = memcpy(sessions->link, &newer.id, sizeof newer.id);
    sessions->calls->append(sessions->store, &kept->id, &link, 1);
}

/* Returns the list that the event's value belongs in. */
static uint64_t place_event(struct sessions *sessions, struct entry *entry, int64_t time)
{
    struct session *open = entry->record.sessions;
    struct session own = {time, time + (int64_t)sessions->workload->window_events, 0};
    struct session *joined = NULL;
    for (size_t i = 0; i < entry->count;) {
        if (open[i].end <= own.start || own.end <= open[i].start) {
            i++;
        } else if (joined == NULL) {
            joined = &open[i++];
        } else {
            merge(sessions, joined, open[i]);
            open[i] = open[--entry->count];
        }
    }
    if (joined != NULL) {
        widen(joined, &own);
        return joined->id & ~HAS_LINKS;
    }
    if (entry->count == SESSIONS_OPEN_MAX) {
        bench_fail("a key has more than %d open sessions; shorten the delay", SESSIONS_OPEN_MAX);
    }
    own.id = sessions->next_id;
    sessions->next_id += 2;
    open[entry->count++] = own;
    return own.id;
}

void sessions_add(struct sessions *sessions, const struct events *batch)
{
    size_t entries[BATCH_EVENTS];
    uint64_t lists[BATCH_EVENTS];
    const void *items[BATCH_EVENTS];
    const size_t count = batch->count;
    for (size_t i = 0; i < count; i++) {
        entries[i] = obtain_entry(sessions, events_key(batch, i));
    }
    load_entries(sessions);
    for (size_t i = 0; i < count; i++) {
        lists[i] = place_event(sessions, entry_at(sessions, entries[i]), batch->times[i]);
        items[i] = events_value(batch, i);
    }
    if (count > 0) {
        sessions->calls->append(sessions->store, lists, items, count);
    }
    save_entries(sessions);
}

static void push_ended(struct sessions *sessions, struct ended ended)
{
    if (sessions->ended_count + 2 > sessions->ended_capacity) {
        const size_t capacity = 2 * sessions->ended_capacity + BATCH_EVENTS;
        sessions->ended =
            pages_grow(sessions->ended, sessions->ended_capacity, capacity, sizeof ended);
        sessions->ended_capacity = capacity;
    }
    if ((ended.session.id & HAS_LINKS) != 0) {
        sessions->ended[sessions->ended_count++] = ended;
        ended.session.id &= ~HAS_LINKS;
    }
    sessions->ended[sessions->ended_count++] = ended;
}

static void visit_item(void *context, size_t list_index, const void *item)
{
    struct sessions *sessions = context;
    struct ended ended = sessions->ended[sessions->reading[list_index]];
    if ((ended.session.id & HAS_LINKS) != 0) {
        memcpy(&ended.session.id, item, sizeof ended.session.id);
        push_ended(sessions, ended);
        return;
    }
    sessions_digest(sessions->digest, sessions->watermark, ended.key, ended.session.start,
                    ended.session.end, item, sessions->workload->value_size);
}

/* Links add to the lists while they are being read. */
static void read_ended(struct sessions *sessions)
{
    for (size_t next = 0; next < sessions->ended_count;) {
        uint64_t lists[BATCH_EVENTS];
        size_t count = 0;
        for (; count < BATCH_EVENTS && next < sessions->ended_count; count++, next++) {
            lists[count] = sessions->ended[next].session.id;
            sessions->reading[count] = next;
        }
        sessions->calls->take(sessions->store, lists, count, visit_item, sessions);
    }
    sessions->ended_count = 0;
}

static void end_sessions(struct sessions *sessions, struct entry *entry)
{
    struct session *open = entry->record.sessions;
    if (entry->record.alarm > sessions->watermark) {
        return; /* What rang had been replaced. */
    }
    entry->record.alarm = INT64_MAX;
    for (size_t i = entry->count; i-- > 0;) {
        if (open[i].end <= sessions->watermark) {
            push_ended(sessions, (struct ended){entry->key, open[i]});
            open[i] = open[--entry->count];
        }
    }
}

void sessions_fire(struct sessions *sessions, int64_t watermark, struct digest *digest)
{
    sessions->watermark = watermark;
    sessions->digest = digest;
    struct alarm alarms[BATCH_EVENTS];
    size_t count;
    while ((count = sessions->calls->due(sessions->store, watermark, alarms)) > 0) {
        for (size_t i = 0; i < count; i++) {
            (void)obtain_entry(sessions, alarms[i].key);
        }
        load_entries(sessions);
        for (size_t i = 0; i < sessions->entries.count; i++) {
            end_sessions(sessions, entry_at(sessions, i));
        }
        read_ended(sessions);
        save_entries(sessions);
    }
}
