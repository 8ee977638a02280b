#include "recovery/verdict.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/options.h"

bool bits_have(const sill_buffer *bits, size_t index)
{
    return index / 8 < bits->size && (((const uint8_t *)bits->data)[index / 8] >> index % 8 & 1);
}

sill_status bits_add(sill_buffer *bits, size_t index, sill_error *error)
{
    while (bits->size <= index / 8) {
        TRY(caller_buffer_append(bits, (sill_bytes){"", 1}, error));
    }
    ((uint8_t *)bits->data)[index / 8] |= (uint8_t)(1U << index % 8);
    return SILL_OK;
}

static size_t checkpoint_count(const sill_verdict *verdict)
{
    return verdict->checkpoints.size / sizeof(struct judged_checkpoint);
}

static struct judged_checkpoint *checkpoint_at(const sill_verdict *verdict, size_t index)
{
    return (struct judged_checkpoint *)verdict->checkpoints.data + index;
}

sill_status verdict_add_damage(sill_verdict *verdict, const char *path, const sill_error *cause,
                               sill_error *error)
{
    if (cause->status != SILL_CORRUPT && cause->system_errno != EIO) {
        return error_copy(error, cause);
    }
    sill_damage damage = {.cause = *cause};
    (void)snprintf(damage.file, sizeof damage.file, "%s", strrchr(path, '/') + 1);
    return caller_buffer_append(&verdict->damages, (sill_bytes){&damage, sizeof damage}, error);
}

sill_status verdict_add_checkpoint(sill_verdict *verdict, struct judged_checkpoint *checkpoint,
                                   sill_error *error)
{
    checkpoint->health.is_intact = checkpoint->spoiled_by.size == 0;
    const sill_status status = caller_buffer_append(
        &verdict->checkpoints, (sill_bytes){checkpoint, sizeof *checkpoint}, error);
    if (status != SILL_OK) {
        sill_buffer_free(&checkpoint->spoiled_by);
    }
    return status;
}

static int by_id(const void *a, const void *b)
{
    const sill_checkpoint_health *left = &((const struct judged_checkpoint *)a)->health;
    const sill_checkpoint_health *right = &((const struct judged_checkpoint *)b)->health;
    return left->id != right->id ? COMPARE(left->id, right->id)
                                 : COMPARE(left->token, right->token);
}

void verdict_sort_by_id(sill_verdict *verdict)
{
    if (checkpoint_count(verdict) > 1) {
        qsort(verdict->checkpoints.data, checkpoint_count(verdict),
              sizeof(struct judged_checkpoint), by_id);
    }
}

void verdict_forget_checkpoints(sill_verdict *verdict)
{
    for (size_t i = 0; i < checkpoint_count(verdict); i++) {
        sill_buffer_free(&checkpoint_at(verdict, i)->spoiled_by);
    }
    sill_buffer_free(&verdict->checkpoints);
}

void sill_verdict_close(sill_verdict *verdict)
{
    if (verdict != NULL) {
        verdict_forget_checkpoints(verdict);
        sill_buffer_free(&verdict->damages);
        free(verdict);
    }
}

sill_status sill_verdict_get_stats(const sill_verdict *verdict, sill_verdict_stats *stats,
                                   sill_error *error)
{
    REQUIRE_ARGUMENT(verdict, error);
    REQUIRE_ARGUMENT(stats, error);
    return options_write(stats, &verdict->stats, sizeof *stats, "sill_verdict_stats", error);
}

sill_status sill_verdict_checkpoint_at(const sill_verdict *verdict, size_t index,
                                       sill_checkpoint_health *health, sill_error *error)
{
    REQUIRE_ARGUMENT(verdict, error);
    REQUIRE_ARGUMENT(health, error);
    return index < checkpoint_count(verdict)
               ? options_write(health, &checkpoint_at(verdict, index)->health, sizeof *health,
                               "sill_checkpoint_health", error)
               : SILL_NOT_FOUND;
}

sill_status sill_verdict_damage_at(const sill_verdict *verdict, size_t index, sill_damage *damage,
                                   sill_error *error)
{
    REQUIRE_ARGUMENT(verdict, error);
    REQUIRE_ARGUMENT(damage, error);
    return index < verdict_damage_count(verdict)
               ? options_write(damage, (const sill_damage *)verdict->damages.data + index,
                               sizeof *damage, "sill_damage", error)
               : SILL_NOT_FOUND;
}

bool sill_verdict_spoils(const sill_verdict *verdict, size_t damage_index, size_t checkpoint_index)
{
    return verdict != NULL && checkpoint_index < checkpoint_count(verdict) &&
           bits_have(&checkpoint_at(verdict, checkpoint_index)->spoiled_by, damage_index);
}
