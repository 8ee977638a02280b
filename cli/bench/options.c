#include "options.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/escape.h"
#include "common/suggest.h"
#include "common/units.h"

enum {
    EVENTS_MIN = 1000,
    COUNT_MAX = 2000000000, /* The harness numbers preloaded keys and events together in 32 bits. */
    LATENESS_MAX = 1000,
    SHARE_OF_STATE_MAX = 1000,
};

#define VALUE_SIZE_MAX MIB
#define LATE_SHARE_DEFAULT 0.05

/* Each of these leaves the value alone if the option is absent. */

static enum outcome read_count(const struct arguments *arguments, size_t option, const char *unit,
                               uint64_t min, uint64_t max, size_t *count)
{
    const char *text = arguments->values[option];
    uint64_t value = 0;
    if (text == NULL) {
        return SUCCESS;
    }
    if (!count_parse(slice_of(text), &value) || value < min || value > max) {
        char expected[128];
        (void)snprintf(expected, sizeof expected, "a number of %s from %" PRIu64 " to %" PRIu64,
                       unit, min, max);
        return FAIL_VALUE(arguments, option, expected);
    }
    *count = value;
    return SUCCESS;
}

/* Returns what follows the number, or NULL if the text does not start with one. */
static const char *take_number(const char *text, double *number)
{
    char *rest = NULL;
    *number = strtod(text, &rest);
    return (is_digit(text[0]) || text[0] == '.') && rest != text ? rest : NULL;
}

static enum outcome read_share(const struct arguments *arguments, size_t option, double *share)
{
    if (arguments->values[option] == NULL) {
        return SUCCESS;
    }
    const char *rest = take_number(arguments->values[option], share);
    if (rest != NULL && *rest == '%') {
        *share /= 100;
        rest++;
    }
    if (rest == NULL || *rest != '\0' || *share > 1) {
        return FAIL_VALUE(arguments, option, "a share of the events, such as 5% or 0.05");
    }
    return SUCCESS;
}

static enum outcome read_skew(const struct arguments *arguments, double *exponent)
{
    if (arguments->values[SKEW] == NULL) {
        return SUCCESS;
    }
    const char *rest = take_number(arguments->values[SKEW], exponent);
    if (rest == NULL || *rest != '\0' || *exponent > 0.999) {
        return FAIL_VALUE(arguments, SKEW, "a Zipf exponent from 0 (uniform) to 0.999");
    }
    return SUCCESS;
}

static enum outcome read_value_size(const struct arguments *arguments, struct workload *workload)
{
    uint64_t size = 0;
    if (arguments->values[VALUE_SIZE] == NULL) {
        return SUCCESS;
    }
    if (!size_parse(slice_of(arguments->values[VALUE_SIZE]), &size) || size < sizeof(uint64_t) ||
        size > VALUE_SIZE_MAX) {
        return FAIL_VALUE(arguments, VALUE_SIZE, "a size from 8 bytes to 1MiB");
    }
    if (workload->access == ACCESS_SUM && size % sizeof(uint64_t) != 0) {
        return FAIL_VALUE(arguments, VALUE_SIZE, "a multiple of 8 where values are sums");
    }
    workload->value_size = size;
    return SUCCESS;
}

/* The keys that are preloaded, or in use at a time, keep their share. */
static enum outcome read_keys(const struct arguments *arguments, struct workload *workload)
{
    const size_t before = workload->keys;
    TRY(read_count(arguments, KEYS, "keys", 1, COUNT_MAX, &workload->keys));
    workload->preloaded_keys = (workload->preloaded_keys * workload->keys + before - 1) / before;
    workload->moving_keys = (workload->moving_keys * workload->keys + before - 1) / before;
    return SUCCESS;
}

static enum outcome read_lateness(const struct arguments *arguments, struct workload *workload)
{
    TRY(read_count(arguments, LATENESS, "windows", 0, LATENESS_MAX, &workload->kept_windows));
    if (workload->kept_windows == 0) {
        workload->late_share = 0;
        return arguments->values[LATE] == NULL
                   ? SUCCESS
                   : FAIL(WRONG_USAGE, "--late needs windows that are kept: set --lateness");
    }
    if (workload->late_share == 0) {
        workload->late_share = LATE_SHARE_DEFAULT;
    }
    return read_share(arguments, LATE, &workload->late_share);
}

/* A checkpoint falls between two batches, so there cannot be more of them than that. */
static enum outcome read_checkpoints(const struct arguments *arguments, size_t *interval)
{
    const char *text = arguments->values[CHECKPOINT_EVERY];
    if (text != NULL && strcmp(text, "never") == 0) {
        *interval = NEVER;
        return SUCCESS;
    }
    *interval = *interval < BATCH_EVENTS ? BATCH_EVENTS : *interval;
    return read_count(arguments, CHECKPOINT_EVERY, "events (or \"never\")", BATCH_EVENTS, COUNT_MAX,
                      interval);
}

