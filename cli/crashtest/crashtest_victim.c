#include "crashtest_victim.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    FUSE_STEPS_MAX = 80,
    FUSE_DOUBLINGS = 12,
    FUSE_NS_MIN = 4000,
};

/* In memory that outlives the victim. */
struct shared {
    _Atomic uint64_t steps;
    _Atomic uint64_t spills;
    _Atomic uint64_t merges;
};

struct victim {
    struct model model;
    sill_store *store;
    sill_table *tables[MODEL_TABLES];
    sill_checkpoint *begun[MODEL_BEGUN_MAX];
    sill_error error;
};

/* Calls take from microseconds to many milliseconds, so fuses spread over as many magnitudes. */
struct plan plan_of(uint64_t round_seed)
{
    uint64_t *random = &round_seed;
    struct plan plan = {.steps_seed = random_next(random)};
    plan.has_worker = random_below(random, 4) > 0;
    plan.fuse_step = random_below(random, 6) > 0 ? random_below(random, FUSE_STEPS_MAX) : 0;
    const uint64_t shortest_ns = (uint64_t)FUSE_NS_MIN << random_below(random, FUSE_DOUBLINGS);
    plan.fuse_ns = shortest_ns + random_below(random, shortest_ns);
    return plan;
}

enum outcome verdict_of(sill_status status, const sill_error *error)
{
    if (outcome_of(status, error) == SUCCESS) {
        return SUCCESS;
    }
    const bool lacks_means = status == SILL_NO_MEMORY || status == SILL_IO || status == SILL_FULL;
    return lacks_means ? FAILURE : DAMAGED_STORE;
}

/* The kernel sends the signal, so it strikes on time even if the parent gets no processor. */
static enum outcome light_fuse(uint64_t length_ns)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    const struct itimerspec fuse = {.it_value.tv_nsec = (long)length_ns};
    timer_t timer;
    if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0 ||
        timer_settime(timer, 0, &fuse, NULL) != 0) {
        return FAIL_ERRNO("set", "a timer");
    }
    return SUCCESS;
}

static sill_status open_tables(struct victim *victim)
{
    sill_status status = SILL_OK;
    for (size_t i = 0; i < MODEL_TABLES && status == SILL_OK; i++) {
        status = sill_table_open(victim->store, model_tables[i].name, &model_tables[i].options,
                                 &victim->tables[i], &victim->error);
    }
    return status;
}

static enum outcome open_store(struct victim *victim, const char *folder, bool has_worker)
{
    sill_error *error = &victim->error;
    sill_pool_options pool_options = SILL_POOL_OPTIONS_INIT;
    pool_options.memory_bytes = SILL_MEMORY_BYTES_MIN;
    pool_options.flags = has_worker ? 0 : SILL_POOL_NO_WORKERS;
    sill_pool *pool = NULL;
    TRY(verdict_of(sill_pool_open(&pool_options, &pool, error), error));
    sill_store_options options = SILL_STORE_OPTIONS_INIT;
    options.group_count = MODEL_GROUPS;
    TRY(verdict_of(sill_store_open(pool, folder, &options, &victim->store, error), error));
    return verdict_of(open_tables(victim), error);
}

static sill_status write_batch(struct victim *victim, const struct step *step)
{
    const bool combines = model_tables[step->table].options.rule == SILL_RULE_COMBINE;
    sill_op ops[STEP_WRITES];
    struct partial partials[STEP_WRITES];
    for (size_t i = 0; i < STEP_WRITES; i++) {
        const struct write *write = &step->writes[i];
        ops[i] = (sill_op){.address = {.key = {&write->key, sizeof write->key},
                                       .time = write->time,
                                       .group = write->key % MODEL_GROUPS},
                           .value = write->item,
                           .kind = (uint16_t)write->kind};
        if (combines) {
            partials[i] = partial_of(write->item);
            ops[i].value = (sill_bytes){&partials[i], sizeof partials[i]};
        }
    }
    return sill_table_apply(victim->tables[step->table], ops, STEP_WRITES, NULL, &victim->error);
}

static sill_checkpoint *take_begun(struct victim *victim, size_t index)
{
    sill_checkpoint *taken = victim->begun[index];
    for (size_t i = index + 1; i < victim->model.begun_count; i++) {
        victim->begun[i - 1] = victim->begun[i];
    }
    return taken;
}

