/* Reading all the checksums of run files, each once however many checkpoints share it. Damage goes
 * into the verdict, and into the checkpoint at hand; only another failure is returned. */
#ifndef RECOVERY_AUDIT_H
#define RECOVERY_AUDIT_H

#include "recovery/verdict.h"
#include "spill/run.h"

struct audited_file {
    struct run_file *file; /* Its `mark` is one more than its index among these. */
    sill_buffer sound_parts;
    size_t damage; /* One more than its index in the verdict, or 0. */
};

struct audit {
    struct file_set files;
    sill_verdict *verdict;
    struct judged_checkpoint checkpoint;

    struct audited_file *audited;
    size_t count;
    size_t capacity;
    struct buffer blocks;
    struct buffer records;
};

/* It borrows `directory` and `verdict`. */
void audit_init(struct audit *audit, const char *directory, struct heap *heap,
                struct heap *work_heap, struct file_cache *cache, sill_verdict *verdict);
void audit_free(struct audit *audit);

/* Its length and its hash. */
sill_status audit_file(struct audit *audit, struct run_file *file, sill_error *error);
/* Its segment tables, indexes and blocks, in those of its files that audit_file() found sound. */
sill_status audit_run(struct audit *audit, const struct run *run, sill_error *error);

/* Takes back all but the first `kept_count` findings of damage. */
void audit_forget_damage(struct audit *audit, size_t kept_count);

#endif
