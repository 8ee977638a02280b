#include "resume.h"

#include <inttypes.h>

#include "inputs.h"
#include "query/description.h"

static enum outcome advise_on_refusal(const struct settings *settings)
{
    return FAIL(WRONG_USAGE, "repeat the command that made %s, or give --state a new folder",
                settings->state);
}

static struct slice value_in(struct slice description, struct slice option)
{
    const struct slice value = description_value(description, option);
    return value.data != NULL ? value : slice_of("not given");
}

/* Reports the first option among those in `described` that has changed, if one has. */
static bool report_changed_option(const char *folder, struct slice described, struct slice saved,
                                  struct slice wanted)
{
    while (described.size > 0) {
        struct slice line = slice_split(&described, '\n');
        const struct slice option = slice_split(&line, ' ');
        const struct slice before = value_in(saved, option);
        const struct slice now = value_in(wanted, option);
        if (!slice_equal(before, now)) {
            report("%s holds a different query: %.*s was %.*s and is now %.*s", folder,
                   (int)option.size, option.data, (int)before.size, before.data, (int)now.size,
                   now.data);
            return true;
        }
    }
    return false;
}

static enum outcome check_query(const struct settings *settings, struct slice saved,
                                struct slice wanted)
{
    if (report_changed_option(settings->state, saved, saved, wanted) ||
        report_changed_option(settings->state, wanted, saved, wanted)) {
        return advise_on_refusal(settings);
    }
    return SUCCESS;
}

static enum outcome refuse_input(const struct settings *settings, const char *path,
                                 const char *difference)
{
    report("%s holds a run over a different input: %s %s", settings->state, source_label(path),
           difference);
    return advise_on_refusal(settings);
}

static enum outcome check_file(const struct settings *settings, const char *path,
                               struct fingerprint saved, const struct input_identity *now)
{
    if (now->is_pipe) {
        return refuse_input(settings, path, "is a pipe, where that run read a file");
    }
    if (now->fingerprint.size != saved.size) {
        struct text difference = {0};
        text_printf(&difference, "has %" PRIu64 " bytes, where that run's had %" PRIu64,
                    now->fingerprint.size, saved.size);
        const enum outcome outcome = refuse_input(settings, path, text_string(&difference));
        text_free(&difference);
        return outcome;
    }
    if (now->fingerprint.hash != saved.hash) {
        return refuse_input(settings, path, "has the same size as that run's, but other contents");
    }
    return SUCCESS;
}

/* A pipe that was cut short goes on with any rows. After one that ended, new rows would be lost
 * without a word, so it must bring the same bytes again, or none. */
static enum outcome check_pipe(const struct settings *settings, const char *path,
                               struct fingerprint saved, const struct input_identity *now,
                               bool had_ended)
{
    if (!now->is_pipe && !source_is_standard_input(path)) {
        return refuse_input(settings, path, "is a file, where that run read a pipe");
    }
    struct fingerprint found = {0};
    if (had_ended) {
        TRY(inputs_drain(path, saved.size, &found));
    }
    if (found.size > 0 && !fingerprint_equal(found, saved)) {
        return refuse_input(settings, path,
                            "brings other rows than the pipe that it read to the end");
    }
    return SUCCESS;
}

static enum outcome check_inputs(const struct settings *settings, const struct progress *saved,
                                 const struct input_identity *now)
{
    if (saved->input_count != settings->input_count) {
        report("%s holds a run over a different input: it read %zu file%s, not %zu",
               settings->state, saved->input_count, plural(saved->input_count),
               settings->input_count);
        return advise_on_refusal(settings);
    }
    for (size_t i = 0; i < saved->input_count; i++) {
        const char *path = settings->inputs[i];
        const struct fingerprint before = saved->inputs[i].fingerprint;
        TRY(saved->inputs[i].is_pipe
                ? check_pipe(settings, path, before, &now[i], i < saved->inputs_done)
                : check_file(settings, path, before, &now[i]));
    }
    return SUCCESS;
}

