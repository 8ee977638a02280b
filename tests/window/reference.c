#include "reference.h"

#include <stdlib.h>

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* Grows an array of `count` items to twice that whenever `count` is a power of two. */
#define PUSH(array, count, ...)                             \
    do {                                                    \
        (array) = with_room(array, count, sizeof *(array)); \
        (array)[(count)++] = __VA_ARGS__;                   \
    } while (0)

/* One key's window. */
struct cell {
    sill_bytes key;
    uint32_t group;
    wide start;
    wide end;
    int64_t session;
    struct digest digest;
    uint64_t index;
    uint64_t waiting; /* Events since the last pane. */
    int64_t waiting_since;
    bool is_early;
    bool is_gone;
};

/* A firing, or an expiry, that is due. */
struct task {
    wide time;
    struct cell *cell;
    bool expires;
};

static const struct digest no_events = {0, 1};

static void *with_room(void *array, size_t count, size_t item_size)
{
    if ((count & (count - 1)) == 0) {
        array = realloc(array, (2 * count + 1) * item_size);
        REQUIRE(array != NULL, "no memory");
    }
    return array;
}

static struct digest digest_merge(struct digest earlier, struct digest later)
{
    return (struct digest){earlier.hash * later.scale + later.hash, earlier.scale * later.scale};
}

static struct digest digest_of_bytes(sill_bytes bytes)
{
    struct digest digest = no_events;
    for (size_t i = 0; i < bytes.size; i++) {
        digest = digest_merge(digest, (struct digest){((const uint8_t *)bytes.data)[i], 1000003});
    }
    return digest;
}

static struct digest digest_of_count_and_sum(int64_t count, int64_t sum)
{
    return (struct digest){((uint64_t)count << 48) + (uint64_t)sum, 1};
}

static int compare_keys(sill_bytes a, sill_bytes b)
{
    const int order = memcmp(a.data, b.data, a.size < b.size ? a.size : b.size);
    return order != 0 ? order : ORDER(a.size, b.size);
}

static bool same_key(sill_bytes a, sill_bytes b)
{
    return a.size == b.size && compare_keys(a, b) == 0;
}

static bool has_flag(const struct reference *reference, uint32_t flag)
{
    return (reference->options.flags & flag) != 0;
}

static bool is_set(sill_trigger trigger)
{
    return trigger.count > 0 || trigger.delay > 0 || trigger.period > 0;
}

static int64_t expiry_of(const struct reference *reference, wide end)
{
    const int64_t lateness = reference->options.lateness;
    return lateness == SILL_TIME_END ? lateness : saturate((wide)saturate(end) + lateness);
}

static struct expected_pane pane_of(const struct cell *cell, uint16_t flags)
{
    return (struct expected_pane){.pane = {.key = cell->key,
                                           .group = cell->group,
                                           .start = saturate(cell->start),
                                           .end = saturate(cell->end),
                                           .session = cell->session,
                                           .flags = flags}};
}

static void give(struct reference *reference, struct expected_pane pane)
{
    PUSH(reference->fired.at, reference->fired.count, pane);
}

/* Takes the first of the cell's standing panes off the list. Returns false if it has none. */
static bool take_standing(struct reference *reference, const struct cell *cell,
                          struct expected_pane *taken)
{
    const sill_pane own = pane_of(cell, 0).pane;
    struct panes *standing = &reference->standing;
    struct expected_pane *first = NULL;
    for (size_t i = 0; i < standing->count; i++) {
        const sill_pane *pane = &standing->at[i].pane;
        const bool belongs = reference->options.kind == SILL_WINDOW_SESSION
                                 ? pane->start >= own.start && pane->end <= own.end
                                 : pane->start == own.start && pane->end == own.end;
        if (belongs && same_key(pane->key, own.key) &&
            (first == NULL || pane->start < first->pane.start)) {
            first = &standing->at[i];
        }
    }
    if (first != NULL) {
        *taken = *first;
        *first = standing->at[--standing->count];
    }
    return first != NULL;
}

