#include "outputs.h"

static const struct {
    const char *option;
    const char *contents;
} kinds[OUTPUT_KINDS] = {
    [OUTPUT_RESULTS] = {"--output", "results"},
    [OUTPUT_LATE_ROWS] = {"--late-output", "late rows"},
    [OUTPUT_BAD_ROWS] = {"--bad-rows", "bad rows"},
};

const char *output_option(enum output_kind kind)
{
    return kinds[kind].option;
}

const char *output_contents(enum output_kind kind)
{
    return kinds[kind].contents;
}

void outputs_init(struct outputs *outputs, const char *const *paths)
{
    for (size_t i = 0; i < OUTPUT_KINDS; i++) {
        output_init(&outputs->of[i], paths[i]);
    }
}

void outputs_free(struct outputs *outputs)
{
    for (size_t i = 0; i < OUTPUT_KINDS; i++) {
        output_free(&outputs->of[i]);
    }
}

static enum outcome open_apart(struct outputs *outputs, size_t index)
{
    struct output *output = &outputs->of[index];
    TRY(output_open(output));
    for (size_t i = 0; i < index; i++) {
        if (output_collides(output, &outputs->of[i])) {
            return FAIL(WRONG_USAGE, "%s cannot take both the %s and the %s", output->label,
                        kinds[i].contents, kinds[index].contents);
        }
    }
    return SUCCESS;
}

enum outcome outputs_start(struct outputs *outputs, bool durable)
{
    for (size_t i = 0; i < OUTPUT_KINDS; i++) {
        TRY(open_apart(outputs, i));
    }
    for (size_t i = 0; i < OUTPUT_KINDS; i++) {
        TRY(output_cut_back(&outputs->of[i], durable));
    }
    return SUCCESS;
}

/* One that fails does not cost the others what they have pending. */
enum outcome outputs_flush(struct outputs *outputs)
{
    enum outcome outcome = SUCCESS;
    for (size_t i = 0; i < OUTPUT_KINDS; i++) {
        outcome = output_flush(&outputs->of[i]) == SUCCESS ? outcome : FAILURE;
    }
    return outcome;
}

enum outcome outputs_sync(const struct outputs *outputs)
{
    for (size_t i = 0; i < OUTPUT_KINDS; i++) {
        TRY(output_sync(&outputs->of[i]));
    }
    return SUCCESS;
}