static enum outcome check_output(const struct settings *settings, enum output_kind kind,
                                 const struct progress *saved, struct output *output)
{
    const bool was_file = saved->output_is_file[kind];
    if (output->is_file == was_file) {
        return was_file ? output_adopt(output, saved->outputs[kind]) : SUCCESS;
    }
    /* A run that a bad row has ended can go on with --bad-rows. */
    if (kind == OUTPUT_BAD_ROWS && !was_file && saved->tally.set_aside == 0) {
        return SUCCESS;
    }
    if (output->is_wanted) {
        report("%s holds a run that wrote %s %s file, so %s would lack its earlier %s",
               settings->state, was_file ? "its own" : "no", output_option(kind), output->label,
               output_contents(kind));
    } else {
        report("%s holds a run that wrote a %s file, which would lack the remaining %s",
               settings->state, output_option(kind), output_contents(kind));
    }
    return advise_on_refusal(settings);
}

static enum outcome check(const struct settings *settings, const struct progress *saved,
                          const struct progress *wanted, struct outputs *outputs)
{
    TRY(check_query(settings, text_slice(&saved->query), text_slice(&wanted->query)));
    TRY(check_inputs(settings, saved, wanted->inputs));
    for (enum output_kind kind = 0; kind < OUTPUT_KINDS; kind++) {
        TRY(check_output(settings, kind, saved, &outputs->of[kind]));
    }
    return SUCCESS;
}

static enum outcome refuse_metadata(const char *folder, struct slice metadata)
{
    const uint64_t version = progress_version_of(metadata);
    if (version == 0) {
        return FAIL(WRONG_USAGE,
                    "%s holds a store that sill run did not write; give --state a new folder",
                    folder);
    }
    if (version > PROGRESS_VERSION) {
        return FAIL(FAILURE,
                    "%s holds a run of format %" PRIu64
                    ", and this sill reads only up to %d; resume "
                    "it with the newer sill that wrote it",
                    folder, version, PROGRESS_VERSION);
    }
    return FAIL(DAMAGED_STORE,
                "%s holds a run whose progress cannot be read; try an older checkpoint with "
                "--from-checkpoint",
                folder);
}

enum outcome resume_adopt(const struct settings *settings, struct slice metadata,
                          struct progress *progress, struct outputs *outputs)
{
    struct progress saved = {0};
    const enum outcome outcome = progress_decode(&saved, metadata)
                                     ? check(settings, &saved, progress, outputs)
                                     : refuse_metadata(settings->state, metadata);
    progress_free(progress);
    *progress = saved;
    return outcome;
}

void resume_announce(const struct settings *settings, const struct progress *progress,
                     int64_t checkpoint_id, bool is_firing)
{
    if (progress->finished) {
        report("this run had already finished, at checkpoint %" PRId64 "; nothing to do",
               checkpoint_id);
        return;
    }
    const uint64_t rows = tally_rows(&progress->tally);
    struct text message = {0};
    text_printf(&message, "resuming from checkpoint %" PRId64 ": %" PRIu64 " row%s consumed, ",
                checkpoint_id, rows, plural(rows));
    const uint64_t next = progress->inputs_done;
    if (next == progress->input_count) {
        text_printf(&message, "at the end of the input");
    } else if (progress->inputs[next].is_pipe) {
        text_printf(&message, "going on with the new rows of %s",
                    source_label(settings->inputs[next]));
    } else {
        text_printf(&message, "at line %" PRIu64 " of %s", progress->place.line,
                    source_label(settings->inputs[next]));
    }
    if (is_firing) {
        text_printf(&message, ", in the middle of a firing after %" PRIu64 " result%s",
                    progress->tally.results, plural(progress->tally.results));
    }
    report("%s", text_string(&message));
    text_free(&message);
}
