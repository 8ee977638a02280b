/* A sweep for programs: one JSON object, in bytes and nanoseconds. */
#include <inttypes.h>

#include "common/escape.h"
#include "views.h"

static const char *const metric_names[METRIC_COUNT] = {
    [METRIC_BUDGET] = "budget_bytes",
    [METRIC_EVENTS_PER_SECOND] = "events_per_second",
    [METRIC_WALL_PER_EVENT] = "ns_per_event",
    [METRIC_CPU_PER_EVENT] = "cpu_ns_per_event",
    [METRIC_BATCH_P50] = "batch_p50_ns",
    [METRIC_BATCH_P99] = "batch_p99_ns",
    [METRIC_BATCH_P999] = "batch_p999_ns",
    [METRIC_BATCH_MAX] = "batch_max_ns",
    [METRIC_FIRE_MAX] = "fire_max_ns",
    [METRIC_CHECKPOINT_PAUSE] = "checkpoint_pause_ns",
    [METRIC_COUNTED_PEAK] = "peak_counted_bytes",
    [METRIC_ANONYMOUS_PEAK] = "peak_anonymous_bytes",
    [METRIC_RESIDENT_PEAK] = "peak_resident_bytes",
    [METRIC_SPILLED] = "spilled_bytes",
    [METRIC_MERGED] = "merged_bytes",
    [METRIC_DISK_PEAK] = "peak_disk_bytes",
    [METRIC_SPILLS] = "spills",
    [METRIC_MERGES] = "merges",
    [METRIC_STALLS] = "stalls",
};

static const char *const trace_names[TRACE_COUNT] = {
    [TRACE_TIME] = "time_ns",          [TRACE_MEMORY] = "counted_bytes",
    [TRACE_SPILLED] = "spilled_bytes", [TRACE_MERGED] = "merged_bytes",
    [TRACE_DISK] = "disk_bytes",
};

static void add_plan(struct text *out, const struct plan *plan)
{
    const struct workload *workload = &plan->workload;
    text_printf(out,
                " \"workload\": \"%s\", \"events\": %zu, \"keys\": %zu, \"preloaded_keys\": %zu,\n"
                " \"skew\": %g, \"hot_key\": %g, \"value_bytes\": %zu, \"window_events\": %zu,\n"
                " \"out_of_order\": %g, \"lateness\": %zu, \"late\": %g, \"checkpoint_every\": ",
                workload->name, workload->events, workload->keys, workload->preloaded_keys,
                workload->zipf_exponent, workload->hot_key_share, workload->value_size,
                workload->window_events, workload->out_of_order_share, workload->kept_windows,
                workload->late_share);
    if (workload->checkpoint_events == NEVER) {
        text_printf(out, "null");
    } else {
        text_printf(out, "%zu", workload->checkpoint_events);
    }
    text_printf(
        out, ",\n \"seed\": %" PRIu64 ", \"repeat\": %zu, \"evict\": %s, \"batch_events\": %d,\n",
        plan->seed, plan->repeats, json_boolean(plan->evict), BATCH_EVENTS);
}

static void add_run(struct text *out, const struct recording *run)
{
    text_printf(out, "\n  {");
    for (size_t i = 0; i < METRIC_COUNT; i++) {
        const bool has_fraction = i == METRIC_WALL_PER_EVENT || i == METRIC_CPU_PER_EVENT;
        text_printf(out, "\"%s\": %.*f,%s", metric_names[i], has_fraction, run->metrics[i],
                    i % 3 == 2 ? "\n   " : " ");
    }
    text_printf(out, "\"timeline\": {");
    for (size_t trace = 0; trace < TRACE_COUNT; trace++) {
        text_printf(out, "%s\n    \"%s\": [", trace > 0 ? "," : "", trace_names[trace]);
        for (size_t i = 0; i < run->sample_count; i++) {
            text_printf(out, "%s%" PRIu64, i > 0 ? "," : "", run->samples[i][trace]);
        }
        text_add_char(out, ']');
    }
    text_printf(out, "}}");
}

void view_as_json(struct text *out, const struct sweep *sweep)
{
    const struct expectation *expectation = &sweep->expectation;
    text_printf(out, "{\"version\": \"%s\", \"complete\": %s,\n", sill_version(),
                json_boolean(sweep->run_count == sweep->budget_count));
    add_plan(out, &sweep->plan);
    text_printf(out,
                " \"state_bytes\": %" PRIu64 ", \"output_rows\": %" PRIu64
                ", \"digest\": \"%016" PRIx64 "\",\n \"runs\": [",
                expectation->state_bytes, expectation->digest.rows, expectation->digest.hash);
    for (size_t i = 0; i < sweep->run_count; i++) {
        text_add(out, slice_of(i > 0 ? "," : ""));
        add_run(out, &sweep->runs[i]);
    }
    text_printf(out, "]}\n");
}
