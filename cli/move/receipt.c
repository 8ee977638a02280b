#include "receipt.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/units.h"

/* Takes `details`, which is the object's other members or the message's end. */
static enum outcome issue(struct receipt receipt, int64_t id, struct text *details)
{
    struct text object = {0};
    text_printf(&object, "{\"checkpoint\": %" PRId64 ", %s}\n", id, text_string(details));
    enum outcome outcome = SUCCESS;
    if (!receipt.as_json) {
        report("%s checkpoint %" PRId64 " %s %s: %s", receipt.verb, id, receipt.preposition,
               receipt.place, text_string(details));
    } else if (receipt.output_is_taken) {
        (void)fputs(text_string(&object), stderr);
    } else {
        outcome = print(text_slice(&object));
    }
    text_free(&object);
    text_free(details);
    return outcome;
}

enum outcome receipt_for_transfer(struct receipt receipt, const sill_transfer_stats *stats)
{
    struct text details = {0};
    if (receipt.as_json) {
        text_printf(&details,
                    "\"files\": %" PRIu64 ", \"bytes\": %" PRIu64 ", \"copied_files\": %" PRIu64
                    ", \"copied_bytes\": %" PRIu64,
                    stats->files, stats->bytes, stats->copied_files, stats->copied_bytes);
    } else {
        text_printf(&details, "%" PRIu64 " file%s (%s), of which %" PRIu64 " had to be copied (%s)",
                    stats->files, plural(stats->files), size_label(stats->bytes).string,
                    stats->copied_files, size_label(stats->copied_bytes).string);
    }
    return issue(receipt, stats->checkpoint_id, &details);
}

enum outcome receipt_for_dump(struct receipt receipt, const sill_dump_stats *stats)
{
    struct text details = {0};
    if (receipt.as_json) {
        text_printf(&details,
                    "\"tables\": %" PRIu32 ", \"entries\": %" PRIu64 ", \"bytes\": %" PRIu64,
                    stats->tables, stats->entries, stats->bytes);
    } else {
        text_printf(&details, "%" PRIu64 " entr%s in %" PRIu32 " table%s, %s", stats->entries,
                    stats->entries == 1 ? "y" : "ies", stats->tables, plural(stats->tables),
                    size_label(stats->bytes).string);
    }
    return issue(receipt, stats->checkpoint_id, &details);
}
