/* Measures what this process uses over a stretch of time. The kernel keeps no peak of anonymous
 * memory or of a directory's size, so a thread samples them, and may miss a very short spike. */
#ifndef BENCH_METER_H
#define BENCH_METER_H

#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>

struct memory {
    uint64_t anonymous_bytes;
    uint64_t resident_bytes;
};

struct usage {
    uint64_t wall_ns;
    uint64_t cpu_ns; /* Of all threads but the meter's. */
    uint64_t written_bytes;
    uint64_t disk_bytes_peak;
    struct memory memory_peak; /* Above the baseline. */
};

struct meter {
    const char *directory;
    struct memory baseline;
    struct usage start;
    pthread_t sampler;
    sem_t stop;
    /* The sampler's, until it has been joined. */
    struct memory memory_peak;
    uint64_t disk_bytes_peak;
    uint64_t sampler_cpu_ns;
};

uint64_t meter_now_ns(void);
void meter_sleep_until(uint64_t time_ns);
struct memory meter_memory(void);

/* `baseline` is the memory that is not the store's: take it before the store is opened. */
void meter_start(struct meter *meter, const char *directory, struct memory baseline);
struct usage meter_stop(struct meter *meter);

#endif
