#include "summary.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

const struct column summary_columns[COLUMN_COUNT] = {
    {"budget", "MiB", METRIC_BUDGET, 1, MIB},
    {"share", "of state", METRIC_BUDGET, 0, 0},
    {"events", "M/s", METRIC_EVENTS_PER_SECOND, 2, 1e6},
    {"p50", "ms", METRIC_BATCH_P50, 3, 1e6},
    {"p99", "ms", METRIC_BATCH_P99, 3, 1e6},
    {"p99.9", "ms", METRIC_BATCH_P999, 2, 1e6},
    {"max", "ms", METRIC_BATCH_MAX, 1, 1e6},
    {"firing", "max ms", METRIC_FIRE_MAX, 1, 1e6},
    {"memory", "MiB", METRIC_ANONYMOUS_PEAK, 1, MIB},
    {"spilled", "MiB", METRIC_SPILLED, 1, MIB},
    {"merged", "MiB", METRIC_MERGED, 1, MIB},
    {"disk", "MiB", METRIC_DISK_PEAK, 1, MIB},
    {"stalls", "calls", METRIC_STALLS, 0, 1},
};

static PRINTF_LIKE(1) struct label label_of(const char *format, ...)
{
    struct label label;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(label.string, sizeof label.string, format, arguments);
    va_end(arguments);
    return label;
}

static struct label percent_label(double share)
{
    return label_of("%g%%", 100 * share);
}

size_t summary_settings(const struct sweep *sweep, struct setting settings[SETTINGS_MAX])
{
    const struct workload *workload = &sweep->plan.workload;
    struct setting *next = settings;
    *next++ = (struct setting){"state", size_label(sweep->expectation.state_bytes)};
    *next++ = (struct setting){"events", label_of("%zu", workload->events)};
    *next++ = (struct setting){"keys", label_of("%zu", workload->keys)};
    *next++ = (struct setting){"skew", label_of("%g", workload->zipf_exponent)};
    if (workload->hot_key_share > 0) {
        *next++ = (struct setting){"hot key", percent_label(workload->hot_key_share)};
    }
    if (workload->access != ACCESS_TIMERS) {
        *next++ = (struct setting){"value size", size_label(workload->value_size)};
    }
    if (workload->window_events > 0) {
        const char *span = workload->access == ACCESS_SESSIONS ? "gap"
                           : workload->access == ACCESS_TIMERS ? "timeout"
                           : workload->slices > 0              ? "slice"
                                                               : "window";
        *next++ = (struct setting){span, label_of("%zu events", workload->window_events)};
        *next++ = (struct setting){"out of order", percent_label(workload->out_of_order_share)};
    }
    if (workload->kept_windows > 0) {
        *next++ = (struct setting){"lateness", label_of("%zu window%s", workload->kept_windows,
                                                        plural(workload->kept_windows))};
        *next++ = (struct setting){"late", percent_label(workload->late_share)};
    }
    *next++ = (struct setting){"checkpoints",
                               workload->checkpoint_events == NEVER
                                   ? label_of("never")
                                   : label_of("every %zu events", workload->checkpoint_events)};
    *next++ = (struct setting){"seed", label_of("%" PRIu64, sweep->plan.seed)};
    return (size_t)(next - settings);
}

double summary_share_of_state(const struct sweep *sweep, size_t run)
{
    return (double)sweep->budgets_bytes[run] / fmax((double)sweep->expectation.state_bytes, 1);
}

struct label summary_share_label(const struct sweep *sweep, size_t run)
{
    const double share = summary_share_of_state(sweep, run);
    const double factor = share < 1 ? 1 / share : share;
    return label_of(share < 1 ? "1/%g" : "%gx", round(factor * 10) / 10);
}

struct label summary_cell(const struct sweep *sweep, size_t run, const struct column *column)
{
    if (column->divisor == 0) {
        return summary_share_label(sweep, run);
    }
    const double value = sweep->runs[run].metrics[column->metric] / column->divisor;
    return label_of("%.*f", column->decimals, value);
}

void summary_add_conditions(struct text *out, const struct sweep *sweep)
{
    if (sweep->run_count < sweep->budget_count) {
        text_printf(out, "The sweep ended early, after %zu of its %zu budgets.\n", sweep->run_count,
                    sweep->budget_count);
    }
    text_printf(out, "Each run above gave the model's output, %" PRIu64 " rows.\n",
                sweep->expectation.digest.rows);
    if (sweep->plan.repeats > 1) {
        text_printf(out, "Each line is the run of median speed, of %zu.\n", sweep->plan.repeats);
    }
    text_printf(
        out,
        "Percentiles are of a batch of %d events. Memory and disk are peaks.\n"
        "Spilled bytes are compressed, and include what checkpoints wrote.\n%s\n",
        BATCH_EVENTS,
        sweep->plan.evict
            ? "Files left the page cache after each checkpoint and before each window fired."
            : "Spilled files could stay in the page cache; --evict drops them.");
}