static void fire(struct reference *reference, struct cell *cell, sill_timing timing)
{
    struct expected_pane expected;
    while (take_standing(reference, cell, &expected)) {
        expected.pane.flags = SILL_PANE_RETRACTION;
        give(reference, expected);
    }
    expected = pane_of(cell, 0);
    expected.pane.timing = (uint16_t)timing;
    expected.pane.index = cell->index++;
    expected.digest = cell->digest;
    give(reference, expected);
    cell->waiting = 0;
    if (reference->options.mode == SILL_MODE_RETRACTING) {
        PUSH(reference->standing.at, reference->standing.count, expected);
    } else if (reference->options.mode == SILL_MODE_DISCARDING) {
        cell->digest = no_events;
    }
}

static void expire(struct reference *reference, struct cell *cell)
{
    if (cell->waiting > 0) {
        fire(reference, cell, SILL_TIMING_LATE);
    }
    struct expected_pane forgotten;
    take_standing(reference, cell, &forgotten);
    if (has_flag(reference, SILL_SESSIONS_NOTICES)) {
        give(reference, pane_of(cell, SILL_PANE_EXPIRED));
    }
    cell->is_gone = true;
}

static void sweep(struct reference *reference)
{
    size_t kept = 0;
    for (size_t i = 0; i < reference->cell_count; i++) {
        if (!reference->cells[i].is_gone) {
            reference->cells[kept++] = reference->cells[i];
        }
    }
    reference->cell_count = kept;
}

static int compare_tasks(const void *left, const void *right)
{
    const struct task *a = left;
    const struct task *b = right;
    const int orders[] = {
        ORDER(a->time, b->time),
        ORDER(a->cell->group, b->cell->group),
        compare_keys(a->cell->key, b->cell->key),
        ORDER(saturate(a->cell->start), saturate(b->cell->start)),
        ORDER(a->cell->end, b->cell->end),
    };
    for (size_t i = 0; i < sizeof orders / sizeof *orders; i++) {
        if (orders[i] != 0) {
            return orders[i];
        }
    }
    return ORDER(a->expires, b->expires);
}

static sill_trigger trigger_of(const struct reference *reference, const struct cell *cell)
{
    const sill_trigger every_event = {.count = 1};
    const sill_trigger late = reference->options.late;
    return cell->is_early ? reference->options.early : is_set(late) ? late : every_event;
}

/* Each of these lists what one cause has due for a cell, and returns how many tasks that is. */

static size_t due_by_count(const struct reference *reference, struct cell *cell, struct task *tasks)
{
    const uint64_t count = trigger_of(reference, cell).count;
    tasks[0] = (struct task){saturate(cell->end), cell, false};
    return count > 0 && cell->waiting >= count;
}

static size_t due_by_clock(const struct reference *reference, struct cell *cell, struct task *tasks)
{
    const sill_trigger trigger = trigger_of(reference, cell);
    for (int64_t time = cell->waiting_since + 1;
         cell->waiting > 0 && time <= reference->clock && (trigger.delay > 0 || trigger.period > 0);
         time++) {
        if ((trigger.delay > 0 && time - cell->waiting_since > trigger.delay) ||
            (trigger.period > 0 && time % trigger.period == 0)) {
            tasks[0] = (struct task){time, cell, false};
            return 1;
        }
    }
    return 0;
}

/* With these options, windows that are cut at INT64_MAX fire in the order of their true ends. */
static bool is_sliced(const sill_windows_options *options)
{
    return !is_set(options->early) &&
           (options->lateness == 0 ||
            (!is_set(options->late) && options->mode == SILL_MODE_ACCUMULATING));
}

static size_t due_by_watermark(const struct reference *reference, struct cell *cell,
                               struct task *tasks)
{
    const wide excess = is_sliced(&reference->options) ? cell->end - saturate(cell->end) : 0;
    size_t count = 0;
    if (cell->is_early && reference->watermark >= saturate(cell->end)) {
        tasks[count++] = (struct task){saturate(cell->end) + excess, cell, false};
    }
    if (reference->watermark >= expiry_of(reference, cell->end)) {
        tasks[count++] = (struct task){expiry_of(reference, cell->end) + excess, cell, true};
    }
    return count;
}

