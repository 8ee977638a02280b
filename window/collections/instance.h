/* One scope's collection as a sorted map from fields to values: the core of every kind.
 *
 * Its head lies at the scope's window, and its entries at the time that the head calls its home.
 * That is the window too, except for sessions: each of those gets a home of its own, so a merge can
 * hand all of its entries to another window by rewriting one head.
 *
 * With a time to live, a stored value starts with its deadline, a little-endian i64. Nothing here
 * shows an entry that is due, but it counts in the head until it is deleted. */
#ifndef WINDOW_COLLECTIONS_INSTANCE_H
#define WINDOW_COLLECTIONS_INSTANCE_H

#include "sill/collection.h"

enum {
    DEADLINE_SIZE = 8
};

/* Stored as four varints in this order, the signed ones zigzagged, and only while size > 0. */
struct head {
    int64_t home;
    uint64_t size;
    /* All serials are in [serial_first, serial_end). A merge may extend that at either end. */
    int64_t serial_first;
    int64_t serial_end;
};

struct instance {
    sill_collection *collection;
    sill_scope scope;
    struct head head;
    struct head saved;
};

/* Its bytes last until the next read through the same handle. */
struct item_entry {
    sill_bytes field;
    sill_bytes value;
    int64_t deadline; /* With a time to live. */
};

enum need {
    NEED_HOME, /* Enough to get and to replace by field. It seldom takes a read. */
    NEED_HEAD
};

sill_status instance_load(struct instance *instance, sill_collection *collection,
                          const sill_scope *scope, enum need need, sill_error *error);
/* Writes the head if it has changed. */
sill_status instance_save(const struct instance *instance, sill_error *error);
sill_address instance_address(const struct instance *instance, sill_bytes field);

sill_status instance_get(const struct instance *instance, sill_bytes field,
                         struct item_entry *entry, sill_error *error);

enum write_mode {
    WRITE_NEW,     /* The caller knows that the field has no entry. */
    WRITE_OVER,    /* The caller knows that it has one. */
    WRITE_ANYWAY,  /* These two read first. */
    WRITE_IF_FREE, /* Or return SILL_EXISTS. */
};

/* Returns SILL_EXPIRED if the window is purged. */
sill_status instance_write(struct instance *instance, const struct item_entry *entry,
                           enum write_mode mode, sill_error *error);
/* The entry must be stored, unless the kind has no head. */
sill_status instance_delete(struct instance *instance, sill_bytes field, sill_error *error);
sill_status instance_delete_if_due(struct instance *instance, sill_bytes field, sill_error *error);

/* The serial of a list's index 0. */
sill_status instance_list_start(const struct instance *instance, int64_t *serial,
                                sill_error *error);

/* Goes through the entries in a span of fields. A handle has room for one pass at a time, and the
 * entry that a pass is at may be deleted. */
struct pass {
    const struct instance *instance;
    sill_scan scan;
    size_t next_row;
    bool started;
    struct item_entry entry;
};

/* The instance must have its head. `expected` is how many entries to fetch at first. */
struct pass pass_over(const struct instance *instance, sill_span fields, uint32_t expected);
/* Moves to the next entry, or returns SILL_NOT_FOUND. */
sill_status pass_next(struct pass *pass, sill_error *error);

#define PASS_ALL UINT32_MAX

#endif
