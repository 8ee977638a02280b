#include "window/collections/layout.h"

#include "base/options.h"
#include "window/common/buffers.h"
#include "window/common/keyed.h"

enum {
    ESCAPED_ZERO = 0xFF,
    KEY_END = 0x01
};

const struct layout *layout_of(uint32_t kind)
{
    static const struct layout layouts[] = {
        [SILL_COLLECTION_VALUE] = {"value", LEAD_NONE, TAIL_NONE, true, false},
        [SILL_COLLECTION_COMBINING] = {"combining collection", LEAD_NONE, TAIL_NONE, true, true},
        [SILL_COLLECTION_LIST] = {"list", LEAD_NONE, TAIL_SERIAL, true, true},
        [SILL_COLLECTION_MAP] = {"map", LEAD_NONE, TAIL_KEY, true, false},
        [SILL_COLLECTION_TWO_KEY_MAP] = {"two-key map", LEAD_KEY, TAIL_SUBKEY, true, false},
        [SILL_COLLECTION_SET] = {"set", LEAD_NONE, TAIL_KEY, false, false},
        [SILL_COLLECTION_LIST_MULTIMAP] = {"list multimap", LEAD_KEY, TAIL_SERIAL, true, false},
        [SILL_COLLECTION_SET_MULTIMAP] = {"set multimap", LEAD_KEY, TAIL_VALUE, true, false},
        [SILL_COLLECTION_ORDERED_LIST] = {"ordered list", LEAD_TIME, TAIL_SERIAL, true, true},
    };
    return kind < sizeof layouts / sizeof *layouts ? &layouts[kind] : NULL;
}

static sill_status refuse_part(const struct layout *layout, const char *part, sill_error *error)
{
    return error_set(error, SILL_INVALID, "the items of this %s have no %s", layout->name, part);
}

sill_status layout_check_item(const struct layout *layout, const sill_item *item,
                              size_t value_size_max, sill_error *error)
{
    if (item->key.size > 0 && !layout_has_key(layout)) {
        return refuse_part(layout, "key", error);
    }
    if (item->subkey.size > 0 && layout->tail != TAIL_SUBKEY) {
        return refuse_part(layout, "subkey", error);
    }
    if (item->value.size > 0 && !layout->has_value) {
        return refuse_part(layout, "value", error);
    }
    if (item->position != 0 && !layout->has_position) {
        return refuse_part(layout, "position", error);
    }
    TRY(CHECK_BYTES(item->key, "an item's key", SILL_ITEM_KEY_SIZE_MAX, error));
    TRY(CHECK_BYTES(item->subkey, "an item's subkey", SILL_ITEM_KEY_SIZE_MAX, error));
    if (layout->tail == TAIL_VALUE) {
        return CHECK_BYTES(item->value, "a set multimap's value", SILL_ITEM_KEY_SIZE_MAX, error);
    }
    return options_check_bytes(item->value, "an item's value", value_size_max,
                               "SILL_VALUE_SIZE_MAX, less 8 bytes with a time to live", error);
}

static bool bounds_keys(const sill_selection *selection)
{
    return selection->key.from.size > 0 || selection->key.kind != SILL_SPAN_OPEN;
}

static bool bounds_positions(const sill_selection *selection)
{
    return selection->position_first != INT64_MIN || selection->position_last != INT64_MAX;
}

bool selection_is_all(const sill_selection *selection)
{
    return !bounds_keys(selection) && !bounds_positions(selection);
}

sill_status layout_check_selection(const struct layout *layout, const sill_selection *selection,
                                   sill_error *error)
{
    if (bounds_keys(selection) && !layout_has_key(layout)) {
        return refuse_part(layout, "key", error);
    }
    if (bounds_positions(selection) && (!layout->has_position || layout_is_single(layout))) {
        return refuse_part(layout, "position; start from SILL_SELECTION_ALL", error);
    }
    return check_key_span(&selection->key, error);
}

/* Without its end, the result is a prefix of every key that starts with `key`. */
static sill_status append_escaped(sill_buffer *to, sill_bytes key, bool ended, sill_error *error)
{
    TRY(reserve_more(to, 2 * key.size + 2, error));
    const uint8_t *in = key.data;
    uint8_t *out = end_of(to);
    for (size_t i = 0; i < key.size; i++) {
        *out++ = in[i];
        if (in[i] == 0) {
            *out++ = ESCAPED_ZERO;
        }
    }
    if (ended) {
        *out++ = 0;
        *out++ = KEY_END;
    }
    to->size = (size_t)(out - (uint8_t *)to->data);
    return SILL_OK;
}

