#include "timers/host.h"

void host_start(struct host *host)
{
    if (host->directory == NULL) {
        host->directory = test_directory();
    }
    host->pool = open_pool(host->memory_bytes, host->pool_flags);
    sill_store_options store_options = SILL_STORE_OPTIONS_INIT;
    store_options.group_count = host->group_count;
    OK(sill_store_open(host->pool, host->directory, &store_options, &host->store, &test_error));
    sill_timers_options options = SILL_TIMERS_OPTIONS_INIT;
    options.lateness = host->lateness;
    OK(sill_timers_open(host->store, "timers", &options, &host->timers, &test_error));
}

void host_stop(struct host *host)
{
    sill_timer_page_free(&host->page);
    sill_timers_close(host->timers);
    sill_store_close(host->store);
    sill_pool_close(host->pool);
}

size_t host_fire(struct host *host, sill_clock clock, int64_t now, uint32_t timers_max)
{
    OK(sill_timers_fire(host->timers, clock, now, timers_max, &host->page, &test_error));
    return host->page.count;
}

uint64_t host_entries(struct host *host)
{
    uint64_t entries = 0;
    sill_table *table;
    for (size_t i = 0; sill_store_table_at(host->store, i, &table, &test_error) == SILL_OK; i++) {
        entries += count_rows(table);
    }
    return entries;
}
