/* What the catalog and the manifests have around their bodies. It stays the same in every version,
 * so that a newer file can be told from a damaged one.
 *
 *    0  8 bytes  what it is
 *    8  u32      Sill's format version
 *   12  u16      the run files' LMDB format: major << 8 | minor
 *   14  u8       their word size in bytes
 *   15  u8       their byte order: 'L'
 *   16  ...      the body
 *   -8  u64      XXH3-64 of all before it */
#ifndef RECOVERY_ENVELOPE_H
#define RECOVERY_ENVELOPE_H

#include "base/buffer.h"

/* `magic` has eight characters. */
void envelope_begin(struct buffer *file, const char *magic);
sill_status envelope_end(struct buffer *file, sill_error *error);
/* Of a whole file. */
uint64_t envelope_checksum(const struct buffer *file);

/* Checks a whole file, which messages call `path`. `body` borrows from it. */
sill_status envelope_open(const struct buffer *file, const char *path, const char *magic,
                          struct reader *body, sill_error *error);
/* Reads and checks the file; `body` borrows from `file`. Gives SILL_NOT_FOUND, without a message,
 * if there is none. */
sill_status envelope_read(const char *path, const char *magic, struct buffer *file,
                          struct reader *body, sill_error *error);

#endif
