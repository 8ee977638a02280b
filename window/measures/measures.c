/* The built-in aggregate: which cells or part each measure needs, and how its result is read from
 * them. */
#include "window/measures/measures.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/options.h"
#include "window/measures/narrow_total.h"
#include "window/measures/parts.h"
#include "window/measures/value.h"

enum {
    TOP_LIMIT_DEFAULT = 10
};

static const struct recipe {
    const char *name;
    size_t cell_count;
    enum cell_kind cells[CELLS_PER_MEASURE_MAX];
    const struct part_type *part; /* In place of cells. */
} recipes[] = {
    [SILL_MEASURE_COUNT] = {"count", 1, {CELL_EVENTS}, NULL},
    [SILL_MEASURE_SUM] = {"sum", 1, {CELL_SUM}, NULL},
    [SILL_MEASURE_MIN] = {"min", 1, {CELL_MIN}, NULL},
    [SILL_MEASURE_MAX] = {"max", 1, {CELL_MAX}, NULL},
    [SILL_MEASURE_MEAN] = {"mean", 2, {CELL_VALUES, CELL_SUM}, NULL},
    [SILL_MEASURE_VARIANCE] = {"variance", 3, {CELL_VALUES, CELL_SUM, CELL_SQUARES}, NULL},
    [SILL_MEASURE_STDDEV] = {"stddev", 3, {CELL_VALUES, CELL_SUM, CELL_SQUARES}, NULL},
    [SILL_MEASURE_FIRST] = {"first", .part = &first_or_last_part},
    [SILL_MEASURE_LAST] = {"last", .part = &first_or_last_part},
    [SILL_MEASURE_DISTINCT] = {"distinct", .part = &distinct_part},
    [SILL_MEASURE_TOP] = {"top", .part = &top_part},
    [SILL_MEASURE_LIST] = {"list", .part = &list_part},
};

struct measure {
    sill_measure_kind kind;
    bool scaled;
    size_t cells[CELLS_PER_MEASURE_MAX]; /* Indexes, in the order of its recipe. */
};

struct measures {
    sill_aggregate aggregate;
    struct parts parts;
    size_t count;
    struct measure at[SILL_MEASURES_MAX];
    char name[SILL_MEASURES_MAX * sizeof "sill:variance(4294967295,decimals)"];
};

static size_t add(void *context, void *accumulator, size_t size, size_t capacity, sill_bytes input,
                  int64_t time)
{
    const struct measures *measures = context;
    return parts_add(&measures->parts, accumulator, size, capacity, input, time);
}

static size_t merge(void *context, void *accumulator, size_t size, size_t capacity,
                    sill_bytes later)
{
    const struct measures *measures = context;
    return parts_merge(&measures->parts, accumulator, size, capacity, later);
}

/* Without parts the accumulator is a row of cells, and these two go straight to it. */
__attribute__((flatten)) static size_t add_to_row(void *context, void *accumulator, size_t size,
                                                  size_t capacity, sill_bytes input, int64_t time)
{
    (void)time;
    const struct measures *measures = context;
    return cells_add(&measures->parts.cells, accumulator, size, capacity, input);
}

__attribute__((flatten)) static size_t merge_rows(void *context, void *accumulator, size_t size,
                                                  size_t capacity, sill_bytes later)
{
    const struct measures *measures = context;
    return cells_merge(&measures->parts.cells, accumulator, size, capacity, later);
}

sill_status measures_check_limits(const sill_aggregate *aggregate, sill_bytes input,
                                  sill_error *error)
{
    const bool is_built_in = aggregate->add == add || aggregate->add == add_to_row;
    sill_value value;
    for (uint32_t column = 0; is_built_in && column_read(input, column, &value); column++) {
        if (value.type == SILL_VALUE_DECIMAL && value.size > SILL_DECIMAL_SCALE_MAX) {
            return error_set(error, SILL_LIMIT,
                             "the decimal in column %u has a scale of %u, past the limit of %u "
                             "(SILL_DECIMAL_SCALE_MAX)",
                             column, value.size, SILL_DECIMAL_SCALE_MAX);
        }
    }
    return SILL_OK;
}

/* Each case stores its own result: one that was returned would be built and then copied, and stall.
 */
static void read_narrow(const struct measure *measure, const uint8_t *const *starts,
                        sill_result *result)
{
    const uint8_t *first = starts[measure->cells[0]];
    const uint8_t *sum = starts[measure->cells[1]];
    const uint8_t *squares = starts[measure->cells[2]];
    switch (measure->kind) {
    case SILL_MEASURE_COUNT:
        *result = result_integer(load_le32(first));
        break;
    case SILL_MEASURE_SUM:
        *result = narrow_total_sum(narrow_total_at(first));
        break;
    case SILL_MEASURE_MEAN:
        *result = narrow_total_mean(narrow_total_at(sum), load_le32(first));
        break;
    case SILL_MEASURE_VARIANCE:
        *result =
            narrow_total_variance(narrow_total_at(sum), narrow_total_at(squares), load_le32(first));
        break;
    case SILL_MEASURE_STDDEV:
        *result =
            narrow_total_stddev(narrow_total_at(sum), narrow_total_at(squares), load_le32(first));
        break;
    default:
        *result = result_of_value(extreme_at(first));
        break;
    }
}

