/* What the operating system says about a store. Unlike the store's own statistics, it cannot share
 * a mistake with the code under test. */
#ifndef TESTS_STORE_SYSTEM_H
#define TESTS_STORE_SYSTEM_H

#include <sys/types.h>

#include "store/fixture.h"

struct path {
    char text[1024];
};
struct path path_in(const char *directory, const char *name);

struct listed_file {
    char name[256];
    uint64_t size;
};

struct listing {
    struct listed_file *files; /* By name. */
    size_t count;
    uint64_t bytes;
};

/* The files whose names end in `suffix`, which may be "". */
struct listing list_files(const char *directory, const char *suffix);
void listing_free(struct listing *listing);
bool listing_has(const struct listing *listing, const char *name);
size_t count_files(const char *directory, const char *suffix);
uint64_t directory_bytes(const char *directory);

sill_buffer read_file(const char *directory, const char *name);
void write_file(const char *directory, const char *name, sill_bytes contents);

void limit_open_files(uint64_t count);
size_t count_open_files(void);
uint64_t anonymous_bytes(void);
uint64_t mapped_run_bytes(void);

/* Runs `work` in a new process, which then dies by SIGKILL with all its handles open. The caller
 * must have no pool open, since threads do not survive a fork. */
pid_t start_doomed_process(void (*work)(void *argument), void *argument);
/* Fails unless the process ends by SIGKILL, its own or the caller's. */
void await_death(pid_t process);

#endif
