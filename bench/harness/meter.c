#include "meter.h"

#include "directory.h"
#include "fail.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define SECOND_NS UINT64_C(1000000000)
#define SAMPLE_INTERVAL_NS UINT64_C(10000000)

static uint64_t clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * SECOND_NS + (uint64_t)now.tv_nsec;
}

uint64_t meter_now_ns(void)
{
    return clock_ns(CLOCK_MONOTONIC);
}

static struct timespec as_timespec(uint64_t time_ns)
{
    return (struct timespec){(time_t)(time_ns / SECOND_NS), (long)(time_ns % SECOND_NS)};
}

void meter_sleep_until(uint64_t time_ns)
{
    const struct timespec until = as_timespec(time_ns);
    while (meter_now_ns() < time_ns) {
        (void)clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
    }
}

struct memory meter_memory(void)
{
    char line[256];
    FILE *file = fopen("/proc/self/statm", "re");
    if (file == NULL || fgets(line, sizeof line, file) == NULL) {
        bench_fail("cannot read /proc/self/statm");
    }
    (void)fclose(file);
    /* In pages: all that is mapped, what is resident of that, and what files back of that. */
    char *rest = line;
    (void)strtoull(rest, &rest, 10);
    const uint64_t resident = strtoull(rest, &rest, 10);
    const uint64_t file_backed = strtoull(rest, &rest, 10);
    const uint64_t page_size = (uint64_t)sysconf(_SC_PAGESIZE);
    return (struct memory){
        .anonymous_bytes = (resident - file_backed) * page_size,
        .resident_bytes = resident * page_size,
    };
}

/* Counts pages as they are dirtied, by write calls or through a mapping. */
static uint64_t written_bytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (uint64_t)usage.ru_oublock * S_BLKSIZE;
}

static void raise_peak(uint64_t *peak, uint64_t sample)
{
    if (sample > *peak) {
        *peak = sample;
    }
}

static void sample(struct meter *meter)
{
    const struct memory memory = meter_memory();
    raise_peak(&meter->memory_peak.anonymous_bytes, memory.anonymous_bytes);
    raise_peak(&meter->memory_peak.resident_bytes, memory.resident_bytes);
    raise_peak(&meter->disk_bytes_peak, directory_disk_bytes(meter->directory));
}

static void *sample_until_stopped(void *argument)
{
    struct meter *meter = argument;
    struct timespec next;
    do {
        sample(meter);
        next = as_timespec(meter_now_ns() + SAMPLE_INTERVAL_NS);
    } while (sem_clockwait(&meter->stop, CLOCK_MONOTONIC, &next) != 0);
    meter->sampler_cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    return NULL;
}

void meter_start(struct meter *meter, const char *directory, struct memory baseline)
{
    *meter = (struct meter){.directory = directory, .baseline = baseline, .memory_peak = baseline};
    meter->start.written_bytes = written_bytes();
    meter->start.cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    if (sem_init(&meter->stop, 0, 0) != 0 ||
        pthread_create(&meter->sampler, NULL, sample_until_stopped, meter) != 0) {
        bench_fail("cannot start the thread that samples memory and disk");
    }
    meter->start.wall_ns = meter_now_ns();
}

struct usage meter_stop(struct meter *meter)
{
    const uint64_t wall_ns = meter_now_ns() - meter->start.wall_ns;
    sem_post(&meter->stop);
    pthread_join(meter->sampler, NULL);
    sem_destroy(&meter->stop);
    const uint64_t cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID) - meter->start.cpu_ns;
    sample(meter);
    const struct memory peak = meter->memory_peak;
    return (struct usage){
        .wall_ns = wall_ns,
        .cpu_ns = cpu_ns - meter->sampler_cpu_ns,
        .written_bytes = written_bytes() - meter->start.written_bytes,
        .disk_bytes_peak = meter->disk_bytes_peak,
        .memory_peak.anonymous_bytes = peak.anonymous_bytes - meter->baseline.anonymous_bytes,
        .memory_peak.resident_bytes = peak.resident_bytes - meter->baseline.resident_bytes,
    };
}