sill_status layout_field(const struct layout *layout, const sill_item *item, int64_t serial,
                         sill_buffer *field, sill_error *error)
{
    field->size = 0;
    if (layout->lead == LEAD_KEY) {
        TRY(append_escaped(field, item->key, true, error));
    } else if (layout->lead == LEAD_TIME) {
        TRY(append_ordered(field, item->position, error));
    }
    switch (layout->tail) {
    case TAIL_KEY:
        return append_bytes(field, item->key, error);
    case TAIL_SUBKEY:
        return append_bytes(field, item->subkey, error);
    case TAIL_VALUE:
        return append_bytes(field, item->value, error);
    case TAIL_SERIAL:
        return append_ordered(field, serial, error);
    default:
        return SILL_OK;
    }
}

sill_bytes layout_value(const struct layout *layout, const sill_item *item)
{
    return layout->tail == TAIL_VALUE ? (sill_bytes){NULL, 0} : item->value;
}

sill_status layout_span(const struct layout *layout, const sill_selection *selection,
                        sill_buffer bounds[2], sill_span *span, sill_error *error)
{
    const sill_span *keys = &selection->key;
    uint32_t kind = SILL_SPAN_PREFIX; /* Any tail may follow the last lead. */
    bounds[0].size = bounds[1].size = 0;
    if (layout->lead == LEAD_KEY) {
        TRY(append_escaped(&bounds[0], keys->from, false, error));
        TRY(append_escaped(&bounds[1], keys->to, keys->kind == SILL_SPAN_THROUGH, error));
        kind = keys->kind == SILL_SPAN_THROUGH ? SILL_SPAN_PREFIX : keys->kind;
    } else if (layout->tail == TAIL_SERIAL) {
        TRY(append_ordered(&bounds[0], selection->position_first, error));
        TRY(append_ordered(&bounds[1], selection->position_last, error));
    } else {
        *span = *keys;
        return SILL_OK;
    }
    *span = (sill_span){.from = bytes_of(&bounds[0]), .to = bytes_of(&bounds[1]), .kind = kind};
    return SILL_OK;
}

/* Returns the size of the key, for which `out` must have room. */
static size_t read_escaped(struct reader *reader, uint8_t *out)
{
    for (size_t size = 0;; size++) {
        const uint64_t byte = read_fixed(reader, 1);
        if (byte == 0 && read_fixed(reader, 1) != ESCAPED_ZERO) {
            return size;
        }
        out[size] = (uint8_t)byte;
    }
}

sill_status layout_decode(const struct layout *layout, sill_bytes field, sill_bytes value,
                          sill_item *item, sill_buffer *bytes, sill_error *error)
{
    TRY(reserve_more(bytes, field.size + value.size, error));
    struct reader reader = reader_of(field);
    *item = (sill_item){0};
    if (layout->lead == LEAD_KEY) {
        item->key.size = read_escaped(&reader, end_of(bytes));
        bytes->size += item->key.size;
    } else if (layout->tail == TAIL_SERIAL) {
        item->position = read_ordered(&reader);
    }
    if (reader.failed) {
        return error_malformed(error);
    }
    if (layout->tail == TAIL_VALUE) {
        value = read_bytes(&reader, reader.left);
    } else if (layout->tail != TAIL_SERIAL) {
        (layout->tail == TAIL_KEY ? &item->key : &item->subkey)->size = reader.left;
        TRY(append_bytes(bytes, read_bytes(&reader, reader.left), error));
    }
    item->value.size = value.size;
    return append_bytes(bytes, value, error);
}

sill_status layout_shift(const struct layout *layout, sill_bytes field, uint64_t shift,
                         sill_buffer *shifted, sill_error *error)
{
    TRY(assign_bytes(shifted, field, error));
    if (layout->tail != TAIL_SERIAL) {
        return SILL_OK;
    }
    if (field.size < ORDERED_SIZE) {
        return error_malformed(error);
    }
    uint8_t *serial = end_of(shifted) - ORDERED_SIZE;
    store_be64(serial, load_be64(serial) + shift);
    return SILL_OK;
}