static void run_tasks(struct reference *reference,
                      size_t (*list_due)(const struct reference *, struct cell *, struct task *))
{
    struct task *tasks = malloc((2 * reference->cell_count + 1) * sizeof *tasks);
    REQUIRE(tasks != NULL, "no memory");
    size_t count = 0;
    for (size_t i = 0; i < reference->cell_count; i++) {
        count += list_due(reference, &reference->cells[i], tasks + count);
    }
    qsort(tasks, count, sizeof *tasks, compare_tasks);
    for (size_t i = 0; i < count; i++) {
        struct cell *cell = tasks[i].cell;
        if (tasks[i].expires) {
            expire(reference, cell);
        } else if (list_due == due_by_watermark) {
            fire(reference, cell, SILL_TIMING_ON_TIME);
            cell->is_early = false;
        } else {
            fire(reference, cell, cell->is_early ? SILL_TIMING_EARLY : SILL_TIMING_LATE);
        }
    }
    free(tasks);
    if (count > 0) {
        sweep(reference);
    }
}

static void fire_all_that_is_due(struct reference *reference)
{
    run_tasks(reference, due_by_count);
    run_tasks(reference, due_by_watermark);
    run_tasks(reference, due_by_clock);
}

static struct cell cell_of(const struct reference *reference, const sill_event *event, wide start,
                           wide end)
{
    const sill_value *value = event->input.data;
    return (struct cell){
        .key = event->key,
        .group = event->group,
        .start = start,
        .end = end,
        .digest = reference->options.aggregate == &concatenation
                      ? digest_of_bytes(event->input)
                      : digest_of_count_and_sum(1, value->integer),
        .waiting = 1,
        .waiting_since = reference->clock,
        .is_early = reference->watermark < saturate(end),
    };
}

static void merge(const struct reference *reference, struct cell *cell, const struct cell *later)
{
    if (later->start < cell->start || later->end > cell->end) {
        cell->start = later->start < cell->start ? later->start : cell->start;
        cell->end = later->end > cell->end ? later->end : cell->end;
        cell->index = 0;
    }
    if (cell->waiting == 0 || (later->waiting > 0 && later->waiting_since < cell->waiting_since)) {
        cell->waiting_since = later->waiting_since;
    }
    cell->waiting += later->waiting;
    cell->digest = digest_merge(cell->digest, later->digest);
    cell->is_early = reference->watermark < saturate(cell->end);
}

/* Returns false if the window has expired. */
static bool count_in_window(struct reference *reference, const sill_event *event, wide start,
                            wide end)
{
    if (reference->watermark >= expiry_of(reference, end)) {
        return false;
    }
    const struct cell fresh = cell_of(reference, event, start, end);
    for (size_t i = 0; i < reference->cell_count; i++) {
        struct cell *cell = &reference->cells[i];
        if (cell->end == end && cell->start == start && same_key(cell->key, event->key)) {
            merge(reference, cell, &fresh);
            return true;
        }
    }
    PUSH(reference->cells, reference->cell_count, fresh);
    return true;
}

/* The earliest of the key's sessions that `fresh` reaches and that starts after `after`. */
static struct cell *find_neighbour(struct reference *reference, const struct cell *fresh,
                                   wide after)
{
    const int slack = has_flag(reference, SILL_SESSIONS_MERGE_TOUCHING);
    struct cell *found = NULL;
    for (size_t i = 0; i < reference->cell_count; i++) {
        struct cell *cell = &reference->cells[i];
        const bool reaches = (cell->end + slack > fresh->start || cell->end == INT64_MAX) &&
                             fresh->start + reference->options.gap + slack > cell->start;
        if (reaches && cell->start > after && same_key(cell->key, fresh->key) &&
            (found == NULL || cell->start < found->start)) {
            found = cell;
        }
    }
    return found;
}

