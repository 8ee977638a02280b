/* The contents of a dump, inside its frames (recovery/frames.h). Numbers are varints, zigzag where
 * signed.
 *
 *   id, number of groups, the first that the store owns, one past the last
 *   shares of the host's metadata, until one ends where the owned groups do:  end, sized metadata
 *   tables, sorted by name, and then 0:
 *       sized name, sized combiner name, flags, rule, bucket span
 *       shares, as above:  end, horizon, sized metadata
 *       rows, by bucket and then in the table's order, and then 0:
 *           1, group, time, sized key, sized field, sized value    an entry, with its first item
 *           2, sized value                                         one more item of that entry
 *
 * The readers refuse what is past a limit before they allocate it. */
#ifndef RECOVERY_DUMP_CODEC_H
#define RECOVERY_DUMP_CODEC_H

#include "base/options.h"
#include "recovery/frames.h"
#include "recovery/manifest.h"
#include "sill/scan.h"

enum dump_mark {
    DUMP_END,
    DUMP_ENTRY,
    DUMP_ITEM
};

void dump_put_head(struct frames *out, int64_t id, struct group_space groups);
void dump_put_share(struct frames *out, const sill_share *share, bool of_table,
                    sill_bytes metadata);
void dump_put_table(struct frames *out, const sill_table_info *info);
void dump_put_row(struct frames *out, const sill_row *row);
/* Of a table's rows, and of the tables. */
void dump_put_end(struct frames *out);

/* Sets the manifest's id and groups. */
sill_status dump_get_head(struct frames *in, struct manifest *manifest,
                          struct shares_builder *metadata);

/* `stored` borrows from the rest. */
struct dump_table {
    struct manifest_table stored;
    struct buffer name;
    struct buffer combiner_name;
    struct shares_builder metadata;
    struct shares_builder horizons;
};

/* Gives SILL_NOT_FOUND after the last. Whatever it gives, dump_table_free() must follow. */
sill_status dump_get_table(struct frames *in, struct heap *heap, sill_groups owned,
                           struct dump_table *table);
void dump_table_free(struct dump_table *table);

struct dump_address {
    sill_address address;
    struct buffer key;
    struct buffer field;
};

enum dump_mark dump_get_mark(struct frames *in);
void dump_get_address(struct frames *in, sill_groups owned, struct dump_address *to);
void dump_get_value(struct frames *in, struct buffer *value);

/* Fills the caller's `stats`, which may be NULL. Call it first as well, so that it cannot fail once
 * the work is done. */
static inline sill_status dump_report(sill_dump_stats *stats, const sill_dump_stats *result,
                                      sill_error *error)
{
    return stats != NULL ? options_write(stats, result, sizeof *result, "sill_dump_stats", error)
                         : SILL_OK;
}

#endif
