#include "recovery/shares.h"

static struct share read_share(struct reader *reader, uint32_t first)
{
    const uint32_t end = (uint32_t)read_fixed(reader, 4);
    return (struct share){{first, end}, read_sized(reader)};
}

bool shares_are_sound(sill_bytes shares, sill_groups owned, size_t value_size_max)
{
    struct reader reader = reader_of(shares);
    for (uint32_t first = owned.first; reader.left > 0;) {
        const struct share share = read_share(&reader, first);
        if (reader.failed || groups_are_empty(share.groups) || share.groups.end > owned.end ||
            share.value.size > value_size_max) {
            return false;
        }
        first = share.groups.end;
    }
    return true;
}

struct share shares_find(sill_bytes shares, sill_groups owned, uint32_t group)
{
    for (struct reader reader = reader_of(shares); reader.left > 0;) {
        const struct share share = read_share(&reader, owned.first);
        if (group < share.groups.end) {
            return share;
        }
        owned.first = share.groups.end;
    }
    return (struct share){owned, {NULL, 0}};
}

void shares_add(struct shares_builder *builder, uint32_t end, sill_bytes value)
{
    struct buffer *out = &builder->bytes;
    if (out->size > 0 && !out->failed) {
        uint8_t *last = out->data + builder->last;
        struct reader reader = reader_of((sill_bytes){last, out->size - builder->last});
        if (bytes_equal(read_share(&reader, 0).value, value)) {
            store_le32(last, end);
            return;
        }
    }
    builder->last = out->size;
    buffer_put_fixed(out, end, 4);
    buffer_put_sized(out, value);
}

sill_status shares_assign(struct buffer *shares, sill_groups owned, sill_bytes value,
                          sill_error *error)
{
    if (value.size > 0) {
        buffer_put_fixed(shares, owned.end, 4);
        buffer_put_sized(shares, value);
    }
    return buffer_status(shares, error);
}

struct horizon_span shares_horizon_span(sill_bytes horizons, sill_groups owned, int64_t lowest)
{
    struct horizon_span span = {INT64_MAX, lowest};
    for (struct reader reader = reader_of(horizons); reader.left > 0;) {
        const struct share share = read_share(&reader, owned.first);
        const int64_t horizon = share_horizon(share, lowest);
        span.lowest = horizon < span.lowest ? horizon : span.lowest;
        span.highest = horizon > span.highest ? horizon : span.highest;
        owned.first = share.groups.end;
    }
    span.lowest = groups_are_empty(owned) ? span.lowest : lowest;
    return span;
}
