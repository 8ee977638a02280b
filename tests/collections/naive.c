#include "collections/naive.h"

#include "collections/history.h"

static bool allows_repeats(uint32_t kind)
{
    return kind == SILL_COLLECTION_COMBINING || kind == SILL_COLLECTION_LIST_MULTIMAP ||
           kind_has_positions(kind);
}

/* Items that tie stay in the order in which they came. */
static int item_order(uint32_t kind, const sill_item *left, const sill_item *right)
{
    if (kind == SILL_COLLECTION_ORDERED_LIST) {
        return (left->position > right->position) - (left->position < right->position);
    }
    const int order = bytes_order(left->key, right->key);
    if (order != 0) {
        return order;
    }
    return kind == SILL_COLLECTION_SET_MULTIMAP ? bytes_order(left->value, right->value)
                                                : bytes_order(left->subkey, right->subkey);
}

size_t naive_find(const struct naive *naive, const sill_item *item)
{
    if (naive->kind == SILL_COLLECTION_LIST) {
        return (uint64_t)item->position < naive->count ? (size_t)item->position : naive->count;
    }
    const bool by_value = allows_repeats(naive->kind) && !kind_is_single(naive->kind);
    size_t i = 0;
    while (i < naive->count && (item_order(naive->kind, &naive->items[i], item) != 0 ||
                                (by_value && !bytes_equal(naive->items[i].value, item->value)))) {
        i++;
    }
    return i;
}

bool naive_selects(const struct naive *naive, const sill_selection *selection, size_t index)
{
    const sill_item *item = &naive->items[index];
    const int64_t position = naive->kind == SILL_COLLECTION_LIST ? (int64_t)index : item->position;
    return span_holds(selection->key, item->key) && position >= selection->position_first &&
           position <= selection->position_last;
}

sill_status naive_add(struct naive *naive, const sill_item *item, int64_t deadline)
{
    if (!allows_repeats(naive->kind) && naive_find(naive, item) < naive->count) {
        return SILL_EXISTS;
    }
    REQUIRE(naive->count < NAIVE_ITEMS_MAX, "the model is full");
    size_t at = naive->count++;
    for (; at > 0 && item_order(naive->kind, &naive->items[at - 1], item) > 0; at--) {
        naive->items[at] = naive->items[at - 1];
        naive->deadlines[at] = naive->deadlines[at - 1];
    }
    naive->items[at] = *item;
    naive->deadlines[at] = deadline;
    for (size_t i = 0; naive->kind == SILL_COLLECTION_COMBINING && i < naive->count; i++) {
        naive->deadlines[i] = deadline;
    }
    return SILL_OK;
}

sill_status naive_put(struct naive *naive, const sill_item *item, int64_t deadline)
{
    const size_t at = naive_find(naive, item);
    const bool is_list = naive->kind == SILL_COLLECTION_LIST;
    if (at == naive->count) {
        return is_list ? SILL_NOT_FOUND : naive_add(naive, item, deadline);
    }
    naive->items[at].value = item->value;
    naive->deadlines[at] = is_list ? naive->deadlines[at] : deadline;
    return SILL_OK;
}

void naive_remove(struct naive *naive, size_t index)
{
    for (naive->count--; index < naive->count; index++) {
        naive->items[index] = naive->items[index + 1];
        naive->deadlines[index] = naive->deadlines[index + 1];
    }
}

void naive_merge(struct naive *to, struct naive *from)
{
    for (size_t i = 0; i < from->count; i++) {
        (void)(allows_repeats(to->kind) ? naive_add : naive_put)(to, &from->items[i], INT64_MAX);
    }
    from->count = 0;
}

void naive_expire(struct naive *naive, int64_t clock)
{
    for (size_t i = naive->count; i-- > 0;) {
        if (naive->deadlines[i] <= clock) {
            naive_remove(naive, i);
        }
    }
}
