/* Merging the collections of two windows. For sessions only the smaller side moves, so however
 * sessions of n items in all come together, no item moves more than log2(n) times. */
#include "window/collections/collection.h"
#include "window/collections/combining.h"
#include "window/common/buffers.h"
#include "window/common/shares.h"

/* Which of the two sides counts as written last. */
enum arrival {
    ARRIVE_AFTER,
    ARRIVE_BEFORE
};

/* Makes room for the serials of `from` at one end of those of `to`, and returns their shift. */
static int64_t extend_serials(struct head *to, const struct head *from, enum arrival arrival)
{
    const int64_t count = from->serial_end - from->serial_first;
    if (arrival == ARRIVE_BEFORE) {
        to->serial_first -= count;
        return to->serial_first - from->serial_first;
    }
    to->serial_end += count;
    return to->serial_end - from->serial_end;
}

static sill_status move_entries(struct instance *to, struct instance *from, enum arrival arrival,
                                sill_error *error)
{
    sill_collection *collection = to->collection;
    const int64_t shift = extend_serials(&to->head, &from->head, arrival);
    enum write_mode mode = arrival == ARRIVE_AFTER ? WRITE_ANYWAY : WRITE_IF_FREE;
    mode = collection->layout->tail == TAIL_SERIAL ? WRITE_NEW : mode;

    struct pass pass = pass_over(from, (sill_span)SILL_SPAN_ALL, PASS_ALL);
    sill_status status;
    while ((status = pass_next(&pass, error)) == SILL_OK) {
        TRY(layout_shift(collection->layout, pass.entry.field, (uint64_t)shift, &collection->field,
                         error));
        const struct item_entry moved = {bytes_of(&collection->field), pass.entry.value, 0};
        TRY(collection->combines ? combining_fold(to, moved.value, error)
                                 : instance_write(to, &moved, mode, error));
        TRY(instance_delete(from, pass.entry.field, error));
    }
    return status < 0 ? status : SILL_OK;
}

static sill_status merge_windows(struct instance *target, int64_t source_window, sill_error *error)
{
    sill_collection *collection = target->collection;
    sill_share items;
    TRY(share_of_group(collection->items, target->scope.group, &items, NULL, error));
    if (target->scope.window < items.horizon) {
        return SILL_EXPIRED;
    }
    if (source_window == target->scope.window) {
        return SILL_OK;
    }
    sill_scope scope = target->scope;
    scope.window = source_window;
    struct instance source;
    TRY(instance_load(&source, collection, &scope, NEED_HEAD, error));

    enum arrival arrival = ARRIVE_AFTER;
    if (collection->for_sessions && source.head.size > target->head.size) {
        const struct head larger = source.head;
        source.head = target->head;
        target->head = larger;
        arrival = ARRIVE_BEFORE;
    }
    TRY(move_entries(target, &source, arrival, error));
    return instance_save(&source, error);
}

sill_status sill_collection_merge(sill_collection *collection, const sill_scope *scope,
                                  int64_t source_window, sill_error *error)
{
    REQUIRE_ARGUMENT(collection, error);
    if (collection->time_to_live > 0) {
        return error_set(error, SILL_INVALID, "state with a time to live has no windows to merge");
    }
    struct instance target;
    TRY(scope_enter(collection, scope, NEED_HEAD, &target, error));
    return scope_leave(&target, merge_windows(&target, source_window, error), error);
}
