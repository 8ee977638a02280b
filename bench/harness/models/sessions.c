/* Sessions, seen after the fact: sort all events by key and time, and cut at every gap. */
#include "models.h"

#include "harness/sessions.h"

#include <stdlib.h>

/* Too few events leave the share of bridges to chance. */
#define BRIDGES_CHECKED_MIN 1000

struct visit {
    int64_t time;
    uint32_t key_number;
    uint32_t index;
};

static int compare_visits(const void *left_visit, const void *right_visit)
{
    const struct visit *left = left_visit;
    const struct visit *right = right_visit;
    if (left->key_number != right->key_number) {
        return left->key_number < right->key_number ? -1 : 1;
    }
    return (left->time > right->time) - (left->time < right->time);
}

/* An event bridged two sessions if, of those that came before it, its neighbours in time were both
 * within a gap of it but not of each other. */
static bool is_bridge(const struct visit *session, size_t count, size_t at, int64_t gap)
{
    const struct visit *own = &session[at];
    const struct visit *before = own;
    const struct visit *after = own;
    while (before > session && before->index >= own->index && own->time - before->time < gap) {
        before--;
    }
    if (before->index >= own->index || own->time - before->time >= gap) {
        return false;
    }
    /* No event that came before it has a time after its place in the stream. */
    while (after + 1 < session + count && after->index >= own->index &&
           after->time <= (int64_t)own->index) {
        after++;
    }
    return after->index < own->index && after->time - own->time < gap &&
           after->time - before->time >= gap;
}

/* Returns the number of its bridges. */
static size_t fire(const struct workload *workload, const struct events *events,
                   const struct visit *session, size_t count, struct expectation *expectation)
{
    const int64_t gap = (int64_t)workload->window_events;
    const int64_t end = session[count - 1].time + gap;
    const int64_t watermark = workload_watermark(workload, model_firing_position(workload, end));
    size_t bridges = 0;
    for (size_t i = 0; i < count; i++) {
        sessions_digest(&expectation->digest, watermark, events_key(events, session[i].index),
                        session[0].time, end, events_value(events, session[i].index),
                        events->value_size);
        bridges += is_bridge(session, count, i, gap);
    }
    if (watermark == INT64_MAX) {
        expectation->state_bytes += KEY_SIZE + count * events->value_size;
    }
    return bridges;
}

struct expectation model_sessions(const struct workload *workload, const struct events *events)
{
    struct visit *visits = pages_allocate(events->count, sizeof *visits);
    for (uint32_t i = 0; i < events->count; i++) {
        visits[i] = (struct visit){events->times[i], events->key_numbers[i], i};
    }
    qsort(visits, events->count, sizeof *visits, compare_visits);

    struct expectation expectation = {0};
    size_t bridges = 0;
    for (size_t first = 0, end = 1; end <= events->count; end++) {
        if (end == events->count || visits[end].key_number != visits[first].key_number ||
            visits[end].time - visits[end - 1].time >= (int64_t)workload->window_events) {
            bridges += fire(workload, events, visits + first, end - first, &expectation);
            first = end;
        }
    }
    pages_free(visits, events->count, sizeof *visits);

    const double promised = workload->bridge_share * (double)events->count;
    if (promised >= BRIDGES_CHECKED_MIN && (double)bridges < 0.9 * promised) {
        bench_fail("%s: only %zu of the promised %.0f events bridge two sessions", workload->name,
                   bridges, promised);
    }
    return expectation;
}
