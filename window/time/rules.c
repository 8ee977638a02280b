#include "window/time/rules.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/options.h"

enum {
    SESSION_FLAGS =
        SILL_SESSIONS_MERGE_TOUCHING | SILL_SESSIONS_LATE_BEFORE_MERGE | SILL_SESSIONS_NOTICES
};

static sill_status check_not_negative(const char *name, int64_t value, sill_error *error)
{
    if (value < 0) {
        return error_set(error, SILL_INVALID, "%s must be at least 0, not %" PRId64, name, value);
    }
    return SILL_OK;
}

static sill_status check_trigger(const sill_trigger *trigger, sill_error *error)
{
    TRY(check_not_negative("a trigger's delay", trigger->delay, error));
    return check_not_negative("a trigger's period", trigger->period, error);
}

static sill_status check_options(const sill_windows_options *options, sill_error *error)
{
    TRY(options_check_flags(options->flags, SESSION_FLAGS, "sill_windows_options", error));
    if (options->kind != SILL_WINDOW_SESSION && (options->flags != 0 || options->gap != 0)) {
        return error_set(error, SILL_INVALID, "only sessions have a gap or SILL_SESSIONS_ flags");
    }
    if (options->mode > SILL_MODE_RETRACTING) {
        return error_set(error, SILL_INVALID, "%" PRIu32 " is no mode of firing", options->mode);
    }
    TRY(check_not_negative("the lateness", options->lateness, error));
    TRY(check_not_negative("the bucket span", options->bucket_span, error));
    TRY(check_trigger(&options->early, error));
    return check_trigger(&options->late, error);
}

static bool is_set(const sill_trigger *trigger)
{
    return trigger->count > 0 || trigger_reads_clock(trigger);
}

static bool needs_tracks(const sill_windows_options *options)
{
    if (options->kind == SILL_WINDOW_SESSION || is_set(&options->early)) {
        return true;
    }
    /* Without lateness a window fires once, and the modes do not differ. */
    return options->lateness > 0 && (options->kind == SILL_WINDOW_GIVEN || is_set(&options->late) ||
                                     options->mode != SILL_MODE_ACCUMULATING);
}

sill_status rules_init(struct rules *rules, const sill_windows_options *options, sill_error *error)
{
    TRY(check_options(options, error));
    *rules = (struct rules){
        .kind = (sill_window_kind)options->kind,
        .mode = (sill_mode)options->mode,
        .flags = options->flags,
        .gap = options->gap,
        .lateness = options->lateness,
        .early = options->early,
        .late = is_set(&options->late) ? options->late : (sill_trigger){.count = 1},
        .heeds_bundles = options->early.count > 0 || options->late.count > 0,
        .needs_tracks = needs_tracks(options),
    };
    return SILL_OK;
}

int128 trigger_alarm(const sill_trigger *trigger, int64_t since)
{
    int128 alarm = GRID_NEVER;
    if (trigger->delay > 0) {
        alarm = (int128)since + trigger->delay + 1;
    }
    if (trigger->period > 0) { /* The clock is never negative. */
        alarm = time_min(alarm, (int128)since - since % trigger->period + trigger->period);
    }
    return alarm <= INT64_MAX ? alarm : GRID_NEVER;
}