static enum outcome find_workload(const char *name, const struct workload **workload)
{
    *workload = workload_find(name);
    if (*workload != NULL) {
        return SUCCESS;
    }
    struct suggestion suggestion = {.typed = slice_of(name)};
    struct text names = {0};
    for (size_t i = 0; i < workload_count; i++) {
        suggestion_offer(&suggestion, slice_of(workloads[i].name));
        text_printf(&names, "%s %s", i == 0 ? "choose from" : ",", workloads[i].name);
    }
    report("there is no workload %s%s", excerpt_of(suggestion.typed).string,
           suggestion_hint(&suggestion, "", text_string(&names)).string);
    text_free(&names);
    return WRONG_USAGE;
}

static enum outcome refuse_meaningless(const struct arguments *arguments,
                                       const struct workload *workload)
{
    const bool can_be_late = workload->access == ACCESS_SUM && workload->slices == 0;
    const struct {
        size_t option;
        bool applies;
        const char *reason;
    } rules[] = {
        {VALUE_SIZE, workload->access != ACCESS_TIMERS, "a timer has no value"},
        {OUT_OF_ORDER, workload->window_events > 0, "its events have no time"},
        {LATENESS, can_be_late, "only late and aggregate-* fire a window again"},
        {LATE, can_be_late, "only late and aggregate-* fire a window again"},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if (!rules[i].applies && arguments->values[rules[i].option] != NULL) {
            return FAIL(WRONG_USAGE, "--%s means nothing for the workload %s: %s",
                        arguments->command->options[rules[i].option].name, workload->name,
                        rules[i].reason);
        }
    }
    return SUCCESS;
}

static enum outcome read_workload(const struct arguments *arguments, struct workload *workload)
{
    const struct workload *full_size = NULL;
    TRY(find_workload(arguments->values[WORKLOAD], &full_size));
    TRY(refuse_meaningless(arguments, full_size));

    size_t events = 2 * full_size->events / full_size->quick_divisor;
    TRY(read_count(arguments, EVENTS, "events", EVENTS_MIN, COUNT_MAX, &events));
    *workload = workload_scaled(full_size, (double)events / (double)full_size->events);
    workload->events = events;

    TRY(read_keys(arguments, workload));
    TRY(read_skew(arguments, &workload->zipf_exponent));
    TRY(read_share(arguments, HOT_KEY, &workload->hot_key_share));
    TRY(read_value_size(arguments, workload));
    TRY(read_share(arguments, OUT_OF_ORDER, &workload->out_of_order_share));
    TRY(read_lateness(arguments, workload));
    return read_checkpoints(arguments, &workload->checkpoint_events);
}

/* 64MiB, 1/8 or 2x. */
static bool parse_budget(struct slice text, struct budget *budget)
{
    struct slice denominator = text;
    struct slice numerator = slice_split(&denominator, '/');
    uint64_t above = 0;
    uint64_t below = 1;
    if (denominator.data == NULL) {
        if (text.size == 0 || text.data[text.size - 1] != 'x') {
            return size_parse(text, &budget->bytes) && budget->bytes >= SILL_MEMORY_BYTES_MIN;
        }
        numerator.size--;
    } else if (!count_parse(denominator, &below) || below == 0) {
        return false;
    }
    const bool is_valid = count_parse(numerator, &above) && above > 0;
    budget->share_of_state = (double)above / (double)below;
    return is_valid && budget->share_of_state <= SHARE_OF_STATE_MAX;
}

static enum outcome read_budgets(const struct arguments *arguments, struct plan *plan)
{
    for (struct slice rest = slice_of(arguments->values[MEMORY]); rest.data != NULL;) {
        const struct slice item = slice_trim(slice_split(&rest, ','));
        if (plan->budget_count == BUDGETS_MAX) {
            return FAIL(WRONG_USAGE, "--memory takes at most %d budgets", BUDGETS_MAX);
        }
        if (!parse_budget(item, &plan->budgets[plan->budget_count++])) {
            return FAIL(WRONG_USAGE,
                        "--memory needs sizes of at least 1MiB, or shares of the state such as 1/8 "
                        "and 2x (up to %dx), not %s",
                        SHARE_OF_STATE_MAX, excerpt_of(item).string);
        }
    }
    return SUCCESS;
}

enum outcome options_read_plan(const struct arguments *arguments, struct plan *plan)
{
    if (arguments->operand_count > 0) {
        return FAIL(WRONG_USAGE, "bench takes only options, not %s; see --workload and --temp-dir",
                    excerpt_of(slice_of(arguments->operands[0])).string);
    }
    TRY(read_workload(arguments, &plan->workload));
    if (!count_parse(slice_of(arguments->values[SEED]), &plan->seed)) {
        return FAIL_VALUE(arguments, SEED, "a whole number");
    }
    TRY(read_budgets(arguments, plan));
    plan->evict = arguments->values[EVICT] != NULL;
    plan->parent_folder = arguments->values[TEMP_DIR];
    return read_count(arguments, REPEAT, "runs", 1, REPEATS_MAX, &plan->repeats);
}
