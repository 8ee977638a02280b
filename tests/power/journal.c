#include "power/journal.h"

const char *operation_name(enum operation_kind kind)
{
    static const char *const names[] = {
        [OPERATION_OPEN] = "open",
        [OPERATION_CREATE] = "create",
        [OPERATION_WRITE] = "write",
        [OPERATION_WRITE_SYNCED] = "synced write",
        [OPERATION_RESIZE] = "resize",
        [OPERATION_SYNC] = "sync",
        [OPERATION_SYNC_FAILED] = "failed sync",
        [OPERATION_SYNC_ALL] = "sync of all",
        [OPERATION_MKDIR] = "mkdir",
        [OPERATION_LINK] = "link",
        [OPERATION_RENAME] = "rename",
        [OPERATION_UNLINK] = "unlink",
        [OPERATION_PROMISE] = "promise",
    };
    return names[kind];
}

static void *copy_of(sill_bytes bytes)
{
    void *copy = zeros(bytes.size);
    return bytes.size > 0 ? memcpy(copy, bytes.data, bytes.size) : copy;
}

void journal_add(struct journal *journal, struct operation operation)
{
    operation.bytes.data = copy_of(operation.bytes);
    operation.path = copy_of(text(operation.path != NULL ? operation.path : ""));
    operation.old_path = copy_of(text(operation.old_path != NULL ? operation.old_path : ""));
    if (getenv("SILL_TRACE") != NULL) {
        (void)printf("%4zu %s fd=%d offset=%" PRIu64 " size=%zu %s %s\n", journal->count,
                     operation_name(operation.kind), operation.descriptor, operation.offset,
                     operation.bytes.size, operation.old_path, operation.path);
        (void)fflush(stdout);
    }
    PUSH(journal->operations, journal->count, operation);
}

void journal_free(struct journal *journal)
{
    for (size_t i = 0; i < journal->count; i++) {
        free((void *)journal->operations[i].bytes.data);
        free((void *)journal->operations[i].path);
        free((void *)journal->operations[i].old_path);
    }
    free(journal->operations);
    *journal = (struct journal){0};
}
