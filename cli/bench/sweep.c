#include "sweep.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/scratch.h"
#include "common/signals.h"
#include "common/units.h"
#include "footprint.h"
#include "harness/directory.h"

static void insert_budget(struct sweep *sweep, uint64_t bytes)
{
    uint64_t *budgets = sweep->budgets_bytes;
    size_t at = 0;
    while (at < sweep->budget_count && budgets[at] < bytes) {
        at++;
    }
    if (at == sweep->budget_count || budgets[at] != bytes) {
        memmove(budgets + at + 1, budgets + at, (sweep->budget_count++ - at) * sizeof *budgets);
        budgets[at] = bytes;
    }
}

static void settle_budgets(struct sweep *sweep)
{
    const uint64_t state_bytes = sweep->expectation.state_bytes;
    bool is_raised = false;
    for (size_t i = 0; i < sweep->plan.budget_count; i++) {
        const struct budget budget = sweep->plan.budgets[i];
        const uint64_t bytes =
            budget.bytes + (uint64_t)ceil(budget.share_of_state * (double)state_bytes);
        is_raised = is_raised || bytes < SILL_MEMORY_BYTES_MIN;
        insert_budget(sweep, bytes < SILL_MEMORY_BYTES_MIN ? SILL_MEMORY_BYTES_MIN : bytes);
    }
    if (is_raised) {
        report("the state is only %s, so the sweep starts at the smallest budget, %s; more --keys "
               "or --events widen it",
               size_label(state_bytes).string, size_label(SILL_MEMORY_BYTES_MIN).string);
    }
}

enum outcome sweep_prepare(struct sweep *sweep)
{
    const struct workload *workload = &sweep->plan.workload;
    TRY(footprint_check(workload));
    report("making %zu events of %s, and the model's answer", workload->events, workload->name);
    sweep->events = events_make(workload, sweep->plan.seed);

    /* The model would hold the stream to promises that were made for other keys and sizes. */
    struct workload without_promises = *workload;
    without_promises.state_bytes_min = 0;
    without_promises.bridge_share = 0;
    sweep->expectation = model_run(&without_promises, &sweep->events);
    settle_budgets(sweep);
    signals_catch_stop_requests();
    return SUCCESS;
}

static enum outcome await_run(pid_t child)
{
    int status = 0;
    do {
        if (signals_stop_requested()) {
            kill(child, SIGKILL);
        }
    } while (waitpid(child, &status, 0) < 0 && errno == EINTR);

    if (signals_stop_requested()) {
        return FAIL(FAILURE, "stopped");
    }
    if (WIFSIGNALED(status)) {
        return FAIL(FAILURE, "a run ended on a signal (%s)%s", strsignal(WTERMSIG(status)),
                    WTERMSIG(status) == SIGKILL ? "; if memory ran out, lower --memory" : "");
    }
    return status == 0 ? SUCCESS : FAILURE; /* It has said why. */
}

/* A process of its own inherits no heap from the runs before it, and can be stopped at once. */
static enum outcome run_in_child(const struct sweep *sweep, const struct workload *workload,
                                 const char *folder, struct recording *shared)
{
    (void)signal(SIGCHLD, SIG_DFL); /* If it came ignored, the child's status would be lost. */
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        recording_make(shared, workload, &sweep->events, sweep->plan.evict, folder);
        _exit(SUCCESS);
    }
    if (child < 0) {
        return FAIL_ERRNO("start", "a process");
    }
    return await_run(child);
}

static enum outcome run_in_new_folder(const struct sweep *sweep, const struct workload *workload,
                                      struct recording *shared)
{
    struct text folder = {0};
    enum outcome outcome = scratch_make(sweep->plan.parent_folder, "sill-bench",
                                        "make a folder in the --temp-dir", &folder);
    if (outcome == SUCCESS) {
        outcome = run_in_child(sweep, workload, folder.data, shared);
        directory_remove(folder.data);
    }
    text_free(&folder);
    return outcome;
}

static enum outcome check_output(const struct sweep *sweep, const struct recording *run)
{
    const struct digest expected = sweep->expectation.digest;
    if (run->output_hash == expected.hash && run->output_rows == expected.rows) {
        return SUCCESS;
    }
    return FAIL(DAMAGED_STORE,
                "wrong output at a budget of %s: %" PRIu64 " rows with digest %016" PRIx64
                ", but the model has %" PRIu64 " with %016" PRIx64,
                size_label((uint64_t)run->metrics[METRIC_BUDGET]).string, run->output_rows,
                run->output_hash, expected.rows, expected.hash);
}

static int compare_speeds(const void *left, const void *right)
{
    const double a = ((const struct recording *)left)->metrics[METRIC_EVENTS_PER_SECOND];
    const double b = ((const struct recording *)right)->metrics[METRIC_EVENTS_PER_SECOND];
    return (a > b) - (a < b);
}

/* `shared` has room for every repeat. */
static enum outcome run_next_budget(struct sweep *sweep, struct recording *shared)
{
    const size_t repeats = sweep->plan.repeats;
    struct workload workload = sweep->plan.workload;
    workload.memory_bytes = sweep->budgets_bytes[sweep->run_count];
    for (size_t i = 0; i < repeats; i++) {
        TRY(run_in_new_folder(sweep, &workload, &shared[i]));
        TRY(check_output(sweep, &shared[i]));
        report("budget %zu of %zu, %s: %.2f M events/s", sweep->run_count + 1, sweep->budget_count,
               size_label(workload.memory_bytes).string,
               shared[i].metrics[METRIC_EVENTS_PER_SECOND] / 1e6);
    }
    qsort(shared, repeats, sizeof *shared, compare_speeds);
    sweep->runs[sweep->run_count++] = shared[(repeats - 1) / 2];
    return SUCCESS;
}

enum outcome sweep_run(struct sweep *sweep)
{
    const size_t size = sweep->plan.repeats * sizeof(struct recording);
    struct recording *shared =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        return FAIL_ERRNO("share memory with", "a run");
    }
    sweep->runs = allocate(sweep->budget_count, sizeof *sweep->runs);
    enum outcome outcome = SUCCESS;
    while (outcome == SUCCESS && sweep->run_count < sweep->budget_count) {
        outcome = run_next_budget(sweep, shared);
    }
    munmap(shared, size);
    return outcome;
}

void sweep_free(struct sweep *sweep)
{
    events_free(&sweep->events);
    free(sweep->runs);
}
