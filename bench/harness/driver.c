#include "driver.h"

#include "directory.h"
#include "fail.h"
#include "sessions.h"

#include <pthread.h>

struct driver {
    const struct job *job;
    const char *directory;
    void *store;
    size_t oldest_window; /* The start of the next one to fire. */
    int64_t checkpoint_id;
    bool finishing;
    pthread_t finisher;
    struct events room;        /* For the part of a batch that is of one kind. */
    struct row_table sums;     /* Of the sliding window that is firing. */
    struct sessions *sessions; /* NULL unless the workload has them. */
    struct sink sink;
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

static void count_firing(struct outcome *outcome, uint64_t start_ns)
{
    const uint64_t elapsed_ns = meter_now_ns() - start_ns;
    outcome->fire_ns += elapsed_ns;
    if (elapsed_ns > outcome->fire_ns_max) {
        outcome->fire_ns_max = elapsed_ns;
    }
}

static void scan_slices(struct driver *driver, int64_t last)
{
    const struct workload *workload = driver->job->workload;
    struct sink folder = {.sums = &driver->sums};
    for (int64_t slice = workload_first_slice(workload, last); slice <= last;
         slice += (int64_t)workload->window_events) {
        driver->job->adapter->scan(driver->store, slice, &folder);
    }
    for (size_t i = 0; i < driver->sums.count; i++) {
        const uint8_t *row = row_table_row(&driver->sums, i);
        digest_add(&driver->sink.digest, last, row, 0, row + KEY_SIZE, workload->value_size);
    }
    row_table_truncate(&driver->sums, 0);
}

static void fire_oldest_window(struct driver *driver)
{
    const struct workload *workload = driver->job->workload;
    const int64_t window = (int64_t)driver->oldest_window;
    evict_if_asked(driver);

    const uint64_t start_ns = meter_now_ns();
    if (workload->slices == 0) {
        driver->job->adapter->scan(driver->store, window, &driver->sink);
    } else if (workload->access == ACCESS_SUM) {
        scan_slices(driver, window);
    }
    const size_t kept = workload->slices > 0 ? workload->slices - 1 : workload->kept_windows;
    const int64_t expired = window - (int64_t)(kept * workload->window_events);
    if (expired >= 0) {
        driver->job->adapter->purge(driver->store, expired);
    }
    count_firing(&driver->outcome, start_ns);
    driver->oldest_window += workload->window_events;
}

/* Fires what no event from `position` on can change. */
static void fire(struct driver *driver, size_t position)
{
    const struct workload *workload = driver->job->workload;
    const int64_t watermark = workload_watermark(workload, position);
    if (workload->access == ACCESS_SESSIONS || workload->access == ACCESS_TIMERS) {
        const uint64_t start_ns = meter_now_ns();
        if (workload->access == ACCESS_SESSIONS) {
            sessions_fire(driver->sessions, watermark, &driver->sink.digest);
        } else {
            driver->job->adapter->pop(driver->store, watermark, &driver->sink);
        }
        count_firing(&driver->outcome, start_ns);
    } else if (workload->window_events > 0 && workload->access != ACCESS_HISTORY) {
        while (driver->oldest_window < workload->events &&
               (int64_t)(driver->oldest_window + workload->window_events) <= watermark) {
            fire_oldest_window(driver);
        }
    }
}

static void read_kind(struct driver *driver, const struct events *batch, enum event_kind kind,
                      void (*read)(void *, const struct events *, struct digest *))
{
    const struct events selected = events_select(batch, kind, &driver->room);
    read(driver->store, &selected, &driver->sink.digest);
}

static void ingest(struct driver *driver, const struct events *batch)
{
    const struct adapter *adapter = driver->job->adapter;
    switch (driver->job->workload->access) {
    case ACCESS_GET_PUT:
        adapter->read(driver->store, batch, &driver->sink.digest);
        adapter->write(driver->store, batch);
        break;
    case ACCESS_JOIN:
        adapter->write(driver->store, batch);
        adapter->probe(driver->store, batch, &driver->sink.digest);
        break;
    case ACCESS_HISTORY: {
        const struct events writes = events_select(batch, EVENT_WRITE, &driver->room);
        adapter->write(driver->store, &writes);
        read_kind(driver, batch, EVENT_FETCH, adapter->fetch);
        read_kind(driver, batch, EVENT_BROWSE, adapter->browse);
        break;
    }
    case ACCESS_SESSIONS:
        sessions_add(driver->sessions, batch);
        break;
    case ACCESS_SUM:
    case ACCESS_APPEND:
    case ACCESS_TIMERS:
        adapter->write(driver->store, batch);
        if (driver->job->workload->late_share > 0) {
            read_kind(driver, batch, EVENT_LATE, adapter->read);
        }
        break;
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
    const double rate = driver->job->events_per_second;
    const uint64_t first_ns = meter_now_ns();
    size_t next_checkpoint = workload->checkpoint_events / 2;
    for (size_t position = 0; position < events->count;) {
        const struct events batch = events_slice(events, position, BATCH_EVENTS);
        if (rate > 0) {
            meter_sleep_until(first_ns + (uint64_t)((double)position / rate * 1e9));
        }
        const uint64_t start_ns = meter_now_ns();
        ingest(driver, &batch);
        histogram_add(&driver->outcome.ingest, meter_now_ns() - start_ns);
        position += batch.count;

        fire(driver, position);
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
    driver.room = events_allocate(workload, BATCH_EVENTS);
    row_table_init(&driver.sums, KEY_SIZE, KEY_SIZE + workload->value_size);
    if (workload->access == ACCESS_SESSIONS) {
        driver.sessions = sessions_open(workload, job->adapter->sessions, driver.store);
    }
    if (preloaded.count > 0) {
        preload(&driver, &preloaded);
    }

    struct meter meter;
    meter_start(&meter, directory, baseline);
    play(&driver, &timed);
    driver.outcome.usage = meter_stop(&meter);

    /* State without windows never fires. Read it off the clock, to show that it is all there. */
    if (workload->window_events == 0) {
        job->adapter->scan(driver.store, 0, &driver.sink);
    }
    driver.outcome.digest = driver.sink.digest;
    if (driver.sessions != NULL) {
        sessions_close(driver.sessions);
    }
    row_table_free(&driver.sums);
    events_free(&driver.room);
    job->adapter->close(driver.store);
    return driver.outcome;
}
