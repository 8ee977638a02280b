#include "store/op_check.h"

#include "base/options.h"

static sill_status check_reading(const sill_table *table, bool has_results, sill_error *error)
{
    if (schema_reads_as_list(table->contents.schema)) {
        return error_set(
            error, SILL_INVALID,
            "table \"%s\" %s, so read it with sill_table_read_list() or a scan", table->name,
            table->contents.schema->rule == SILL_RULE_APPEND ? "holds lists"
                                                             : "has not been given its combiner");
    }
    return has_results
               ? SILL_OK
               : error_set(error, SILL_INVALID, "an op returns a value, but `results` is NULL");
}

static sill_status check_writing(const sill_table *table, const sill_op *op, sill_error *error)
{
    const sill_combiner *combiner = schema_combiner(table->contents.schema);
    const sill_rule rule = table->contents.schema->rule;
    TRY(table_check_writable(table, error));
    if (op->kind == SILL_OP_APPEND && rule != SILL_RULE_APPEND) {
        return error_set(error, SILL_INVALID, "table \"%s\" holds no lists to append to",
                         table->name);
    }
    if (op->kind == SILL_OP_MERGE && combiner == NULL) {
        return error_set(error, SILL_INVALID, "table \"%s\" has no combiner to merge with",
                         table->name);
    }
    if (op->kind == SILL_OP_DELETE) {
        return SILL_OK;
    }
    TRY(CHECK_BYTES(op->value, "a value", SILL_VALUE_SIZE_MAX, error));
    if (combiner != NULL && combiner->value_size != 0 && op->value.size != combiner->value_size) {
        return error_set(error, SILL_INVALID,
                         "the combiner \"%s\" takes values of %zu bytes, not %zu", combiner->name,
                         (size_t)combiner->value_size, op->value.size);
    }
    return SILL_OK;
}

sill_status op_check(const sill_table *table, bool has_results, const sill_op *op,
                     sill_error *error)
{
    if (op->kind > SILL_OP_MERGE) {
        return error_set(error, SILL_INVALID, "%u is no sill_op_kind", op->kind);
    }
    TRY(options_check_flags(op->flags, SILL_OP_RETURN_OLD, "sill_op", error));
    TRY(table_check_address(table, &op->address, error));
    if (op->kind != SILL_OP_GET) {
        TRY(check_writing(table, op, error));
    }
    return op->kind == SILL_OP_GET || op->flags != 0 ? check_reading(table, has_results, error)
                                                     : SILL_OK;
}