static bool count_in_session(struct reference *reference, sill_event *event)
{
    const wide end = saturate((wide)event->time + reference->options.gap);
    struct cell fresh = cell_of(reference, event, event->time, end);
    struct cell *session = find_neighbour(reference, &fresh, (wide)INT64_MIN - 1);
    if (reference->watermark >= expiry_of(reference, end) &&
        (session == NULL || has_flag(reference, SILL_SESSIONS_LATE_BEFORE_MERGE))) {
        return false;
    }
    if (session == NULL) {
        event->session = fresh.session = event->time;
        PUSH(reference->cells, reference->cell_count, fresh);
        return true;
    }
    event->session = session->session;
    for (struct cell *later = find_neighbour(reference, &fresh, session->start); later != NULL;
         later = find_neighbour(reference, &fresh, later->start)) {
        merge(reference, session, later);
        later->is_gone = true;
        if (has_flag(reference, SILL_SESSIONS_NOTICES)) {
            struct expected_pane notice = pane_of(later, SILL_PANE_MERGED);
            notice.pane.merged_into = session->session;
            give(reference, notice);
        }
    }
    merge(reference, session, &fresh);
    sweep(reference);
    return true;
}

static sill_outcome count_event(struct reference *reference, sill_event *event)
{
    const sill_windows_options *options = &reference->options;
    size_t windows = 1;
    size_t counted = 0;
    if (options->kind == SILL_WINDOW_GLOBAL) {
        counted = count_in_window(reference, event, INT64_MIN, INT64_MAX);
    } else if (options->kind == SILL_WINDOW_SESSION) {
        counted = count_in_session(reference, event);
    } else {
        for (windows = 0; windows < event->window_count; windows++) {
            const sill_window given = event->windows[windows];
            counted += count_in_window(reference, event, given.start, given.end);
        }
    }
    const int64_t slide = options->slide > 0 ? options->slide : options->size;
    for (wide start = (wide)event->time - options->size + 1; start <= event->time; start++) {
        if ((start - options->offset) % slide == 0) {
            windows++;
            counted += count_in_window(reference, event, start, start + options->size);
        }
    }
    if (counted == 0) {
        return windows == 0 ? SILL_OUTCOME_NO_WINDOW : SILL_OUTCOME_LATE;
    }
    return counted == windows ? SILL_OUTCOME_COUNTED : SILL_OUTCOME_PARTLY_LATE;
}

void reference_add(struct reference *reference, sill_event *event)
{
    event->outcome = (uint16_t)count_event(reference, event);
    reference_follow_flags(reference, event);
}

void reference_follow_flags(struct reference *reference, const sill_event *event)
{
    if ((event->flags & SILL_EVENT_WATERMARK) != 0 && event->watermark > reference->watermark) {
        reference->watermark = event->watermark;
    }
    const bool counts = reference->options.early.count > 0 || reference->options.late.count > 0;
    if (event->flags != SILL_EVENT_BUNDLED || !counts) {
        fire_all_that_is_due(reference);
    }
}

void reference_advance_clock(struct reference *reference, int64_t clock)
{
    reference->clock = clock > reference->clock ? clock : reference->clock;
    fire_all_that_is_due(reference);
}

void reference_free(struct reference *reference)
{
    free(reference->cells);
    free(reference->standing.at);
    free(reference->fired.at);
}

static uint64_t hash_of_result(const struct reference *reference, const sill_pane *pane)
{
    if (reference->options.aggregate == &concatenation || pane->result.size == 0) {
        return digest_of_bytes(pane->result).hash;
    }
    return digest_of_count_and_sum(results_of(pane)[0].integer, results_of(pane)[1].integer).hash;
}

void reference_check(const struct reference *reference, size_t number, const sill_pane *pane)
{
    REQUIRE(number < reference->fired.count, "the model has only %zu panes", number);
    const struct expected_pane *fired = &reference->fired.at[number];
    const sill_pane *expected = &fired->pane;
    REQUIRE(pane->start == expected->start && pane->end == expected->end,
            "pane %zu has the wrong window", number);
    REQUIRE(pane->group == expected->group && same_key(pane->key, expected->key),
            "pane %zu has the wrong key", number);
    REQUIRE(pane->flags == expected->flags && pane->timing == expected->timing &&
                pane->index == expected->index,
            "pane %zu has the wrong flags, timing or index", number);
    REQUIRE(pane->session == expected->session && pane->merged_into == expected->merged_into,
            "pane %zu names the wrong session", number);
    REQUIRE(hash_of_result(reference, pane) == fired->digest.hash, "pane %zu has the wrong result",
            number);
}
