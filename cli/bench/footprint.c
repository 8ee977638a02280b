#include "footprint.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "common/units.h"

/* Beside keys and values: times, key numbers, links and counts, at their largest. */
#define EVENT_OVERHEAD_BYTES 24.0
#define SESSION_EVENT_OVERHEAD_BYTES 56.0
#define CELL_OVERHEAD_BYTES 8.0

/* The number after `label` at the start of a line, or infinity if there is none. */
static double read_limit(const char *path, const char *label)
{
    FILE *file = fopen(path, "re");
    if (file == NULL) {
        return INFINITY;
    }
    double limit = 0;
    char line[256];
    while (limit == 0 && fgets(line, sizeof line, file) != NULL) {
        if (strncmp(line, label, strlen(label)) == 0) {
            limit = strtod(line + strlen(label), NULL);
        }
    }
    (void)fclose(file);
    return limit > 0 ? limit : INFINITY;
}

static double available_bytes(void)
{
    struct rlimit address_space = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &address_space);
    const double of_machine = 1024 * read_limit("/proc/meminfo", "MemAvailable:");
    const double of_container = fmin(read_limit("/sys/fs/cgroup/memory.max", ""),
                                     read_limit("/sys/fs/cgroup/memory/memory.limit_in_bytes", ""));
    return fmin(fmin(of_machine, of_container), (double)address_space.rlim_cur);
}

static double events_bytes(const struct workload *workload)
{
    const double overhead =
        workload->access == ACCESS_SESSIONS ? SESSION_EVENT_OVERHEAD_BYTES : EVENT_OVERHEAD_BYTES;
    return (double)(workload->events + workload->preloaded_keys) *
           ((double)(workload_key_size(workload) + workload->value_size) + overhead);
}

/* A model has a cell for each key: in every window, if the workload goes back to old ones. */
static double model_bytes(const struct workload *workload)
{
    const bool holds_values = workload->access == ACCESS_SUM || workload->access == ACCESS_GET_PUT;
    const bool goes_back =
        workload->access != ACCESS_JOIN && workload->slices + workload->kept_windows > 0;
    const double windows =
        goes_back ? ceil((double)workload->events / (double)workload->window_events) : 1;
    const double sorted_key = workload->access == ACCESS_HISTORY ? 2 * HISTORY_KEY_SIZE_MAX : 0;
    const double cell = CELL_OVERHEAD_BYTES + (holds_values ? (double)workload->value_size : 0);
    return (double)workload->keys * (windows * cell + sorted_key);
}

enum outcome footprint_check(const struct workload *workload)
{
    const double needed = events_bytes(workload) + model_bytes(workload);
    const double available = available_bytes();
    if (needed <= available) {
        return SUCCESS;
    }
    return FAIL(FAILURE,
                "%zu events over %zu keys, with their model, need about %s of memory, but %s is "
                "available; lower --events, --keys or --value-size",
                workload->events, workload->keys, size_label((uint64_t)fmin(needed, 0x1p63)).string,
                size_label((uint64_t)available).string);
}
