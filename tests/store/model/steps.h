/* The steps of the model test. Each does one random thing both to the store and to the world's
 * record of it, and compares what they answer. Those that need a table use the chosen one. */
#ifndef TESTS_STORE_MODEL_STEPS_H
#define TESTS_STORE_MODEL_STEPS_H

#include "store/model/world.h"

/* steps_write.c */
void step_single_op(struct world *world);
void step_streak(struct world *world);
void step_batch(struct world *world);
void step_failing_batch(struct world *world);
void step_pile_on_one_entry(struct world *world);
/* Adds a quarter of a MiB or more in new entries, unless the table's values have a fixed size. */
void step_load(struct world *world);
void step_delete_range(struct world *world);
void step_purge(struct world *world);
void step_hint_time(struct world *world);
void step_set_metadata(struct world *world);
void step_drop(struct world *world);
void step_spill(struct world *world);
void step_settle(struct world *world);

/* steps_read.c */
void step_read(struct world *world);
void step_resume_scan(struct world *world);
void step_read_raw(struct world *world);
void step_read_everything(struct world *world);
void step_toggle_view(struct world *world);
void step_read_view(struct world *world);

/* steps_recovery.c */
void step_begin(struct world *world);
void step_finish(struct world *world);
void step_cancel(struct world *world);
void step_commit(struct world *world);
void step_restore(struct world *world);
void step_reopen(struct world *world);
void step_inspect(struct world *world);

#endif
