/* Folders with new names, for stores that do not outlive the command. */
#ifndef CLI_SCRATCH_H
#define CLI_SCRATCH_H

#include "report.h"

/* Makes `parent`/`prefix`-XXXXXX, and sets the empty `path` to that. It stays empty on a failure,
 * which is reported as "cannot `action` `parent`". */
enum outcome scratch_make(const char *parent, const char *prefix, const char *action,
                          struct text *path);

/* A store has only files, so these do not look into folders. */
enum outcome scratch_empty(const char *path);
enum outcome scratch_remove(const char *path);

#endif
