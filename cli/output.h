/* Where results go. A regular file can be put back exactly as a checkpoint knew it; anything else,
 * such as standard output, is only ever added to. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "digest.h"

struct output {
    const char *path; /* NULL for standard output. */
    const char *label;
    int fd; /* -1 until output_start(). */
    bool is_file;
    bool is_terminal;
    bool has_failed;
    struct digest *digest; /* Of what has been written to a file. */
    struct text pending;   /* Add to it, then call output_flush_if_full(). */
};

/* Changes no file. `path` may be NULL or "-" for standard output. */
void output_init(struct output *output, const char *path);
/* Closes the file without writing what is pending. */
void output_free(struct output *output);

/* Checks that the file starts with the bytes that a checkpoint counted on, to go on after them. */
enum outcome output_adopt(struct output *output, struct fingerprint expected);

/* Opens or makes the file, and cuts off all but what was adopted. With `durable`, its name will
 * survive a power loss. */
enum outcome output_start(struct output *output, bool durable);

static inline bool output_has_started(const struct output *output)
{
    return output->fd >= 0;
}

enum outcome output_flush(struct output *output);

static inline enum outcome output_flush_if_full(struct output *output)
{
    return output->pending.size >= 128 * 1024 ? output_flush(output) : SUCCESS;
}

/* Makes what was flushed durable. Another thread may call it while writing goes on. */
enum outcome output_sync(const struct output *output);

#endif