static sill_result result_of_wide(const struct measure *measure, const uint8_t *const *starts)
{
    const uint8_t *first = starts[measure->cells[0]];
    const uint8_t *sum = starts[measure->cells[1]];
    const uint8_t *squares = starts[measure->cells[2]];
    switch (measure->kind) {
    case SILL_MEASURE_COUNT:
        return result_integer(load_le64(first));
    case SILL_MEASURE_SUM:
        return total_sum(total_at(first), measure->scaled);
    case SILL_MEASURE_MEAN:
        return total_mean(total_at(sum), load_le64(first), measure->scaled);
    case SILL_MEASURE_VARIANCE:
        return total_variance(total_at(sum), total_at(squares), load_le64(first), measure->scaled);
    case SILL_MEASURE_STDDEV:
        return total_stddev(total_at(sum), total_at(squares), load_le64(first), measure->scaled);
    default:
        return result_of_value(extreme_at(first));
    }
}

/* Goes over the parts twice: to check them and learn the size, and then to write. */
static size_t extract(void *context, sill_bytes accumulator, void *result, size_t capacity)
{
    const struct measures *measures = context;
    const size_t results_size = measures->count * sizeof(sill_result);
    struct result_writer writer = {NULL, results_size};
    sill_bytes row;
    const uint8_t *starts[CELLS_MAX];
    if (!parts_extract(&measures->parts, accumulator, &writer, &row) ||
        !cells_locate(&measures->parts.cells, row, starts)) {
        return SILL_COMBINE_FAILED;
    }
    if (writer.size > capacity) {
        return writer.size;
    }
    sill_result *results = result;
    const bool is_narrow = cells_are_narrow(&measures->parts.cells, row.size);
    for (size_t i = 0; i < measures->count; i++) {
        const struct measure *measure = &measures->at[i];
        if (recipes[measure->kind].part != NULL) {
            continue;
        }
        if (is_narrow) {
            read_narrow(measure, starts, &results[i]);
        } else {
            results[i] = result_of_wide(measure, starts);
        }
    }
    writer = (struct result_writer){result, results_size};
    parts_extract(&measures->parts, accumulator, &writer, &row);
    return writer.size;
}

static sill_status check_measure(sill_measure measure, size_t position, sill_error *error)
{
    if (measure.kind >= sizeof recipes / sizeof *recipes) {
        return error_set(error, SILL_INVALID, "measure %zu has an unknown kind", position);
    }
    if (measure.limit != 0 && measure.kind != SILL_MEASURE_TOP) {
        return error_set(error, SILL_INVALID, "measure %zu is a %s, which takes no limit", position,
                         recipes[measure.kind].name);
    }
    if (measure.limit > SILL_TOP_MAX) {
        return error_set(error, SILL_LIMIT,
                         "measure %zu asks for %u values, past the limit of %u (SILL_TOP_MAX)",
                         position, measure.limit, SILL_TOP_MAX);
    }
    return options_check_flags(measure.flags, SILL_MEASURE_DECIMALS, "sill_measure", error);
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
        TRY(check_measure(measures[i], i, error));
    }
    return SILL_OK;
}

/* The name, such as "sill:count,mean(0)", settles the accumulator's layout. */
static void include_in_name(struct measures *measures, sill_measure given, bool scaled)
{
    const size_t used = strlen(measures->name);
    char *end = measures->name + used;
    const size_t room = sizeof measures->name - used;
    const char *lead = used == 0 ? "sill:" : ",";
    const char *kind = recipes[given.kind].name;
    if (given.kind == SILL_MEASURE_COUNT) {
        (void)snprintf(end, room, "%s%s", lead, kind);
    } else if (given.kind == SILL_MEASURE_TOP) {
        (void)snprintf(end, room, "%s%s(%" PRIu32 ",%" PRIu32 ")", lead, kind, given.column,
                       given.limit);
    } else {
        (void)snprintf(end, room, "%s%s(%" PRIu32 "%s)", lead, kind, given.column,
                       scaled ? ",decimals" : "");
    }
}

static void include_cells(struct cells *cells, struct measure *measure, sill_measure given)
{
    const struct recipe *recipe = &recipes[given.kind];
    for (size_t i = 0; i < recipe->cell_count; i++) {
        enum cell_kind kind = recipe->cells[i];
        if ((given.flags & SILL_MEASURE_DECIMALS) != 0 &&
            (kind == CELL_SUM || kind == CELL_SQUARES)) {
            kind = kind == CELL_SUM ? CELL_SCALED_SUM : CELL_SCALED_SQUARES;
            measure->scaled = true;
        }
        measure->cells[i] = cells_include(cells, kind, kind == CELL_EVENTS ? 0 : given.column);
    }
}

static void include_measure(struct measures *measures, sill_measure given)
{
    const size_t position = measures->count++;
    struct measure *measure = &measures->at[position];
    measure->kind = (sill_measure_kind)given.kind;
    if (given.kind == SILL_MEASURE_TOP && given.limit == 0) {
        given.limit = TOP_LIMIT_DEFAULT;
    }
    const struct part_type *type = recipes[given.kind].part;
    if (type != NULL) {
        parts_include(&measures->parts, (struct part){type, given, (uint8_t)position});
    } else {
        include_cells(&measures->parts.cells, measure, given);
    }
    include_in_name(measures, given, measure->scaled);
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
        .add = made->parts.count > 0 ? add : add_to_row,
        .merge = made->parts.count > 0 ? merge : merge_rows,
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
