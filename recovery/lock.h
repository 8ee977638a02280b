/* The lock that makes one writer the owner of a directory. The kernel drops it when the process
 * dies, so it is never stale; the file holds the owner's process id only for the message. */
#ifndef RECOVERY_LOCK_H
#define RECOVERY_LOCK_H

#include "sill/common.h"

sill_status lock_directory(const char *directory, int *descriptor, sill_error *error);
/* Also closes the descriptor, which may be -1. */
void lock_release(int descriptor);

#endif
