#include "read_ahead.h"

#include <stdlib.h>

#include "common/relay.h"

enum {
    SLOTS = 16
};

struct slot {
    struct batch *batch; /* NULL until it is needed. */
    bool is_last;
};

struct read_ahead {
    struct reader *reader;
    struct relay relay;
    struct slot slots[SLOTS];
    bool has_lent_a_slot;
    bool helper_has_ended;
};

/* `step` is where the batch before this one stopped. */
static enum outcome fill_slot(struct reader *reader, struct slot *slot, enum step *step)
{
    if (slot->batch == NULL) {
        slot->batch = batch_new(&reader->settings->query);
    }
    if (*step == STEP_NEEDS_BYTES) {
        batch_begin(slot->batch, reader->rows);
        slot->batch->habits = reader->table.habits;
        bool grew = false;
        TRY(buffer_fill(&reader->table.buffer, &grew));
    }
    return reader_gather(reader, slot->batch, step);
}

static void free_batches(struct read_ahead *ahead)
{
    for (size_t i = 0; i < SLOTS; i++) {
        batch_free(ahead->slots[i].batch);
        ahead->slots[i].batch = NULL;
    }
}

static enum outcome read_batches(void *context)
{
    struct read_ahead *ahead = context;
    struct reader *reader = ahead->reader;
    const char *const *outputs = reader->settings->outputs;
    const bool records_are_used =
        outputs[OUTPUT_LATE_ROWS] != NULL || outputs[OUTPUT_BAD_ROWS] != NULL;
    enum step step = STEP_RECORD;
    for (size_t index = 0; relay_await_room(&ahead->relay, &index);) {
        struct slot *slot = &ahead->slots[index];
        const enum outcome outcome = fill_slot(reader, slot, &step);
        slot->is_last = outcome != SUCCESS || step == STEP_END;
        relay_pass(&ahead->relay);
        if (slot->is_last) {
            return outcome;
        }
        /* Huge rows leave no room for a full ring, and new bytes replace the records. */
        const size_t unfinished_size =
            step == STEP_NEEDS_BYTES ? buffer_rest(&reader->table.buffer).size : 0;
        const bool is_huge = batch_is_huge(slot->batch) || unfinished_size > HELD_SIZE_MAX / 2;
        const bool must_drain = is_huge || (records_are_used && step == STEP_NEEDS_BYTES);
        if (must_drain && relay_drain(&ahead->relay) && is_huge) {
            free_batches(ahead);
        }
    }
    return SUCCESS;
}

struct read_ahead *read_ahead_start(struct reader *reader)
{
    struct read_ahead *ahead = allocate(1, sizeof *ahead);
    ahead->reader = reader;
    ahead->relay = (struct relay){.slot_count = SLOTS, .work = read_batches, .context = ahead};
    if (!relay_start(&ahead->relay)) {
        free(ahead);
        return NULL;
    }
    return ahead;
}

void read_ahead_end(struct read_ahead *ahead)
{
    if (!ahead->helper_has_ended) {
        relay_abandon(&ahead->relay);
    }
    free_batches(ahead);
    free(ahead);
}

enum outcome read_ahead_next(struct read_ahead *ahead, struct batch **batch, bool *is_last)
{
    if (ahead->has_lent_a_slot) {
        relay_release(&ahead->relay);
    }
    size_t index = 0;
    ahead->has_lent_a_slot = relay_await_work(&ahead->relay, &index);
    *batch = ahead->slots[index].batch;
    *is_last = ahead->slots[index].is_last;
    ahead->helper_has_ended = *is_last;
    return *is_last ? relay_finish(&ahead->relay) : SUCCESS;
}
