/* The built-in aggregate: which cells each measure needs, and how its result is read from them. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/hash.h"
#include "window/cells.h"
#include "window/value.h"

static const struct recipe {
    const char *name;
    size_t cell_count;
    enum cell_kind cells[CELLS_PER_MEASURE_MAX];
} recipes[] = {
    [SILL_MEASURE_COUNT] = {"count", 1, {CELL_EVENTS}},
    [SILL_MEASURE_SUM] = {"sum", 1, {CELL_SUM}},
    [SILL_MEASURE_MIN] = {"min", 1, {CELL_MIN}},
    [SILL_MEASURE_MAX] = {"max", 1, {CELL_MAX}},
    [SILL_MEASURE_MEAN] = {"mean", 2, {CELL_VALUES, CELL_SUM}},
    [SILL_MEASURE_VARIANCE] = {"variance", 3, {CELL_VALUES, CELL_SUM, CELL_SQUARES}},
    [SILL_MEASURE_STDDEV] = {"stddev", 3, {CELL_VALUES, CELL_SUM, CELL_SQUARES}},
};

struct measure {
    sill_measure_kind kind;
    size_t cells[CELLS_PER_MEASURE_MAX]; /* Indexes, in the order of its recipe. */
};

struct measures {
    sill_aggregate aggregate;
    struct cells cells;
    size_t count;
    struct measure at[SILL_MEASURES_MAX];
    char name[SILL_MEASURES_MAX * sizeof "sill:variance(4294967295)"];
};

static size_t add(void *context, void *accumulator, size_t size, size_t capacity, sill_bytes input,
                  int64_t time)
{
    (void)time;
    const struct measures *measures = context;
    return cells_add(&measures->cells, accumulator, size, capacity, input);
}

static size_t merge(void *context, void *accumulator, size_t size, size_t capacity,
                    sill_bytes later)
{
    const struct measures *measures = context;
    return cells_merge(&measures->cells, accumulator, size, capacity, later);
}

static sill_result result_of(const struct measure *measure, const uint8_t *const *starts)
{
    const uint8_t *first = starts[measure->cells[0]];
    const uint8_t *sum = starts[measure->cells[1]];
    const uint8_t *squares = starts[measure->cells[2]];
    switch (measure->kind) {
    case SILL_MEASURE_COUNT:
        return result_integer(load_le64(first));
    case SILL_MEASURE_SUM:
        return total_sum(total_at(first));
    case SILL_MEASURE_MEAN:
        return total_mean(total_at(sum), load_le64(first));
    case SILL_MEASURE_VARIANCE:
        return total_variance(total_at(sum), total_at(squares), load_le64(first));
    case SILL_MEASURE_STDDEV:
        return total_stddev(total_at(sum), total_at(squares), load_le64(first));
    default:
        return result_of_value(cell_extreme(first));
    }
}

static size_t extract(void *context, sill_bytes accumulator, void *result, size_t capacity)
{
    const struct measures *measures = context;
    const uint8_t *starts[CELLS_MAX];
    if (!cells_locate(&measures->cells, accumulator, starts)) {
        return SILL_COMBINE_FAILED;
    }
    const size_t size = measures->count * sizeof(sill_result);
    if (size <= capacity) {
        sill_result *results = result;
        for (size_t i = 0; i < measures->count; i++) {
            results[i] = result_of(&measures->at[i], starts);
        }
    }
    return size;
}

static sill_status check_measures(const sill_measure *measures, size_t count, sill_error *error)
{
    if (count == 0) {
        return error_set(error, SILL_INVALID, "an aggregate needs at least one measure");
    }
    if (count > SILL_MEASURES_MAX) {
        return error_set(error, SILL_LIMIT,
                         "%zu measures are past the limit of %u (SILL_MEASURES_MAX)", count,
                         SILL_MEASURES_MAX);
    }
    for (size_t i = 0; i < count; i++) {
        if (measures[i].kind >= sizeof recipes / sizeof *recipes || measures[i].reserved != 0) {
            return error_set(error, SILL_INVALID,
                             "measure %zu has an unknown kind or sets its reserved field", i);
        }
    }
    return SILL_OK;
}

/* The name, such as "sill:count,mean(0)", settles the accumulator's layout. */
static void include_in_name(struct measures *measures, const char *kind, const struct cell *cell)
{
    const size_t used = strlen(measures->name);
    char *end = measures->name + used;
    const size_t room = sizeof measures->name - used;
    const char *lead = used == 0 ? "sill:" : ",";
    if (cell->kind == CELL_EVENTS) {
        (void)snprintf(end, room, "%s%s", lead, kind);
    } else {
        (void)snprintf(end, room, "%s%s(%" PRIu32 ")", lead, kind, cell->column);
    }
}

static void include_measure(struct measures *measures, sill_measure given)
{
    const struct recipe *recipe = &recipes[given.kind];
    const uint32_t column = given.kind == SILL_MEASURE_COUNT ? 0 : given.column;
    struct measure *measure = &measures->at[measures->count++];
    measure->kind = (sill_measure_kind)given.kind;
    for (size_t i = 0; i < recipe->cell_count; i++) {
        measure->cells[i] = cells_include(&measures->cells, recipe->cells[i], column);
    }
    include_in_name(measures, recipe->name, &measures->cells.at[measure->cells[0]]);
}

/* Ends a name that the store would refuse with a hash of the whole. */
static void shorten_name(char *name)
{
    const size_t size = strlen(name);
    const size_t tail_size = sizeof "...0123456789abcdef";
    if (size > SILL_NAME_SIZE_MAX) {
        (void)snprintf(name + SILL_NAME_SIZE_MAX - tail_size, tail_size, "...%016" PRIx64,
                       checksum(name, size));
    }
}

sill_status sill_measures_open(const sill_measure *measures, size_t count,
                               sill_aggregate **aggregate, sill_error *error)
{
    REQUIRE_ARGUMENT(aggregate, error);
    *aggregate = NULL;
    REQUIRE_ARGUMENT(measures, error);
    TRY(check_measures(measures, count, error));

    struct measures *made = calloc(1, sizeof *made);
    if (made == NULL) {
        return error_no_memory(error);
    }
    for (size_t i = 0; i < count; i++) {
        include_measure(made, measures[i]);
    }
    shorten_name(made->name);
    made->aggregate = (sill_aggregate){
        .struct_size = sizeof made->aggregate,
        .flags = SILL_AGGREGATE_THREAD_SAFE | SILL_AGGREGATE_COMMUTATIVE,
        .name = made->name,
        .context = made,
        .add = add,
        .merge = merge,
        .extract = extract,
    };
    *aggregate = &made->aggregate;
    return SILL_OK;
}

void sill_measures_close(sill_aggregate *aggregate)
{
    if (aggregate != NULL) {
        free(aggregate->context);
    }
}
