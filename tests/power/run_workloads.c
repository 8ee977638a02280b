/* `sill run` with a state folder and two output files, each in a folder of its own so that no sync
 * can stand in for another. From every image it must end with the bytes of an undisturbed run. */
#include <sys/stat.h>

#include "power/bytes.h"
#include "power/command.h"
#include "power/recorder.h"
#include "power/workloads.h"

enum {
    ROWS = 120,
    OUTPUTS = 2
};

static const char *const output_folders[OUTPUTS] = {"results", "late"};
static const char *const output_files[OUTPUTS] = {"results/results.csv", "late/late.csv"};

static const char *const queries[] = {
    "--window tumbling:20s --agg count,sum:amount",
    "--window sliding:30s/15s --agg max:amount,list:amount --lateness 3s",
    "--window session:8s --agg count,last:amount --early 2 --mode retracting",
};

struct job {
    struct location input;
    const char *query;
    int checkpoints_kept;
    sill_bytes outputs[OUTPUTS]; /* Of an undisturbed run. */
};

struct run_promise {
    const struct job *job;
    uint64_t has_finished;
};

static void promise(const struct job *job, bool has_finished)
{
    recorder_promise(&(struct run_promise){job, has_finished}, sizeof(struct run_promise));
}

static struct exit run_query(const struct job *job, const char *root, const char *options)
{
    return command_call("run %s --time at --key user --delay 2s %s --output %s/%s --late-output "
                        "%s/%s %s",
                        job->input.text, job->query, root, output_files[0], root, output_files[1],
                        options);
}

static struct exit run_with_state(const struct job *job, const char *root, const char *more)
{
    char options[600];
    (void)snprintf(options, sizeof options, "--state %s/store0 --checkpoint-every %d --keep %d %s",
                   root, ROWS / 3 + 5, job->checkpoints_kept, more);
    return run_query(job, root, options);
}

/* Rows a second apart, a third of them late. */
static void write_input(const char *path, uint64_t *random)
{
    char rows[ROWS * 64] = "at,user,amount\n";
    size_t size = strlen(rows);
    for (uint64_t row = 0; row < ROWS; row++) {
        const uint64_t time = 1700000000 + row - (one_in(random, 3) ? 50 : 0);
        const uint64_t user = test_random_below(random, 6);
        size += (size_t)snprintf(rows + size, sizeof rows - size,
                                 "%" PRIu64 ",user-%" PRIu64 ",%" PRIu64 "\n", time, user,
                                 test_random_below(random, 100000));
    }
    bytes_to_file(path, (sill_bytes){rows, size});
}

static void make_output_folders(const char *root)
{
    for (size_t i = 0; i < OUTPUTS; i++) {
        REQUIRE(mkdir(location_of(root, output_folders[i]).text, S_IRWXU) == 0, "cannot mkdir");
    }
}

static const struct job *prepare_job(const char *root, int checkpoints_kept, uint64_t *random)
{
    const struct location aside = simulation_folder();
    struct job job = {location_of(aside.text, "input.csv"),
                      queries[test_random_below(random, LENGTH_OF(queries))],
                      .checkpoints_kept = checkpoints_kept};
    write_input(job.input.text, random);
    make_output_folders(aside.text);
    char options[600];
    (void)snprintf(options, sizeof options, "--temp-dir %s", aside.text);
    const struct exit ended = run_query(&job, aside.text, options);
    REQUIRE(ended.status == 0, "%s", ended.messages);

    make_output_folders(root);
    for (size_t i = 0; i < OUTPUTS; i++) {
        job.outputs[i] = simulation_keep_file(location_of(aside.text, output_files[i]).text);
        REQUIRE(job.outputs[i].size > SECTOR_SIZE / 2, "%s is nearly empty", output_files[i]);
    }
    recorder_settle();
    return simulation_keep(&job, sizeof job);
}

static bool outputs_are_right(const struct job *job, const char *root, const char *when)
{
    for (size_t i = 0; i < OUTPUTS; i++) {
        DEMAND(bytes_are_in_file(location_of(root, output_files[i]).text, job->outputs[i]),
               "%s, %s is not that of an undisturbed run", when, output_files[i]);
    }
    return true;
}

static bool check(const char *root, const void *promised, enum crash crash)
{
    const struct run_promise *run = promised;
    if (run->has_finished && !outputs_are_right(run->job, root, "though the run had ended")) {
        return false;
    }
    const struct exit ended = run_with_state(run->job, root, "");
    /* Adding to an output can ruin the end of what a checkpoint has counted on. */
    if (crash == CRASH_BYTES && ended.status != 0 &&
        strstr(ended.messages, ".csv does not hold the output") != NULL) {
        return true;
    }
    DEMAND(ended.status == 0, "%s", ended.messages);
    DEMAND(!run->has_finished || strstr(ended.messages, "already finished") != NULL,
           "a run that had ended goes on: %s", ended.messages);
    return outputs_are_right(run->job, root, "after resuming");
}

static void run_to_the_end(const struct job *job, const char *root, const char *more)
{
    const struct exit ended = run_with_state(job, root, more);
    REQUIRE(ended.status == 0, "%s", ended.messages);
    promise(job, true);
}

static void resume(const char *root, const void *promised, uint64_t seed)
{
    (void)seed;
    run_to_the_end(((const struct run_promise *)promised)->job, root, "");
}

static void run_once(const char *root, uint64_t seed)
{
    const struct job *job = prepare_job(root, one_in(&seed, 2) ? 1 : 2, &seed);
    promise(job, false);
    run_to_the_end(job, root, "");
}
const struct workload command_run = {"command_run", run_once, check, resume};

/* It has older, longer files to replace. One try fails on a sync, and the next on any call. */
static void run_with_faults(const char *root, uint64_t seed)
{
    const struct job *job = prepare_job(root, 2, &seed);
    for (size_t i = 0; i < OUTPUTS; i++) {
        bytes_to_file(location_of(root, output_files[i]).text, test_noise(seed, 9000));
    }
    recorder_settle();
    promise(job, false);
    recorder_plan_fault(FAULT_SYNC, test_random_below(&seed, 20));
    REQUIRE(run_with_state(job, root, "").status != 0, "the run took no notice of a failed sync");
    recorder_plan_fault((enum fault)test_random_below(&seed, FAULT_KINDS),
                        test_random_below(&seed, 12));
    if (run_with_state(job, root, "").status == 0) {
        promise(job, true);
    }
    recorder_cancel_faults();
    run_to_the_end(job, root, "");
}
const struct workload command_run_with_faults = {"command_run_with_faults", run_with_faults, check,
                                                 resume};

/* Going back cuts outputs that the later checkpoints had counted on. */
static void rewind_a_run(const char *root, uint64_t seed)
{
    const struct job *job = prepare_job(root, 5, &seed);
    run_to_the_end(job, root, "");
    promise(job, false);
    run_to_the_end(job, root, "--from-checkpoint 1");
}
const struct workload command_rewind = {"command_rewind", rewind_a_run, check, resume};
