/* The Nth allocation or file call fails, once or for good, in short scenes that cover the store's
 * API. The failure must be named, leave the state as documented and every acknowledged checkpoint
 * whole, and be forgotten once its cause is gone. */
#include "faults/host.h"

struct scene {
    const char *name;
    const step *before; /* Out of the fault's reach. */
    const step *steps;
    uint32_t pool_flags;
};

static const struct scene scenes[] = {
    {"a new store", STEPS(NULL),
     STEPS(step_open, step_write, step_set_metadata, step_read, step_checkpoint),
     SILL_POOL_NO_WORKERS},
    {"reading", STEPS(step_open, step_write, step_checkpoint, step_write, step_checkpoint),
     STEPS(step_open, step_write, step_open_view, step_delete_range, step_read_view),
     SILL_POOL_NO_WORKERS},
    {"merging", STEPS(step_open, step_write, step_checkpoint, step_write, step_spill, step_write),
     STEPS(step_delete_range, step_purge, step_spill, step_settle, step_drop_table,
           step_checkpoint),
     SILL_POOL_NO_WORKERS},
    {"over the budget", STEPS(step_open), STEPS(step_write_large, step_checkpoint, step_read),
     SILL_POOL_NO_WORKERS},
    {"checkpoints", STEPS(step_open, step_write, step_checkpoint, step_write),
     STEPS(step_begin, step_purge, step_checkpoint, step_finish, step_restore_oldest,
           step_set_metadata, step_checkpoint, step_commit, step_inspect),
     SILL_POOL_NO_WORKERS},
    {"exporting", STEPS(step_open, step_write, step_checkpoint),
     STEPS(step_export, step_set_metadata, step_checkpoint, step_export), SILL_POOL_NO_WORKERS},
    {"importing", STEPS(step_open, step_write, step_checkpoint, step_write, step_checkpoint),
     STEPS(step_import), SILL_POOL_NO_WORKERS},
    {"rescaling", STEPS(step_open, step_write, step_checkpoint, step_write, step_checkpoint),
     STEPS(step_import_half), SILL_POOL_NO_WORKERS},
    {"dumping", STEPS(step_open, step_write, step_checkpoint, step_write, step_checkpoint),
     STEPS(step_dump_and_load), SILL_POOL_NO_WORKERS},
    {"verifying", STEPS(step_open, step_write, step_checkpoint, step_write, step_checkpoint),
     STEPS(step_verify, step_commit), SILL_POOL_NO_WORKERS},
    {"with a worker", STEPS(NULL),
     STEPS(step_open, step_write, step_begin, step_write_large, step_finish, step_delete_range,
           step_checkpoint, step_commit, step_settle, step_read),
     0},
};

static const enum trouble troubles[] = {NO_MEMORY,    IO_ERROR,       NO_SPACE,   NO_DESCRIPTORS,
                                        INTERRUPTION, SHORT_TRANSFER, FAILED_SYNC};

static void expect_nothing_lost(struct host *host)
{
    shelter_enter();
    if (host->store != NULL) {
        REQUIRE(lists_history(host->store, &host->history), "the kept checkpoints have changed");
        OK(step_read(host));
    }
    if (host->history.count > 0) {
        OK(step_inspect(host));
    }
    shelter_leave();
}

/* A manifest or a catalog is written anew from memory. Runs and names cannot be. */
static bool sync_has_lost_state(const struct host *host)
{
    const char *path = fault_failed_sync();
    const char *name = strstr(path, "/store");
    return name != NULL && host->store != NULL &&
           (strcmp(name, "/store") == 0 || strstr(name, ".run") != NULL);
}

/* What a host does once the cause is gone. It need not restore unless it is told to. */
static void recover(struct host *host, const struct sweep *sweep)
{
    fault_lift();
    if (host->store != NULL && host_is_refused_writes(host)) {
        REQUIRE(sweep->trouble != NO_MEMORY, "a lack of memory has stopped the store");
        sweep_expect_failure(sweep, step_write(host));
        OK(step_restore_current(host));
    }
}

static void play(struct host *host, const struct sweep *sweep, const step *steps)
{
    bool failed = false;
    for (; *steps != NULL && (host->store != NULL || *steps == step_open); steps++) {
        const sill_status status = (*steps)(host);
        if (status == SILL_OK) {
            REQUIRE(failed || !sync_has_lost_state(host), "a failed sync went unreported");
            continue;
        }
        sweep_expect_failure(sweep, status);
        if (!failed) {
            REQUIRE(!sync_has_lost_state(host) || host_is_refused_writes(host),
                    "writes go on after a failed sync of %s", fault_failed_sync());
            expect_nothing_lost(host);
        }
        failed = true;
        if (!sweep->for_good) {
            recover(host, sweep);
            OK((*steps)(host));
        }
    }
}

static void expect_no_stray_files(struct host *host)
{
    OK(step_settle(host));
    REQUIRE(count_files(host->directory.text, ".run") == store_stats(host->store).files &&
                count_files(host->directory.text, ".manifest") == host->history.count,
            "files that nothing needs were left");
}

static void play_scene(const struct sweep *sweep, const char *directory)
{
    const struct scene *scene = sweep->argument;
    struct host *host = host_new(directory, scene->pool_flags, 1);
    host->pool_options.open_files_max = 2;
    shelter_enter();
    host_run(host, scene->before);
    shelter_leave();

    play(host, sweep, scene->steps);
    recover(host, sweep);
    if (host->store == NULL) {
        OK(step_open(host));
    }
    host_run(host, STEPS(step_write, step_checkpoint, step_open, step_inspect));
    if (scene->pool_flags == SILL_POOL_NO_WORKERS) {
        expect_no_stray_files(host);
    }
    host_free(host);
}

START_TEST(a_failed_call_loses_nothing)
{
    const size_t index = (size_t)_i;
    const struct scene *scene = &scenes[index / 2 / COUNT_OF(troubles)];
    sweep_run(&(struct sweep){.name = scene->name,
                              .trouble = troubles[index / 2 % COUNT_OF(troubles)],
                              .for_good = index % 2 == 1,
                              .has_worker = scene->pool_flags == 0,
                              .workload = play_scene,
                              .argument = scene});
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("faults in a store");
    const int sweeps = 2 * COUNT_OF(troubles);
    for (int scene = 0; scene < (int)COUNT_OF(scenes); scene++) {
        tcase_add_loop_test(test_case(suite, scenes[scene].name), a_failed_call_loses_nothing,
                            scene * sweeps, (scene + 1) * sweeps);
    }
    return suite;
}
