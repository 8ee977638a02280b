/* Bringing a run file into its set's directory from another. A failure leaves no file behind. */
#ifndef SPILL_FILE_COPY_H
#define SPILL_FILE_COPY_H

#include "spill/run_file.h"

/* Copies and syncs it, and refuses a source whose length or hash is wrong. */
sill_status file_copy(struct run_file *file, const char *source_directory, sill_error *error);

/* Makes a hard link to a source of the right length. If it cannot, a copy will say why. */
bool file_copy_link(struct run_file *file, const char *source_directory);
/* For one that was linked or found there, since nobody may have synced it yet. */
sill_status file_copy_sync(struct run_file *file, sill_error *error);

#endif
