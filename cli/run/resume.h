/* Decides whether a checkpoint belongs to this command, and takes up where it left off. */
#ifndef CLI_RESUME_H
#define CLI_RESUME_H

#include "progress.h"
#include "settings.h"

/* `progress` comes in as that of a new run, and leaves as the one in `metadata`. Another query,
 * input or output is refused with a message that names the difference. No file is changed. */
enum outcome resume_adopt(const struct settings *settings, struct slice metadata,
                          struct progress *progress, struct outputs *outputs);

/* Says where the run goes on. */
void resume_announce(const struct settings *settings, const struct progress *progress,
                     int64_t checkpoint_id, bool is_firing);

#endif
