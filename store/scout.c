#include "store/scout.h"

#include "spill/filter.h"

/* Both return false if the lead ends at this level. */
static inline bool ask(struct lead *lead, size_t level, struct read_budget *budget)
{
    const struct hot *hot = bucket_hot_at(lead->bucket, level);
    struct run *run = bucket_run_at(lead->bucket, level);
    lead->probe.file = NULL;
    if (hot != NULL) {
        hot_prefetch_line(hot, lead->hash);
    }
    if (hot != NULL || run == NULL || !run_spans_time(run, lead->address->time)) {
        return true;
    }
    if (lead->filter_hash == 0) {
        lead->filter_hash = filter_hash(run->format.order, lead->address);
    }
    return probe_ask(&lead->probe, run, lead->address, lead->filter_hash, budget, NULL) == SILL_OK;
}

static inline bool hear(struct lead *lead, size_t level)
{
    const struct hot *hot = bucket_hot_at(lead->bucket, level);
    if (hot != NULL) {
        return hot_find(hot, lead->address, lead->hash) == NULL;
    }
    const sill_status status = probe_hear(&lead->probe, lead->filter_hash, NULL);
    lead->was_heard = status == SILL_OK;
    return status == SILL_NOT_FOUND;
}

static inline void prefetch_guess(const struct lead *lead, size_t level)
{
    const struct hot *hot = bucket_hot_at(lead->bucket, level);
    if (hot != NULL) {
        (void)hot_prefetch_entry(hot, lead->hash);
    }
}

/* Takes each open lead down one level, and returns how many are still open. */
static size_t descend(struct lead **open, size_t count, struct read_budget *budget)
{
    size_t asked = 0;
    for (size_t i = 0; i < count; i++) {
        open[asked] = open[i];
        asked += ask(open[i], open[i]->layer_count - 1, budget);
    }
    for (size_t i = 0; i < asked; i++) {
        prefetch_guess(open[i], open[i]->layer_count - 1);
    }
    count = 0;
    for (size_t i = 0; i < asked; i++) {
        struct lead *lead = open[count] = open[i];
        const bool missed = hear(lead, lead->layer_count - 1);
        lead->layer_count -= missed;
        count += missed & (lead->layer_count > 0);
    }
    return count;
}

void scout(sill_table *table, struct lead *leads, size_t count)
{
    struct lead *open[SCOUT_LEADS_MAX];
    for (size_t i = 0; i < count; i++) {
        open[i] = &leads[i];
        leads[i].layer_count = leads[i].bucket->layer_count + (leads[i].bucket->active != NULL);
        leads[i].filter_hash = 0;
        leads[i].was_heard = false;
    }
    for (size_t left = count; left > 0;) {
        left = descend(open, left, &table->store->reader.budget);
    }
    size_t heard = 0;
    for (size_t i = 0; i < count; i++) {
        leads[i].layer_count = size_min(leads[i].layer_count, leads[i].bucket->layer_count);
        open[heard] = &leads[i];
        heard += leads[i].was_heard;
    }
    for (size_t i = 0; i < heard; i++) {
        probe_approach_index(&open[i]->probe);
    }
    for (size_t i = 0; i < heard; i++) {
        probe_search_index(&open[i]->probe,
                           bucket_run_at(open[i]->bucket, open[i]->layer_count - 1),
                           open[i]->address);
    }
    for (size_t i = 0; i < heard; i++) {
        probe_locate_block(&open[i]->probe);
    }
}