static sill_status restore(struct victim *victim, int64_t id)
{
    const sill_status status = sill_store_restore(victim->store, id, 0, &victim->error);
    for (size_t i = 0; i < victim->model.begun_count; i++) {
        sill_checkpoint_cancel(victim->begun[i]);
    }
    return status == SILL_OK ? open_tables(victim) : status;
}

static sill_status perform(struct victim *victim, const struct step *step)
{
    sill_table *table = victim->tables[step->table];
    sill_error *error = &victim->error;
    sill_range range = SILL_RANGE_ALL;
    switch (step->kind) {
    case STEP_WRITE:
        return write_batch(victim, step);
    case STEP_DELETE_RANGE:
        range.time_first = range.time_last = step->number;
        return sill_table_delete_range(table, &range, error);
    case STEP_PURGE:
        return sill_table_purge(table, step->number, error);
    case STEP_SPILL:
        return sill_store_spill(victim->store, error);
    case STEP_SETTLE:
        return sill_store_settle(victim->store, error);
    case STEP_BEGIN:
        return sill_checkpoint_begin(victim->store, step->number,
                                     (sill_bytes){&step->mark, sizeof step->mark},
                                     &victim->begun[step->begun], error);
    case STEP_FINISH:
        return sill_checkpoint_finish(take_begun(victim, step->begun), NULL, error);
    case STEP_CANCEL:
        sill_checkpoint_cancel(take_begun(victim, step->begun));
        return SILL_OK;
    case STEP_COMMIT:
        return sill_store_commit(victim->store, step->number, error);
    default:
        return restore(victim, step->number);
    }
}

static enum outcome acknowledge(struct victim *victim, const struct step *step,
                                struct shared *shared)
{
    shared->steps++;
    model_take(&victim->model, step);
    sill_store_stats stats = SILL_STORE_STATS_INIT;
    TRY(verdict_of(sill_store_get_stats(victim->store, &stats, &victim->error), &victim->error));
    shared->spills = stats.spills;
    shared->merges = stats.merges;
    return SUCCESS;
}

/* Returns only on a failure, and closes nothing. */
static enum outcome work_until_killed(struct victim *victim, const char *folder,
                                      const struct plan *plan, struct shared *shared)
{
    uint64_t random = plan->steps_seed;
    struct step step = {.kind = STEP_OPEN};
    for (;;) {
        TRY(shared->steps == plan->fuse_step ? light_fuse(plan->fuse_ns) : SUCCESS);
        TRY(step.kind == STEP_OPEN ? open_store(victim, folder, plan->has_worker)
                                   : verdict_of(perform(victim, &step), &victim->error));
        TRY(acknowledge(victim, &step, shared));
        model_choose(&victim->model, &random, &step);
    }
}

static enum outcome await_death(pid_t pid)
{
    int status = 0;
    while (waitpid(pid, &status, 0) < 0) {
        if (errno != EINTR) {
            return FAIL_ERRNO("wait for", "the writer");
        }
    }
    if (!WIFSIGNALED(status)) {
        return WEXITSTATUS(status) == FAILURE ? FAILURE : DAMAGED_STORE;
    }
    if (WTERMSIG(status) != SIGKILL) {
        return FAIL(DAMAGED_STORE, "the writer died of signal %d, not the kill", WTERMSIG(status));
    }
    return SUCCESS;
}

static enum outcome fork_victim(const char *folder, const struct model *model,
                                const struct plan *plan, struct shared *shared)
{
    (void)signal(SIGCHLD, SIG_DFL); /* Were it ignored, there would be no status to wait for. */
    const pid_t pid = fork();
    if (pid < 0) {
        return FAIL_ERRNO("start", "a writer");
    }
    if (pid > 0) {
        return await_death(pid);
    }
    struct victim *victim = allocate(1, sizeof *victim);
    victim->model = *model;
    _exit((int)work_until_killed(victim, folder, plan, shared));
}

enum outcome victim_run(const char *folder, const struct model *model, const struct plan *plan,
                        struct last_words *words)
{
    struct shared *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        return FAIL_ERRNO("map", "memory");
    }
    const enum outcome outcome = fork_victim(folder, model, plan, shared);
    *words = (struct last_words){shared->steps, shared->spills, shared->merges};
    munmap(shared, sizeof *shared);
    return outcome;
}
