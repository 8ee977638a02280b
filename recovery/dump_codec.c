#include "recovery/dump_codec.h"

#include <inttypes.h>

void dump_put_head(struct frames *out, int64_t id, struct group_space groups)
{
    frames_put_varint(out, (uint64_t)id);
    frames_put_varint(out, groups.count);
    frames_put_varint(out, groups.owned.first);
    frames_put_varint(out, groups.owned.end);
}

void dump_put_share(struct frames *out, const sill_share *share, bool of_table, sill_bytes metadata)
{
    frames_put_varint(out, share->groups.end);
    if (of_table) {
        frames_put_varint(out, zigzag_encode(share->horizon));
    }
    frames_put_sized(out, metadata);
}

void dump_put_table(struct frames *out, const sill_table_info *info)
{
    frames_put_sized(out, (sill_bytes){info->name, strlen(info->name)});
    frames_put_sized(out, (sill_bytes){info->combiner_name, strlen(info->combiner_name)});
    frames_put_varint(out, info->flags);
    frames_put_varint(out, info->rule);
    frames_put_varint(out, (uint64_t)info->bucket_span);
}

void dump_put_row(struct frames *out, const sill_row *row)
{
    frames_put_varint(out, row->item == 0 ? DUMP_ENTRY : DUMP_ITEM);
    if (row->item == 0) {
        frames_put_varint(out, row->address.group);
        frames_put_varint(out, zigzag_encode(row->address.time));
        frames_put_sized(out, row->address.key);
        frames_put_sized(out, row->address.field);
    }
    frames_put_sized(out, row->value);
}

void dump_put_end(struct frames *out)
{
    frames_put_varint(out, DUMP_END);
}

static uint64_t get_up_to(struct frames *in, uint64_t largest, const char *otherwise)
{
    const uint64_t value = frames_get_varint(in);
    frames_require(in, value <= largest, otherwise);
    return in->status == SILL_OK ? value : 0;
}

static size_t get_limited(struct frames *in, const char *what, size_t limit, const char *limit_name)
{
    const uint64_t value = frames_get_varint(in);
    if (value <= limit) {
        return value;
    }
    in->status =
        error_set(in->error, SILL_LIMIT, "the dump has %" PRIu64 " %s, past the limit of %zu (%s)",
                  value, what, limit, limit_name);
    return 0;
}

#define GET_SIZED(in, what, limit, to) \
    frames_get_bytes(in, get_limited(in, "bytes in " what, limit, #limit), to)

/* `horizons` is NULL for the checkpoint's own. */
static sill_status get_shares(struct frames *in, sill_groups owned, struct shares_builder *metadata,
                              struct shares_builder *horizons)
{
    struct buffer value = buffer_on(metadata->bytes.heap);
    while (!groups_are_empty(owned) && in->status == SILL_OK) {
        const uint64_t end = frames_get_varint(in);
        frames_require(in, end > owned.first && end <= owned.end,
                       "its shares do not cover its groups in order");
        owned.first = (uint32_t)end;
        if (horizons != NULL) {
            const int64_t horizon = zigzag_decode(frames_get_varint(in));
            shares_add(horizons, owned.first, (sill_bytes){&horizon, sizeof horizon});
        }
        GET_SIZED(in, "metadata", SILL_METADATA_SIZE_MAX, &value);
        shares_add(metadata, owned.first, buffer_bytes(&value));
    }
    buffer_free(&value);
    TRY(in->status);
    TRY(horizons != NULL ? buffer_status(&horizons->bytes, in->error) : SILL_OK);
    return buffer_status(&metadata->bytes, in->error);
}

sill_status dump_get_head(struct frames *in, struct manifest *manifest,
                          struct shares_builder *metadata)
{
    static const char impossible[] = "it owns no group, or one that does not exist";
    struct group_space *groups = &manifest->groups;
    manifest->id = (int64_t)get_up_to(in, INT64_MAX, "its checkpoint id is negative");
    groups->count = (uint32_t)get_limited(in, "groups", SILL_GROUPS_MAX, "SILL_GROUPS_MAX");
    groups->owned.first = (uint32_t)get_up_to(in, groups->count, impossible);
    groups->owned.end = (uint32_t)get_up_to(in, groups->count, impossible);
    frames_require(in, group_space_is_sound(*groups), impossible);
    return get_shares(in, groups->owned, metadata, NULL);
}

static sill_bytes get_name(struct frames *in, struct buffer *name)
{
    GET_SIZED(in, "a name", SILL_NAME_SIZE_MAX, name);
    frames_require(in, name->size == 0 || memchr(name->data, 0, name->size) == NULL,
                   "a name has a zero byte");
    return buffer_bytes(name);
}

sill_status dump_get_table(struct frames *in, struct heap *heap, sill_groups owned,
                           struct dump_table *table)
{
    const struct buffer empty = buffer_on(heap);
    *table = (struct dump_table){
        .name = empty, .combiner_name = empty, .metadata.bytes = empty, .horizons.bytes = empty};
    struct manifest_table *stored = &table->stored;
    stored->name = get_name(in, &table->name);
    if (stored->name.size == 0) {
        return in->status == SILL_OK ? SILL_NOT_FOUND : in->status;
    }
    stored->combiner_name = get_name(in, &table->combiner_name);
    stored->flags = (uint32_t)get_up_to(in, UINT32_MAX, "a table has unknown flags");
    stored->rule = (uint32_t)get_up_to(in, SILL_RULE_COMBINE, "a table has an unknown rule");
    stored->bucket_span = (int64_t)get_up_to(in, INT64_MAX, "a bucket span is negative");
    frames_require(in, (stored->rule == SILL_RULE_COMBINE) == (stored->combiner_name.size > 0),
                   "a table's combiner does not fit its rule");
    TRY(get_shares(in, owned, &table->metadata, &table->horizons));
    stored->metadata = buffer_bytes(&table->metadata.bytes);
    const sill_bytes horizons = buffer_bytes(&table->horizons.bytes);
    const struct horizon_span span = shares_horizon_span(horizons, owned, INT64_MIN);
    stored->horizon = span.lowest;
    stored->horizons = (sill_bytes){horizons.data, span.lowest < span.highest ? horizons.size : 0};
    return SILL_OK;
}

void dump_table_free(struct dump_table *table)
{
    buffer_free(&table->name);
    buffer_free(&table->combiner_name);
    buffer_free(&table->metadata.bytes);
    buffer_free(&table->horizons.bytes);
}

enum dump_mark dump_get_mark(struct frames *in)
{
    return (enum dump_mark)get_up_to(in, DUMP_ITEM, "a row is of an unknown kind");
}

void dump_get_address(struct frames *in, sill_groups owned, struct dump_address *to)
{
    const uint64_t group = frames_get_varint(in);
    frames_require(in, group >= owned.first && group < owned.end,
                   "an entry lies outside the groups that it owns");
    const int64_t time = zigzag_decode(frames_get_varint(in));
    GET_SIZED(in, "a key", SILL_KEY_SIZE_MAX, &to->key);
    GET_SIZED(in, "a field", SILL_KEY_SIZE_MAX, &to->field);
    to->address = (sill_address){.key = buffer_bytes(&to->key),
                                 .field = buffer_bytes(&to->field),
                                 .time = time,
                                 .group = (uint32_t)group};
}

void dump_get_value(struct frames *in, struct buffer *value)
{
    GET_SIZED(in, "a value", SILL_VALUE_SIZE_MAX, value);
}
