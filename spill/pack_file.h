/* The LMDB side of a run file, and the only code that knows LMDB.
 *
 * A run file is an LMDB 0.9 environment, written once in key order and never changed. Its values
 * are packs: stretches of one stream of bytes, each under its position in that stream as a
 * big-endian u64. A pack is padded with zeros to fill its pages, so it always lies in one piece
 * outside the tree. LMDB says where each lies, and readers then go straight to the bytes. */
#ifndef SPILL_PACK_FILE_H
#define SPILL_PACK_FILE_H

#include "base/buffer.h"
#include "spill/malloc_holes.h"

/* The position of the last pack, which holds the file's directory. */
#define PACK_DIRECTORY_POSITION ((uint64_t)1 << 62)

/* LMDB's major and minor version, as manifests record them. */
enum {
    PACK_FILE_FORMAT = 0x0009
};

enum {
    PAGE_HEADER_SIZE = 16 /* It lies before each pack, and starts with the page's number. */
};

struct pack {
    uint64_t position;
    uint32_t file_offset;
    uint32_t size;
};

struct pack_list {
    struct pack *packs;
    size_t count;
    size_t capacity;
};

/* Refuses a liblmdb of another format, which an upgrade of the system can put under this build. */
sill_status pack_file_check_library(sill_error *error);

struct pack_writer {
    struct MDB_env *environment;
    struct malloc_holes *holes;
    const char *path;
    size_t page_size;
};

/* `path` is an empty file, and is borrowed until the writer closes. */
sill_status pack_writer_open(struct pack_writer *writer, const char *path,
                             struct malloc_holes *holes, sill_error *error);
sill_status pack_writer_put(struct pack_writer *writer, uint64_t position, sill_bytes pack,
                            sill_error *error);
sill_status pack_writer_list(struct pack_writer *writer, struct heap *heap, struct pack_list *list,
                             sill_error *error);
/* Syncs nothing. Allowed on a writer that is all zeros, or that failed to open. */
void pack_writer_close(struct pack_writer *writer);

/* LMDB trusts every byte that it parses: check the file's skeleton first. */
sill_status pack_file_list(const char *path, struct heap *heap, struct pack_list *list,
                           sill_error *error);

/* Finds the file offset of `size` bytes of the stream. False unless they lie in one pack. */
bool pack_list_locate(const struct pack_list *list, uint64_t position, uint64_t size,
                      uint64_t *file_offset);
void pack_list_free(struct pack_list *list, struct heap *heap);

#endif
