#include "trial.h"

#include "directory.h"
#include "fail.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns the child's wait status. `result` means something only if that is 0. */
static int call_in_child(trial_body *body, const void *context, const char *directory, void *result,
                         size_t size)
{
    void *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        bench_fail("cannot share memory with a run: %s", strerror(errno));
    }
    const pid_t child = fork();
    if (child == 0) {
        body(context, directory, result);
        memcpy(shared, result, size);
        _exit(EXIT_SUCCESS);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child) {
        bench_fail("cannot run a process: %s", strerror(errno));
    }
    memcpy(result, shared, size);
    munmap(shared, size);
    return status;
}

void trial_call(const struct trial *trial, trial_body *body, const void *context, void *result,
                size_t result_size)
{
    char directory[PATH_MAX];
    directory_make(trial->parent_directory, directory);
    int status = 0;
    if (trial->isolation == ISOLATION_PROCESS) {
        status = call_in_child(body, context, directory, result, result_size);
    } else {
        body(context, directory, result);
    }
    directory_remove(directory);
    if (status != 0) {
        bench_fail("%s on %s: %s", trial->subject, trial->store,
                   WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "the run failed");
    }
}

void trial_check(const char *subject, const char *store, struct digest output,
                 struct digest expected)
{
    if (output.hash != expected.hash || output.rows != expected.rows) {
        bench_fail("%s on %s: wrong output: %" PRIu64 " rows with digest %016" PRIx64
                   ", but the model has %" PRIu64 " with %016" PRIx64,
                   subject, store, output.rows, output.hash, expected.rows, expected.hash);
    }
}

static void drive(const void *job, const char *directory, void *outcome)
{
    *(struct outcome *)outcome = driver_run(job, directory);
}

struct outcome trial_run(const struct job *job, struct digest expected, enum isolation isolation,
                         const char *parent_directory)
{
    const struct trial trial = {job->workload->name, job->adapter->name, isolation,
                                parent_directory};
    struct outcome outcome = {0};
    trial_call(&trial, drive, job, &outcome, sizeof outcome);
    trial_check(trial.subject, trial.store, outcome.digest, expected);
    return outcome;
}
