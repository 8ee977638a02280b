/* Which ops a table takes. Everything here needs the store's lock. */
#ifndef STORE_OP_CHECK_H
#define STORE_OP_CHECK_H

#include "store/table.h"

#define OP_KIND_BIT(kind) (1U << (kind))

struct op_rules {
    const sill_table *table;
    const sill_combiner *combiner;
    bool has_results;
    unsigned plain_kinds; /* Those that need no closer look. */
};

sill_status op_check(const struct op_rules *rules, const sill_op *op, sill_error *error);

/* True only where op_check() would pass, at a fraction of its cost. */
static inline bool op_is_plain(const struct op_rules *rules, const sill_op *op)
{
    const uint64_t value_size = rules->combiner != NULL ? rules->combiner->value_size : 0;
    return op->kind <= SILL_OP_MERGE && (rules->plain_kinds & OP_KIND_BIT(op->kind)) != 0 &&
           op->flags == 0 && table_takes_address(rules->table, &op->address) &&
           bytes_are_within(op->value, SILL_VALUE_SIZE_MAX) &&
           (value_size == 0 || op->value.size == value_size || op->kind == SILL_OP_GET);
}

static inline unsigned plain_op_kinds(const struct op_rules *rules, bool has_room)
{
    const sill_table *table = rules->table;
    const struct schema *schema = table->contents.schema;
    unsigned kinds = 0;
    if (rules->has_results && (schema->rule == SILL_RULE_REPLACE || rules->combiner != NULL)) {
        kinds |= OP_KIND_BIT(SILL_OP_GET);
    }
    if (has_room && !table->in_snapshot && !store_is_read_only(table->store) &&
        table->store->poison.status == SILL_OK) {
        kinds |= OP_KIND_BIT(SILL_OP_PUT) | OP_KIND_BIT(SILL_OP_PUT_IF_ABSENT) |
                 OP_KIND_BIT(SILL_OP_DELETE);
        kinds |= schema->rule == SILL_RULE_APPEND ? OP_KIND_BIT(SILL_OP_APPEND) : 0;
        kinds |= rules->combiner != NULL ? OP_KIND_BIT(SILL_OP_MERGE) : 0;
    }
    return kinds;
}

/* Without `has_room`, no write is plain. */
static inline struct op_rules op_rules_of(const sill_table *table, bool has_results, bool has_room)
{
    struct op_rules rules = {table, schema_combiner(table->contents.schema), has_results, 0};
    rules.plain_kinds = plain_op_kinds(&rules, has_room);
    return rules;
}

#endif
