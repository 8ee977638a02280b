/* The findings of sill_verify(). They are the caller's, so no pool counts them. */
#ifndef RECOVERY_VERDICT_H
#define RECOVERY_VERDICT_H

#include "base/buffer.h"
#include "sill/verify.h"

struct judged_checkpoint {
    sill_checkpoint_health health;
    sill_buffer spoiled_by; /* A set of indexes of damage. */
};

struct sill_verdict {
    sill_verdict_stats stats;
    sill_buffer checkpoints; /* Of struct judged_checkpoint. */
    sill_buffer damages;     /* Of sill_damage. */
};

/* Sets of small numbers, a bit for each. */
bool bits_have(const sill_buffer *bits, size_t index);
sill_status bits_add(sill_buffer *bits, size_t index, sill_error *error);

static inline size_t verdict_damage_count(const sill_verdict *verdict)
{
    return verdict->damages.size / sizeof(sill_damage);
}

/* Notes the failure to read the file at `path`, or gives it back if it is not damage. */
sill_status verdict_add_damage(sill_verdict *verdict, const char *path, const sill_error *cause,
                               sill_error *error);
/* Takes the checkpoint's set, also if it fails. */
sill_status verdict_add_checkpoint(sill_verdict *verdict, struct judged_checkpoint *checkpoint,
                                   sill_error *error);
void verdict_sort_by_id(sill_verdict *verdict);
void verdict_forget_checkpoints(sill_verdict *verdict);

#endif
