/* Steps that change the live state, or where it is kept. */
#include "store/model/steps.h"

enum {
    BATCH_MAX = 200,
    LOAD_COUNT = 128,
    LOAD_VALUE_SIZE = 2048
};

static void compare_outcome(struct reference *reference, const sill_op *op)
{
    const struct piece *before = NULL;
    const sill_status expected = reference_apply(reference, op, &before);
    REQUIRE(op->status == expected, "op %u with flags %u on %s gave %s, not %s. %s", op->kind,
            op->flags, describe(&op->address), sill_status_name((sill_status)op->status),
            sill_status_name(expected), op->status < 0 ? test_error.message : "");
    if (op->kind == SILL_OP_GET || (op->flags & SILL_OP_RETURN_OLD) != 0) {
        REQUIRE(before != NULL ? reference_value_is(reference, before, op->result)
                               : op->result.size == 0,
                "op %u on %s read a wrong value of %zu bytes", op->kind, describe(&op->address),
                op->result.size);
    }
}

static void apply_batch(struct world *world, sill_op *ops, size_t count)
{
    sill_buffer results = {0};
    OK(sill_table_apply(chosen_table(world), ops, count, &results, &test_error));
    for (size_t i = 0; i < count; i++) {
        compare_outcome(chosen_reference(world), &ops[i]);
    }
    sill_buffer_free(&results);
}

/* Through the op's own function, if it has one. */
static void apply_single(struct world *world, sill_op op)
{
    sill_table *table = chosen_table(world);
    if (op.flags != 0 || op.kind == SILL_OP_PUT_IF_ABSENT) {
        apply_batch(world, &op, 1);
        return;
    }
    switch (op.kind) {
    case SILL_OP_GET:
        compare_get(table, chosen_reference(world), &op.address);
        return;
    case SILL_OP_PUT:
        op.status = sill_table_put(table, &op.address, op.value, &test_error);
        break;
    case SILL_OP_DELETE:
        op.status = sill_table_delete(table, &op.address, &test_error);
        break;
    case SILL_OP_APPEND:
        op.status = sill_table_append(table, &op.address, op.value, &test_error);
        break;
    default:
        op.status = sill_table_merge(table, &op.address, op.value, &test_error);
        break;
    }
    compare_outcome(chosen_reference(world), &op);
}

/* Ops often share an address with the one before, which a store may treat as a fast path. */
static void fill_with_random_ops(struct world *world, sill_op *ops, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        ops[i] = random_op(&world->generator, chosen_reference(world));
        if (i > 0 && one_in(&world->generator, 4)) {
            const size_t earlier = one_in(&world->generator, 2) ? i - 1 : i / 2;
            ops[i].address = ops[earlier].address;
        }
    }
}

void step_single_op(struct world *world)
{
    sill_op ops[6];
    const size_t count = 1 + random_below(&world->generator, COUNT_OF(ops));
    fill_with_random_ops(world, ops, count);
    for (size_t i = 0; i < count; i++) {
        apply_single(world, ops[i]);
    }
}

/* Single writes with nothing in between, which a store may put off. */
void step_streak(struct world *world)
{
    sill_op ops[BATCH_MAX];
    const size_t count = random_below(&world->generator, BATCH_MAX);
    fill_with_random_ops(world, ops, count);
    for (size_t i = 0; i < count; i++) {
        if (ops[i].kind != SILL_OP_GET && ops[i].kind != SILL_OP_PUT_IF_ABSENT) {
            ops[i].flags = 0;
            apply_single(world, ops[i]);
        }
    }
}

void step_batch(struct world *world)
{
    sill_op ops[BATCH_MAX];
    const size_t count =
        random_below(&world->generator, one_in(&world->generator, 3) ? BATCH_MAX : 20);
    fill_with_random_ops(world, ops, count);
    apply_batch(world, ops, count);
}

void step_failing_batch(struct world *world)
{
    sill_op ops[BATCH_MAX / 2];
    const size_t count = 1 + random_below(&world->generator, COUNT_OF(ops));
    const size_t culprit = random_below(&world->generator, count);
    fill_with_random_ops(world, ops, count);
    ops[culprit].address.group = world->generator.group_count;
    ops[culprit].address.time = INT64_MAX; /* Not expired as well as wrong. */

    sill_buffer results = {0};
    EXPECT(SILL_INVALID, sill_table_apply(chosen_table(world), ops, count, &results, &test_error));
    for (size_t i = 0; i < culprit; i++) {
        compare_outcome(chosen_reference(world), &ops[i]);
    }
    for (size_t i = culprit; i < count; i++) {
        EXPECT(SILL_INVALID, (sill_status)ops[i].status);
    }
    sill_buffer_free(&results);
}

/* This is where long lists and long chains of partial results come from. */
void step_pile_on_one_entry(struct world *world)
{
    const sill_address address = random_address(&world->generator, chosen_reference(world));
    if (address.key.size + address.field.size > KIB) {
        return; /* Every row of the list would repeat them. */
    }
    for (uint64_t batches = 1 + random_below(&world->generator, 8); batches > 0; batches--) {
        sill_op ops[BATCH_MAX];
        for (size_t i = 0; i < BATCH_MAX; i++) {
            ops[i] = random_addition(&world->generator, chosen_reference(world));
            ops[i].address = address;
            ops[i].value.size %= 200;
        }
        apply_batch(world, ops, BATCH_MAX);
    }
}

void step_load(struct world *world)
{
    const struct reference *reference = chosen_reference(world);
    const sill_combiner *combiner = reference->options.combiner;
    sill_op ops[LOAD_COUNT];
    for (size_t i = 0; i < LOAD_COUNT; i++) {
        const uint64_t seed = test_random(&world->generator.state);
        ops[i] = random_addition(&world->generator, reference);
        ops[i].address.key = test_noise(seed, 8);
        if (combiner == NULL || combiner->value_size == 0) {
            ops[i].value = test_noise(seed, LOAD_VALUE_SIZE);
        }
    }
    apply_batch(world, ops, LOAD_COUNT);
}

void step_delete_range(struct world *world)
{
    const sill_range range = random_range(&world->generator, chosen_reference(world));
    OK(sill_table_delete_range(chosen_table(world), &range, &test_error));
    reference_delete_range(chosen_reference(world), &range);
    compare_description(chosen_table(world), chosen_reference(world));
}

void step_purge(struct world *world)
{
    const int64_t horizon = random_horizon(&world->generator, chosen_reference(world));
    OK(sill_table_purge(chosen_table(world), horizon, &test_error));
    reference_purge(chosen_reference(world), horizon);
    compare_description(chosen_table(world), chosen_reference(world));
}

void step_hint_time(struct world *world)
{
    const int64_t time = random_time(&world->generator, chosen_reference(world));
    OK(sill_table_hint_time(chosen_table(world), time, &test_error));
}

void step_set_metadata(struct world *world)
{
    struct reference *reference = chosen_reference(world);
    reference->metadata = random_bytes(&world->generator);
    OK(sill_table_set_metadata(chosen_table(world), reference->metadata, &test_error));
    compare_description(chosen_table(world), reference);
}

void step_drop(struct world *world)
{
    sill_table *table = chosen_table(world);
    OK(sill_table_drop(table, &test_error));
    reference_free(chosen_reference(world));
    EXPECT(SILL_GONE, sill_table_delete(table, &(sill_address){0}, &test_error));
}

void step_spill(struct world *world)
{
    OK(sill_store_spill(world->fixture.store, &test_error));
}

void step_settle(struct world *world)
{
    OK(sill_store_settle(world->fixture.store, &test_error));
}
