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

/* Returns the child's wait status. `outcome` means something only if that is 0. */
static int run_in_child(const struct job *job, const char *directory, struct outcome *outcome)
{
    struct outcome *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        bench_fail("cannot share memory with a run: %s", strerror(errno));
    }
    const pid_t child = fork();
    if (child == 0) {
        *shared = driver_run(job, directory);
        _exit(EXIT_SUCCESS);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child) {
        bench_fail("cannot run a process: %s", strerror(errno));
    }
    *outcome = *shared;
    munmap(shared, sizeof *shared);
    return status;
}

struct outcome trial_run(const struct job *job, struct digest expected, enum isolation isolation,
                         const char *parent_directory)
{
    char directory[PATH_MAX];
    directory_make(parent_directory, directory);
    struct outcome outcome;
    int status = 0;
    if (isolation == ISOLATION_PROCESS) {
        status = run_in_child(job, directory, &outcome);
    } else {
        outcome = driver_run(job, directory);
    }
    directory_remove(directory);

    const char *workload = job->workload->name;
    const char *store = job->adapter->name;
    if (status != 0) {
        bench_fail("%s on %s: %s", workload, store,
                   WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "the run failed");
    }
    if (outcome.digest.hash != expected.hash || outcome.digest.rows != expected.rows) {
        bench_fail("%s on %s: wrong output: %" PRIu64 " rows with digest %016" PRIx64
                   ", but the model has %" PRIu64 " with %016" PRIx64,
                   workload, store, outcome.digest.rows, outcome.digest.hash, expected.rows,
                   expected.hash);
    }
    return outcome;
}
