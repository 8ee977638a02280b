/* The model of a file system: each file and directory is the list of its changes, and each change
 * knows whether a power loss can still undo it. image.h turns that into what a crash leaves.
 *
 *  - A sync settles the changes of that one file or directory: a file's does nothing for its name.
 *  - A write with O_DSYNC settles only itself.
 *  - After a failed sync of a file, no later sync settles the writes that were pending.
 *  - Hard links are names for one node. */
#ifndef TESTS_POWER_DISK_H
#define TESTS_POWER_DISK_H

#include "power/journal.h"

enum {
    ROOT_NODE = 0,
    NO_NODE = -1
};

struct change {
    enum {
        CHANGE_WRITE,  /* `bytes` at `offset`. */
        CHANGE_RESIZE, /* To `offset`. */
        CHANGE_NAME,   /* `name` now means `node`. In a rename, `old_name` goes in the same step. */
    } kind;
    enum {
        FATE_PENDING,
        FATE_SETTLED,
        FATE_ABANDONED
    } fate;
    uint64_t offset;
    sill_bytes bytes;
    const char *name;
    const char *old_name;
    int node;
};

struct node {
    bool is_directory;
    int parent; /* Of a directory. */
    struct change *changes;
    size_t count;
};

/* It points into the operations that it was given, which must outlive it. */
struct disk {
    struct node *nodes;
    size_t count;
    int open_nodes[DESCRIPTORS_MAX];
};

struct disk disk_empty(void);
struct disk disk_copy(const struct disk *disk);
void disk_free(struct disk *disk);

void disk_apply(struct disk *disk, const struct operation *operation);

#endif
