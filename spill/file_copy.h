/* Bringing a run file into its set's directory from another. A failure leaves no file behind.
 *
 * It gets its name only once it is synced. So a later try can trust a file that it finds, which a
 * sync of its own could not show: after one has failed, the next succeeds and writes nothing. */
#ifndef SPILL_FILE_COPY_H
#define SPILL_FILE_COPY_H

#include "spill/run_file.h"

#define FILE_COPY_DRAFT_NAME "RUN.new"

/* Copies and syncs it, and refuses a source whose length or hash is wrong. */
sill_status file_copy(struct run_file *file, const char *source_directory, sill_error *error);

/* Makes a hard link to a source of the right length, and syncs it. Returns SILL_NOT_FOUND if it
 * cannot link; a copy will then say why, or do instead. */
sill_status file_copy_link(struct run_file *file, const char *source_directory, sill_error *error);

#endif
