#include "window/operator/settings.h"

#include <inttypes.h>
#include <stdio.h>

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

void settings_describe(char text[SETTINGS_SIZE_MAX], const sill_windows_options *options,
                       const sill_aggregate *aggregate)
{
    static const char *const kinds[] = {"global", "tumbling", "sliding", "session", "given"};
    static const char *const modes[] = {"accumulating", "discarding", "retracting"};
    (void)snprintf(text, SETTINGS_SIZE_MAX,
                   SETTINGS_FORMAT "\nkind %s\nsize %" PRId64 "\nslide %" PRId64 "\noffset %" PRId64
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
