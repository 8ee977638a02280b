/* Which ops a table takes. Everything here needs the store's lock. */
#ifndef STORE_OP_CHECK_H
#define STORE_OP_CHECK_H

#include "store/table.h"

#define OP_KIND_BIT(kind) (1U << (kind))

/* A table's rules, gathered so that checking an op follows no pointer. */
struct op_rules {
    const sill_combiner *combiner;
    sill_groups groups;
    size_t value_size_min;
    size_t value_size_max;
    unsigned plain_kinds; /* Those that need no closer look. */
};

sill_status op_check(const sill_table *table, bool has_results, const sill_op *op,
                     sill_error *error);

/* True only where op_check() would pass, at a fraction of its cost. */
ALWAYS_INLINE bool op_is_plain(const struct op_rules *rules, const sill_op *op)
{
    return op->kind <= SILL_OP_MERGE && (rules->plain_kinds >> op->kind & 1) != 0 &&
           op->flags == 0 && address_is_within(&op->address, rules->groups) &&
           bytes_are_within(op->value, rules->value_size_max) &&
           (op->value.size >= rules->value_size_min || op->kind == SILL_OP_GET ||
            op->kind == SILL_OP_DELETE);
}

/* Without `has_room`, no write is plain. */
ALWAYS_INLINE struct op_rules op_rules_of(const sill_table *table, bool has_results, bool has_room)
{
    const struct schema *schema = table->contents.schema;
    const sill_combiner *combiner = schema_combiner(schema);
    struct op_rules rules = {combiner, table->store->groups.owned, 0, SILL_VALUE_SIZE_MAX, 0};
    if (combiner != NULL && combiner->value_size != 0) {
        rules.value_size_min = combiner->value_size;
        rules.value_size_max = size_min(combiner->value_size, SILL_VALUE_SIZE_MAX);
    }
    if (has_results && (schema->rule == SILL_RULE_REPLACE || combiner != NULL)) {
        rules.plain_kinds |= OP_KIND_BIT(SILL_OP_GET);
    }
    if (has_room && !table->in_snapshot && !store_is_read_only(table->store) &&
        table->store->poison.status == SILL_OK) {
        rules.plain_kinds |= OP_KIND_BIT(SILL_OP_PUT) | OP_KIND_BIT(SILL_OP_PUT_IF_ABSENT) |
                             OP_KIND_BIT(SILL_OP_DELETE);
        rules.plain_kinds |= schema->rule == SILL_RULE_APPEND ? OP_KIND_BIT(SILL_OP_APPEND) : 0;
        rules.plain_kinds |= combiner != NULL ? OP_KIND_BIT(SILL_OP_MERGE) : 0;
    }
    return rules;
}

#endif
