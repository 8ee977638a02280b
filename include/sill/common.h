/* What every part of the API shares. A call's own comment gives only what goes beyond this.
 *
 * Names      sill_NOUN_verb() takes a sill_NOUN, or makes one. `first` to `last` includes both;
 *            an `end` is not included. Times are any int64_t, in a unit that the host chooses.
 * Errors     A call returns a sill_status. If that is a failure and `error` is not NULL, the call
 *            also says there what went wrong; otherwise what it leaves there means nothing. Without
 *            SILL_OK, a handle that it was to give is NULL. The library never prints, exits or
 *            aborts on input. Any call may give SILL_INVALID, SILL_LIMIT or SILL_NO_MEMORY; one
 *            that reads or writes state also SILL_IO, SILL_CORRUPT, SILL_FOREIGN or SILL_GONE; and
 *            one that writes also SILL_FULL or SILL_READ_ONLY. Later releases may add failures, so
 *            test for a negative status.
 * Ownership  Unless a call says otherwise, its arguments are borrowed until it returns, no pointer
 *            but `error` may be NULL, and results are copied into the caller's buffers and pages,
 *            which outlive any handle.
 * Lifetime   A pool lasts as long as its stores. Tables, views, begun checkpoints and exports die
 *            with their store. Windows, timers, collections and storage are built on its tables,
 *            and must be closed before it.
 * Threads    Any thread may use any handle, at the same time as others, except to close or end it.
 *            A buffer, a page or an error serves one call at a time. A callback may run with a
 *            store locked, so it must neither call into Sill nor wait for a thread that does.
 *            One call on windows, timers, a collection or storage is many on their tables, so
 *            while it runs, do not begin a checkpoint, restore, or drop those tables.
 * Structs    Start one that has a `struct_size` from its _INIT macro. Later releases add fields
 *            at its end, where zero means the default; an older library gives SILL_INVALID if one
 *            is set, as it does for unknown flags. All other structs keep their layout for good.
 *            Leave `reserved` fields at zero. */
#ifndef SILL_COMMON_H
#define SILL_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SILL_API __attribute__((visibility("default")))

#define SILL_VERSION "0.1.0"
#define SILL_VERSION_NUMBER 100 /* major * 10000 + minor * 100 + patch */

/* All zeros but for the `struct_size`. Each struct's own _INIT macro is the way to use it. */
/* clang-format off */
#ifdef __cplusplus
#define SILL_INIT(type) ([] { type s = {}; s.struct_size = sizeof(type); return s; }())
#else
#define SILL_INIT(type) {.struct_size = sizeof(type)}
#endif
/* clang-format on */

/* Limits. Going past one gives SILL_LIMIT and a message that names it. A list has no limit. */
#define SILL_KEY_SIZE_MAX ((size_t)1 << 20)       /* A key, and also a field. */
#define SILL_VALUE_SIZE_MAX ((size_t)256 << 20)   /* A value or one item of a list. */
#define SILL_METADATA_SIZE_MAX ((size_t)16 << 20) /* Of a checkpoint, and of a table. */
#define SILL_NAME_SIZE_MAX ((size_t)1024)         /* Of a table or a combiner. */
#define SILL_GROUPS_MAX 32768U
#define SILL_TABLES_MAX 4096U
#define SILL_WORKERS_MAX 64U
#define SILL_MEMORY_BYTES_MIN ((uint64_t)1 << 20)
#define SILL_DISK_BYTES_MIN ((uint64_t)1 << 20)

/* Positive values are answers, negative ones are failures. The numbers never change. */
typedef enum sill_status {
    SILL_OK = 0,
    SILL_NOT_FOUND = 1, /* What was looked for is not there, or a listing has ended. */
    SILL_EXISTS = 2,    /* A put-if-absent met an entry and left it alone. */
    SILL_EXPIRED = 3,   /* A write below the table's purge horizon was dropped. */

    SILL_INVALID = -1,   /* A wrong argument, or a call that does not fit the handle. */
    SILL_LIMIT = -2,     /* Past one of the limits above. */
    SILL_NO_MEMORY = -3, /* The system refused memory. Reaching the budget is never an error. */
    SILL_IO = -4,        /* A file call failed; see sill_error.system_errno. */
    SILL_FULL = -5,      /* The disk is full, or the pool is at its cap. */
    SILL_CORRUPT = -6,   /* A file is damaged or lost. The message names it. */
    SILL_FOREIGN = -7,   /* State has a format that this build cannot read. It is left alone. */
    SILL_LOCKED = -8,    /* Another writer has the directory, or another handle the name. */
    SILL_READ_ONLY = -9, /* A write to a view or to a store opened read-only. */
    SILL_GONE = -10,     /* A drop, a restore or a commit has taken away what the handle is for. */
    SILL_MISSING = -11,  /* There is no such store, checkpoint or table to open or to use. */
} sill_status;

typedef struct sill_error {
    int32_t status;       /* What the call returned. */
    int32_t system_errno; /* 0 unless a system call failed. */
    char message[504];    /* What, where and what to do. Terminated. */
} sill_error;

/* Borrowed bytes. `data` may be NULL if `size` is 0. Empty is a value like any other. */
typedef struct sill_bytes {
    const void *data;
    size_t size;
} sill_bytes;

/* Bytes that the caller owns and the library grows. Start from all zeros, reuse it from call to
 * call, and end with sill_buffer_free(). It does not count towards any budget. */
typedef struct sill_buffer {
    void *data;
    size_t size;
    size_t capacity;
} sill_buffer;

/* Makes room for `capacity` bytes and keeps the contents. Returns SILL_OK or SILL_NO_MEMORY. */
SILL_API sill_status sill_buffer_reserve(sill_buffer *buffer, size_t capacity, sill_error *error);
/* Leaves it empty, and fit to use again. NULL is allowed. So it is with every _free call. */
SILL_API void sill_buffer_free(sill_buffer *buffer);

/* Static strings: the name of a status ("SILL_CORRUPT"), and the linked library's version. */
SILL_API const char *sill_status_name(sill_status status);
SILL_API const char *sill_version(void);

#ifdef __cplusplus
}
#endif
#endif
