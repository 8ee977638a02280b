#include "source.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "common/signals.h"

enum {
    RAW_SIZE = 64 * 1024,
    QUIET_PIPE_MS = 100,
    GZIP_ONLY_WINDOW_BITS = 16 + MAX_WBITS
};

static const unsigned char gzip_magic[] = {0x1F, 0x8B};

enum packing {
    PACKING_UNKNOWN,
    PACKING_NONE,
    PACKING_GZIP
};

struct source {
    const char *label;
    int fd;
    bool is_regular;
    off_t start; /* Standard input may be a file that has been read in part. */
    enum packing packing;
    bool raw_ended;
    bool inside_member;  /* A gzip file is a series of members, and may end only between them. */
    bool inside_padding; /* Tapes and block devices add zeros after the last. */
    struct hasher *hasher;
    uint64_t raw_size; /* Read or passed over so far. */
    z_stream
        zlib; /* Its next_in and avail_in are the unused part of `raw`, whatever the packing. */
    unsigned char raw[RAW_SIZE];
};

bool source_is_standard_input(const char *path)
{
    return strcmp(path, "-") == 0;
}

const char *source_label(const char *path)
{
    return source_is_standard_input(path) ? "standard input" : path;
}

enum outcome source_open(const char *path, struct source **source)
{
    struct source *opened = allocate(1, sizeof *opened);
    *source = opened;
    opened->label = source_label(path);
    opened->zlib.next_in = opened->raw;
    opened->fd = source_is_standard_input(path) ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    struct stat info;
    if (opened->fd < 0 || fstat(opened->fd, &info) != 0) {
        return FAIL_ERRNO("open", opened->label);
    }
    opened->is_regular = S_ISREG(info.st_mode);
    opened->start = lseek(opened->fd, 0, SEEK_CUR);
    return SUCCESS;
}

void source_close(struct source *source)
{
    if (source == NULL) {
        return;
    }
    if (source->packing == PACKING_GZIP) {
        inflateEnd(&source->zlib);
    }
    if (source->fd > STDIN_FILENO) {
        close(source->fd);
    }
    free(source);
}

void source_hash_into(struct source *source, struct hasher *hasher)
{
    source->hasher = hasher;
}

bool source_has_ended(const struct source *source)
{
    return source->raw_ended && source->zlib.avail_in == 0 && !source->inside_member;
}

uint64_t source_raw_offset(const struct source *source)
{
    return source->raw_size - source->zlib.avail_in;
}

static bool pipe_is_ready(int fd)
{
    struct pollfd wait = {.fd = fd, .events = POLLIN};
    return !signals_stop_requested() && poll(&wait, 1, QUIET_PIPE_MS) > 0;
}

static enum outcome read_raw(struct source *source, void *into, size_t capacity, size_t *size)
{
    *size = 0;
    if (source->raw_ended || (!source->is_regular && !pipe_is_ready(source->fd))) {
        return SUCCESS;
    }
    const ssize_t result = read(source->fd, into, capacity);
    if (result < 0) {
        return errno == EINTR || errno == EAGAIN ? SUCCESS : FAIL_ERRNO("read", source->label);
    }
    /* Ctrl-C also ends the program that feeds the pipe. That must not close every window. */
    source->raw_ended = result == 0 && (source->is_regular || !signals_stop_requested());
    *size = (size_t)result;
    source->raw_size += *size;
    if (source->hasher != NULL) {
        hasher_add(source->hasher, (struct slice){into, *size});
    }
    return SUCCESS;
}

static enum outcome refill_raw(struct source *source)
{
    z_stream *zlib = &source->zlib;
    memmove(source->raw, zlib->next_in, zlib->avail_in);
    zlib->next_in = source->raw;
    size_t size = 0;
    TRY(read_raw(source, source->raw + zlib->avail_in, RAW_SIZE - zlib->avail_in, &size));
    zlib->avail_in += (uInt)size;
    return SUCCESS;
}

static enum outcome recognise_packing(struct source *source)
{
    TRY(refill_raw(source));
    if (source->zlib.avail_in < sizeof gzip_magic) {
        source->packing = source->raw_ended ? PACKING_NONE : PACKING_UNKNOWN;
    } else if (memcmp(source->raw, gzip_magic, sizeof gzip_magic) != 0) {
        source->packing = PACKING_NONE;
    } else if (inflateInit2(&source->zlib, GZIP_ONLY_WINDOW_BITS) == Z_OK) {
        source->packing = PACKING_GZIP;
    } else {
        return FAIL(FAILURE, "cannot unpack %s: zlib did not start", source->label);
    }
    return SUCCESS;
}

