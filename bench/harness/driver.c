#include "driver.h"

#include "directory.h"
#include "fail.h"

#include <pthread.h>

struct driver {
    const struct job *job;
    const char *directory;
    void *store;
    size_t oldest_window; /* The start of the next one to fire. */
    int64_t checkpoint_id;
    bool finishing;
    pthread_t finisher;
    struct outcome outcome;
};

static void evict_if_asked(const struct driver *driver)
{
    if (driver->job->evict) {
        directory_evict(driver->directory);
    }
}

static void *finish_checkpoint(void *argument)
{
    const struct driver *driver = argument;
    driver->job->adapter->finish_checkpoint(driver->store, driver->checkpoint_id);
    evict_if_asked(driver);
    return NULL;
}

static void await_checkpoint(struct driver *driver)
{
    if (driver->finishing) {
        pthread_join(driver->finisher, NULL);
        driver->finishing = false;
    }
}

/* One at a time, as in an engine. Returns for how long it stopped the stream. */
static uint64_t checkpoint(struct driver *driver)
{
    const uint64_t start_ns = meter_now_ns();
    await_checkpoint(driver);
    driver->job->adapter->begin_checkpoint(driver->store, ++driver->checkpoint_id);
    if (pthread_create(&driver->finisher, NULL, finish_checkpoint, driver) != 0) {
        bench_fail("cannot start a thread");
    }
    driver->finishing = true;
    if (driver->job->blocking_checkpoints) {
        await_checkpoint(driver);
    }
    return meter_now_ns() - start_ns;
}

static void drain(struct driver *driver)
{
    await_checkpoint(driver);
    driver->job->adapter->drain(driver->store);
}

static void fire_oldest_window(struct driver *driver)
{
    const struct adapter *adapter = driver->job->adapter;
    struct outcome *outcome = &driver->outcome;
    evict_if_asked(driver);

    const uint64_t start_ns = meter_now_ns();
    adapter->scan(driver->store, (int64_t)driver->oldest_window, &outcome->digest);
    adapter->purge(driver->store, (int64_t)driver->oldest_window);
    const uint64_t elapsed_ns = meter_now_ns() - start_ns;

    outcome->fire_ns += elapsed_ns;
    if (elapsed_ns > outcome->fire_ns_max) {
        outcome->fire_ns_max = elapsed_ns;
    }
    driver->oldest_window += driver->job->workload->window_events;
}

/* Fires the windows that no event from `position` on can fall into. */
static void fire_complete_windows(struct driver *driver, size_t position)
{
    const struct workload *workload = driver->job->workload;
    const size_t lifetime = workload->window_events + workload_delay(workload);
    while (workload->window_events > 0 && driver->oldest_window < workload->events &&
           (driver->oldest_window + lifetime <= position || position == workload->events)) {
        fire_oldest_window(driver);
    }
}

static void preload(struct driver *driver, const struct events *events)
{
    for (size_t position = 0; position < events->count; position += BATCH_EVENTS) {
        const struct events batch = events_slice(events, position, BATCH_EVENTS);
        driver->job->adapter->write(driver->store, &batch);
    }
    (void)checkpoint(driver);
    drain(driver);
}

static void play(struct driver *driver, const struct events *events)
{
    const struct workload *workload = driver->job->workload;
    const struct adapter *adapter = driver->job->adapter;
    size_t next_checkpoint = workload->checkpoint_events / 2;
    for (size_t position = 0; position < events->count;) {
        const struct events batch = events_slice(events, position, BATCH_EVENTS);
        if (workload->access == ACCESS_GET_PUT) {
            adapter->read(driver->store, &batch, &driver->outcome.digest);
        }
        adapter->write(driver->store, &batch);
        position += batch.count;

        fire_complete_windows(driver, position);
        if (position >= next_checkpoint) {
            driver->outcome.checkpoint_ns += checkpoint(driver);
            next_checkpoint += workload->checkpoint_events;
        }
    }
    drain(driver);
}

struct outcome driver_run(const struct job *job, const char *directory)
{
    const struct workload *workload = job->workload;
    const struct events preloaded = events_slice(job->events, 0, workload->preloaded_keys);
    const struct events timed = events_slice(job->events, preloaded.count, workload->events);
    const struct memory baseline = meter_memory();

    struct driver driver = {.job = job, .directory = directory};
    driver.store = job->adapter->open(workload, directory);
    if (preloaded.count > 0) {
        preload(&driver, &preloaded);
    }

    struct meter meter;
    meter_start(&meter, directory, baseline);
    play(&driver, &timed);
    driver.outcome.usage = meter_stop(&meter);

    /* State without windows never fires. Read it off the clock, to show that it is all there. */
    if (workload->window_events == 0) {
        job->adapter->scan(driver.store, 0, &driver.outcome.digest);
    }
    job->adapter->close(driver.store);
    return driver.outcome;
}
