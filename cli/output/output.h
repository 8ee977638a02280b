/* One place to write to. A regular file can be put back exactly as a checkpoint knew it; anything
 * else, such as standard output, is only ever added to. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "common/fingerprint.h"

enum {
    OUTPUT_PENDING_SIZE_MAX = 128 * 1024
};

struct output {
    bool is_wanted;   /* If not, add nothing to it; then every call does nothing. */
    const char *path; /* NULL for standard output. */
    const char *label;
    int fd; /* -1 until output_open(). */
    bool is_file;
    bool is_terminal;
    bool never_waits; /* For a reader: it is a regular file, perhaps behind standard output. */
    bool has_failed;
    struct hasher *hasher; /* Of what has been written to a file. */
    struct text pending;   /* Add to it, then call output_flush_if_full(). */
};

/* Changes no file. `path` is "-" for standard output, and NULL for an output that is not wanted. */
void output_init(struct output *output, const char *path);
/* Closes the file without writing what is pending. */
void output_free(struct output *output);

/* Checks that the file starts with the bytes that a checkpoint counted on, to go on after them. */
enum outcome output_adopt(struct output *output, struct fingerprint expected);

/* Opens or makes the file, and leaves its contents alone. */
enum outcome output_open(struct output *output);

/* Whether two open outputs would write over or into each other. */
bool output_collides(const struct output *output, const struct output *other);

/* Cuts off all but what was adopted. With `durable`, the file's name will survive a power loss. */
enum outcome output_cut_back(const struct output *output, bool durable);

enum outcome output_flush(struct output *output);

static inline enum outcome output_flush_if_full(struct output *output)
{
    return output->pending.size >= OUTPUT_PENDING_SIZE_MAX ? output_flush(output) : SUCCESS;
}

/* Adds bytes, and flushes if that is due. Long ones are written without a copy. */
enum outcome output_write(struct output *output, struct slice bytes);

/* Replaces what a file holds with `bytes`. `path` is as for output_init(). */
enum outcome output_write_whole(const char *path, struct slice bytes);

/* Makes what was flushed durable. Another thread may call it while writing goes on. */
enum outcome output_sync(const struct output *output);

#endif