static enum outcome read_plain(struct source *source, char *into, size_t capacity, size_t *size)
{
    z_stream *zlib = &source->zlib;
    if (zlib->avail_in == 0) {
        return read_raw(source, into, capacity, size);
    }
    *size = zlib->avail_in < capacity ? zlib->avail_in : capacity;
    memcpy(into, zlib->next_in, *size);
    zlib->next_in += *size;
    zlib->avail_in -= (uInt)*size;
    return SUCCESS;
}

static enum outcome pass_padding(struct source *source)
{
    z_stream *zlib = &source->zlib;
    for (; zlib->avail_in > 0 && *zlib->next_in == 0; zlib->avail_in--, zlib->next_in++) {
        source->inside_padding = true;
    }
    return source->inside_padding && zlib->avail_in > 0
               ? FAIL(FAILURE, "%s: the gzip data is damaged (more follows a stretch of zeros)",
                      source->label)
               : SUCCESS;
}

/* Unpacks from the raw bytes at hand, until it has something or they are used up. */
static enum outcome unpack(struct source *source, char *into, size_t capacity, size_t *size)
{
    z_stream *zlib = &source->zlib;
    zlib->next_out = (Bytef *)into;
    zlib->avail_out = (uInt)capacity;
    do {
        TRY(source->inside_member ? SUCCESS : pass_padding(source));
        source->inside_member |= zlib->avail_in > 0;
        const int status = inflate(zlib, Z_NO_FLUSH);
        if (status == Z_STREAM_END) {
            source->inside_member = false;
            inflateReset(zlib);
        } else if (status != Z_OK && status != Z_BUF_ERROR) {
            return FAIL(FAILURE, "%s: the gzip data is damaged (%s)", source->label,
                        zlib->msg != NULL ? zlib->msg : zError(status));
        }
        *size = capacity - zlib->avail_out;
    } while (*size == 0 && zlib->avail_in > 0);
    return SUCCESS;
}

static enum outcome read_gzip(struct source *source, char *into, size_t capacity, size_t *size)
{
    TRY(unpack(source, into, capacity, size));
    if (*size > 0) {
        return SUCCESS;
    }
    if (source->raw_ended && source->inside_member) {
        return FAIL(FAILURE, "%s: the gzip data is cut off before its end", source->label);
    }
    TRY(refill_raw(source));
    return unpack(source, into, capacity, size);
}

enum outcome source_read(struct source *source, char *into, size_t capacity, size_t *size)
{
    *size = 0;
    if (source->packing == PACKING_UNKNOWN) {
        TRY(recognise_packing(source));
    }
    if (source->packing == PACKING_GZIP) {
        return read_gzip(source, into, capacity, size);
    }
    return source->packing == PACKING_NONE ? read_plain(source, into, capacity, size) : SUCCESS;
}

enum outcome source_skip(struct source *source, uint64_t size)
{
    char discarded[RAW_SIZE];
    while (size > 0 && !source_has_ended(source)) {
        if (source->packing == PACKING_NONE && source->zlib.avail_in == 0) {
            source->raw_size += size;
            const bool moved = lseek(source->fd, (off_t)size, SEEK_CUR) >= 0;
            return moved ? SUCCESS : FAIL_ERRNO("seek in", source->label);
        }
        if (signals_stop_requested()) {
            return FAIL(FAILURE, "stopped while finding the place in %s", source->label);
        }
        size_t skipped = 0;
        TRY(source_read(source, discarded, size < RAW_SIZE ? size : RAW_SIZE, &skipped));
        size -= skipped;
    }
    return SUCCESS;
}

enum outcome source_rewind(struct source *source)
{
    if (lseek(source->fd, source->start, SEEK_SET) < 0) {
        return FAIL_ERRNO("seek in", source->label);
    }
    if (source->packing == PACKING_GZIP) {
        inflateReset(&source->zlib);
    }
    source->zlib.avail_in = 0;
    source->raw_size = 0;
    source->raw_ended = false;
    source->inside_padding = false;
    source->inside_member = false;
    return SUCCESS;
}
