#include "window/settings.h"

#include <inttypes.h>
#include <stdio.h>

#include "window/buffers.h"
#include "window/shares.h"

/* The version of everything that the operator stores. */
#define FORMAT_LINE "format 1"

enum {
    SETTINGS_SIZE_MAX = SILL_NAME_SIZE_MAX + 640,
    QUOTED_SIZE_MAX = 200,
};

/* Offsets that differ by whole slides give the same windows. */
static int64_t least_offset(const sill_windows_options *options)
{
    const int64_t slide = options->slide > 0 ? options->slide : options->size;
    const int64_t offset = slide > 0 ? options->offset % slide : 0;
    return offset < 0 ? offset + slide : offset;
}

static const char *say(uint32_t flags, uint32_t flag)
{
    return (flags & flag) != 0 ? "yes" : "no";
}

#define TRIGGER_FORMAT "count %" PRIu64 ", delay %" PRId64 ", period %" PRId64

static void describe(char *text, const sill_windows_options *options,
                     const sill_aggregate *aggregate)
{
    static const char *const kinds[] = {"global", "tumbling", "sliding", "session", "given"};
    static const char *const modes[] = {"accumulating", "discarding", "retracting"};
    (void)snprintf(text, SETTINGS_SIZE_MAX,
                   FORMAT_LINE "\nkind %s\nsize %" PRId64 "\nslide %" PRId64 "\noffset %" PRId64
                               "\ngap %" PRId64 "\nlateness %" PRId64
                               "\nmerge touching %s\nlate before merge %s\nnotices %s"
                               "\nmode %s\nearly " TRIGGER_FORMAT "\nlate " TRIGGER_FORMAT
                               "\naggregate %s\ncommutative %s\nbucket span %" PRId64 "\n",
                   kinds[options->kind], options->size, options->slide, least_offset(options),
                   options->gap, options->lateness,
                   say(options->flags, SILL_SESSIONS_MERGE_TOUCHING),
                   say(options->flags, SILL_SESSIONS_LATE_BEFORE_MERGE),
                   say(options->flags, SILL_SESSIONS_NOTICES), modes[options->mode],
                   options->early.count, options->early.delay, options->early.period,
                   options->late.count, options->late.delay, options->late.period, aggregate->name,
                   say(aggregate->flags, SILL_AGGREGATE_COMMUTATIVE), options->bucket_span);
}

static sill_bytes read_line(struct reader *reader)
{
    const uint8_t *end = memchr(reader->at, '\n', reader->left);
    if (end == NULL) {
        return read_bytes(reader, reader->left);
    }
    const sill_bytes line = read_bytes(reader, (size_t)(end - reader->at));
    read_bytes(reader, 1);
    return line;
}

static int quoted_size(sill_bytes line)
{
    return (int)size_min(line.size, QUOTED_SIZE_MAX);
}

static sill_status refuse(const char *name, sill_bytes stored, sill_bytes given, sill_error *error)
{
    struct reader stored_lines = reader_of(stored);
    struct reader given_lines = reader_of(given);
    if (!bytes_equal(read_line(&stored_lines), read_line(&given_lines))) {
        return error_set(error, SILL_FOREIGN,
                         "the windows \"%s\" are not in " FORMAT_LINE ", which this build reads",
                         name);
    }
    sill_bytes had;
    sill_bytes wanted;
    do {
        had = read_line(&stored_lines);
        wanted = read_line(&given_lines);
    } while (bytes_equal(had, wanted) && stored_lines.left + given_lines.left > 0);
    return error_set(
        error, SILL_INVALID, "the windows \"%s\" were made with \"%.*s\", not \"%.*s\"", name,
        quoted_size(had), (const char *)had.data, quoted_size(wanted), (const char *)wanted.data);
}

sill_status settings_match(sill_store *store, const char *name, const sill_windows_options *options,
                           const sill_aggregate *aggregate, sill_error *error)
{
    char text[SETTINGS_SIZE_MAX];
    describe(text, options, aggregate);
    return claim_settings(store, name, (sill_bytes){text, strlen(text)}, refuse, error);
}
