#include "model.h"

#include "fail.h"
#include "models/models.h"

#include <inttypes.h>

static struct expectation run_fitting_model(const struct workload *workload,
                                            const struct events *events)
{
    switch (workload->access) {
    case ACCESS_JOIN:
        return model_join(workload, events);
    case ACCESS_HISTORY:
        return model_history(workload, events);
    case ACCESS_SESSIONS:
        return model_sessions(workload, events);
    case ACCESS_TIMERS:
        return model_timers(workload, events);
    default:
        if (workload->slices > 0) {
            return model_sliding(workload, events);
        }
        return workload->kept_windows > 0 ? model_late(workload, events)
                                          : model_tumbling(workload, events);
    }
}

struct expectation model_run(const struct workload *workload, const struct events *events)
{
    const struct expectation expectation = run_fitting_model(workload, events);
    if (expectation.state_bytes < workload->state_bytes_min) {
        bench_fail("%s: live state reaches only %" PRIu64 " of the promised %" PRIu64 " bytes",
                   workload->name, expectation.state_bytes, workload->state_bytes_min);
    }
    return expectation;
}
