/* What a program did to the files under one folder, and what it had been promised meanwhile. */
#ifndef TESTS_POWER_JOURNAL_H
#define TESTS_POWER_JOURNAL_H

#include "power/common.h"

enum {
    DESCRIPTORS_MAX = 1024
};

enum operation_kind {
    OPERATION_OPEN,   /* `path` as `descriptor`. */
    OPERATION_CREATE, /* The same, of a file that was not there. */
    OPERATION_WRITE,  /* `bytes` at `offset`. */
    OPERATION_WRITE_SYNCED,
    OPERATION_RESIZE, /* To `offset`. */
    OPERATION_SYNC,   /* With its kind in `path`: see recorder.h. */
    OPERATION_SYNC_FAILED,
    OPERATION_SYNC_ALL,
    OPERATION_MKDIR,
    OPERATION_LINK, /* `old_path` as `path`. */
    OPERATION_RENAME,
    OPERATION_UNLINK,
    OPERATION_PROMISE, /* `bytes` tell the workload's own check what must hold from here on. */
};

struct operation {
    enum operation_kind kind;
    int descriptor;
    uint64_t offset;
    sill_bytes bytes;
    const char *path; /* Below the folder. */
    const char *old_path;
};

struct journal {
    struct operation *operations;
    size_t count;
};

/* Copies what the operation points to. With SILL_TRACE set it also prints it. */
void journal_add(struct journal *journal, struct operation operation);
void journal_free(struct journal *journal);

const char *operation_name(enum operation_kind kind);

#endif
