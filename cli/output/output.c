#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/status_line.h"

/* How many interruptions in a row a write that makes no progress survives. See signals.h. */
enum {
    INTERRUPTIONS_MAX = 2
};

static const char way_out[] = "put the file back, or remove the --state folder to start again";

void output_init(struct output *output, const char *path)
{
    const bool is_standard = path != NULL && strcmp(path, "-") == 0;
    struct stat info;
    *output = (struct output){
        .is_wanted = path != NULL,
        .path = is_standard ? NULL : path,
        .label = is_standard ? "standard output" : path,
        .fd = -1,
        .is_file =
            path != NULL && !is_standard && (stat(path, &info) != 0 || S_ISREG(info.st_mode)),
        .hasher = hasher_new(),
    };
}

void output_free(struct output *output)
{
    if (output->fd > STDERR_FILENO) {
        close(output->fd);
    }
    hasher_free(output->hasher);
    text_free(&output->pending);
}

enum outcome output_adopt(struct output *output, struct fingerprint expected)
{
    const int fd = open(output->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 && errno == ENOENT) {
        return FAIL(FAILURE,
                    "%s is missing, but the run had written %" PRIu64 " bytes of output; %s",
                    output->path, expected.size, way_out);
    }
    if (fd < 0) {
        return FAIL_ERRNO("open", output->path);
    }
    const enum outcome outcome = hasher_add_file(output->hasher, fd, output->path, expected.size);
    close(fd);
    TRY(outcome);
    const struct fingerprint found = hasher_fingerprint(output->hasher);
    if (found.size < expected.size) {
        return FAIL(FAILURE, "%s has %" PRIu64 " bytes, but the run had written %" PRIu64 "; %s",
                    output->path, found.size, expected.size, way_out);
    }
    if (found.hash != expected.hash) {
        return FAIL(FAILURE, "%s does not hold the output that the run had written; %s",
                    output->path, way_out);
    }
    return SUCCESS;
}

static enum outcome sync_folder_of(const char *path)
{
    char *resolved = realpath(path, NULL);
    const int fd = resolved != NULL ? open(dirname(resolved), O_RDONLY | O_CLOEXEC) : -1;
    /* EINVAL is a file system that has no way to sync a folder. */
    const bool synced = fd >= 0 && (fsync(fd) == 0 || errno == EINVAL);
    const enum outcome outcome = synced ? SUCCESS : FAIL_ERRNO("sync the folder of", path);
    if (fd >= 0) {
        close(fd);
    }
    free(resolved);
    return outcome;
}

enum outcome output_open(struct output *output)
{
    if (!output->is_wanted) {
        return SUCCESS;
    }
    output->fd = output->path == NULL ? STDOUT_FILENO
                                      : open(output->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (output->fd < 0) {
        return FAIL_ERRNO("write to", output->label);
    }
    struct stat info;
    output->never_waits = fstat(output->fd, &info) == 0 && S_ISREG(info.st_mode);
    output->is_terminal = isatty(output->fd);
    return SUCCESS;
}

/* A device, such as a terminal or /dev/null, can be shared. */
bool output_collides(const struct output *output, const struct output *other)
{
    struct stat mine;
    struct stat theirs;
    return output->is_wanted && other->is_wanted && fstat(output->fd, &mine) == 0 &&
           fstat(other->fd, &theirs) == 0 && !S_ISCHR(mine.st_mode) &&
           mine.st_dev == theirs.st_dev && mine.st_ino == theirs.st_ino;
}

/* A file of the right length is not even touched. */
enum outcome output_cut_back(const struct output *output, bool durable)
{
    if (!output->is_file) {
        return SUCCESS;
    }
    const off_t size = (off_t)hasher_fingerprint(output->hasher).size;
    if (lseek(output->fd, 0, SEEK_END) != size &&
        (ftruncate(output->fd, size) != 0 || lseek(output->fd, size, SEEK_SET) != size)) {
        return FAIL_ERRNO("cut back", output->path);
    }
    return durable ? sync_folder_of(output->path) : SUCCESS;
}

/* Also waits for a pipe that whoever made it left non-blocking. */
static ssize_t write_some(int fd, struct slice bytes)
{
    struct pollfd wait = {.fd = fd, .events = POLLOUT};
    ssize_t written = 0;
    do {
        written = write(fd, bytes.data, bytes.size);
    } while (written < 0 && errno == EAGAIN && poll(&wait, 1, -1) > 0);
    return written;
}

static enum outcome write_all(const struct output *output, struct slice bytes)
{
    int interruptions = 0;
    while (bytes.size > 0) {
        const ssize_t written = write_some(output->fd, bytes);
        if (written >= 0) {
            bytes = (struct slice){bytes.data + written, bytes.size - (size_t)written};
            interruptions = 0;
        } else if (errno == EPIPE) {
            return FAIL(FAILURE, "%s was closed before the run finished", output->label);
        } else if (errno != EINTR) {
            return FAIL_ERRNO("write to", output->label);
        } else if (++interruptions > INTERRUPTIONS_MAX) {
            return FAIL(FAILURE, "stopped while nothing was reading %s", output->label);
        }
    }
    return SUCCESS;
}

static enum outcome emit(struct output *output, struct slice bytes)
{
    if (bytes.size > 0 && !output->never_waits) {
        status_line_erase(); /* A pipe may lead to the terminal too. */
    }
    output->has_failed = output->has_failed || write_all(output, bytes) != SUCCESS;
    if (output->is_file) {
        hasher_add(output->hasher, bytes);
    }
    return output->has_failed ? FAILURE : SUCCESS;
}

enum outcome output_flush(struct output *output)
{
    const struct slice bytes = text_slice(&output->pending);
    output->pending.size = 0;
    return emit(output, bytes);
}

enum outcome output_write(struct output *output, struct slice bytes)
{
    if (bytes.size >= OUTPUT_PENDING_SIZE_MAX) {
        TRY(output_flush(output));
        return emit(output, bytes);
    }
    text_add(&output->pending, bytes);
    return output_flush_if_full(output);
}

enum outcome output_write_whole(const char *path, struct slice bytes)
{
    struct output output;
    output_init(&output, path);
    enum outcome outcome = output_open(&output);
    outcome = outcome == SUCCESS ? output_cut_back(&output, false) : outcome;
    outcome = outcome == SUCCESS ? emit(&output, bytes) : outcome;
    output_free(&output);
    return outcome;
}

enum outcome output_sync(const struct output *output)
{
    if (output->is_file && fdatasync(output->fd) != 0) {
        return FAIL_ERRNO("sync", output->path);
    }
    return SUCCESS;
}
