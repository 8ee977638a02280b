/* Runs the sill binary as a user would, each test in a folder of its own.
 *
 * A command line is a printf format, split at spaces. Any run that a signal ends fails the test,
 * unless the test sent SIGKILL. */
#ifndef TESTS_CLI_HARNESS_H
#define TESTS_CLI_HARNESS_H

#include <stdio.h>
#include <sys/types.h>

#include "support/support.h"

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))

enum {
    KILLED = -1
};

/* Its strings are valid until the next run ends. */
struct ending {
    int status; /* The exit status, or KILLED. */
    const char *out;
    const char *err;
    uint64_t peak_rss_bytes;
};

/* Its standard input is a pipe, written through `input`. */
struct child {
    pid_t pid;
    FILE *input;
};

/* A case whose tests each start in a new folder, with the demo's data as flights.csv.gz. */
TCase *cli_case(Suite *suite, const char *name);

/* Standard output goes to `output_fd`; with -1, into the ending. */
struct child child_start(int output_fd, const char *format, ...) PRINTF_LIKE(2);
/* Children that start from now on have this as standard error; with -1, the ending has it again. */
void child_redirect_messages(int fd);
void child_send(struct child *child, const char *input);
bool child_has_ended(const struct child *child);
/* Leaves the pipe open until the child is gone. */
struct ending child_wait(struct child *child);
/* Closes the pipe first. */
struct ending child_finish(struct child *child);

struct ending sill(const char *format, ...) PRINTF_LIKE(1);
struct ending sill_piped(const char *input, const char *format, ...) PRINTF_LIKE(2);

/* Requires the exit status, and `message` somewhere on standard error. Returns the ending. */
#define ENDS(status, message, ending) require_ending(status, message, ending, __LINE__)
#define SUCCEEDS(ending) ENDS(0, "", ending)
struct ending require_ending(int status, const char *message, struct ending ending, int line);
/* Requires `part` somewhere on standard output. */
#define SHOWS(ending, part) require_shown(ending, part, __LINE__)
void require_shown(struct ending ending, const char *part, int line);

/* Requires a script for sh to succeed. In it, $SILL is the command. */
void require_shell(const char *script);

FILE *file_create(const char *path);
void file_close(FILE *file);
void file_write(const char *path, const char *contents);
void file_append_gzip(const char *path, const char *contents);
/* `contents` is UTF-8. */
void file_write_encoded(const char *path, const char *contents, const char *encoding);
/* Terminated. The caller frees it. */
char *file_read(const char *path);
uint64_t file_size(const char *path);
void require_file_holds(const char *path, const char *contents);
void require_same_files(const char *path, const char *other_path);
uint64_t folder_size(const char *path);

/* Writes columns at, user and amount: `rows` events a second apart but up to a minute out of order,
 * over `keys` users, with amounts that have three decimals. */
void write_events(const char *path, uint64_t seed, int rows, int keys);

/* The current checkpoint of a store that may be in use, or 0 if it has none. */
int64_t current_checkpoint(const char *folder);
/* Returns once that is at least `id`, or the child has ended. */
void await_checkpoint(const struct child *child, const char *folder, int64_t id);
/* A long run that has a checkpoint in "state", and drops each for the next. */
struct child start_hasty_writer(void);
void sleep_us(uint64_t duration_us);

/* Sets the zone of the C library here, and in the children, which must take no notice of it. */
void use_zone(const char *name);

#endif
