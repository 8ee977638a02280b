#include "inputs.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/signals.h"

static enum outcome fingerprint_file(const char *path, struct fingerprint *fingerprint)
{
    const int fd = source_is_standard_input(path) ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return FAIL_ERRNO("open", path);
    }
    struct hasher *hasher = hasher_new();
    const enum outcome outcome = hasher_add_file(hasher, fd, source_label(path), UINT64_MAX);
    *fingerprint = hasher_fingerprint(hasher);
    hasher_free(hasher);
    if (fd != STDIN_FILENO) {
        close(fd);
    }
    return outcome;
}

static bool is_the_output(const struct stat *input, const char *output_path)
{
    struct stat output;
    const int status =
        strcmp(output_path, "-") == 0 ? fstat(STDOUT_FILENO, &output) : stat(output_path, &output);
    return status == 0 && output.st_dev == input->st_dev && output.st_ino == input->st_ino;
}

static enum outcome identify(const struct settings *settings, const char *path,
                             struct input_identity *identity)
{
    struct stat info;
    if ((source_is_standard_input(path) ? fstat(STDIN_FILENO, &info) : stat(path, &info)) != 0) {
        return FAIL_ERRNO("open", source_label(path));
    }
    if (S_ISDIR(info.st_mode)) {
        return FAIL(FAILURE, "%s is a folder; name the files in it", source_label(path));
    }
    identity->is_pipe = !S_ISREG(info.st_mode);
    if (identity->is_pipe) {
        return SUCCESS;
    }
    for (enum output_kind kind = 0; kind < OUTPUT_KINDS; kind++) {
        if (settings->outputs[kind] != NULL && is_the_output(&info, settings->outputs[kind])) {
            return FAIL(WRONG_USAGE, "%s is both an input and the output for %s",
                        source_label(path), output_contents(kind));
        }
    }
    return settings->state != NULL ? fingerprint_file(path, &identity->fingerprint) : SUCCESS;
}

enum outcome inputs_identify(const struct settings *settings, struct input_identity *identities)
{
    size_t standard_inputs = 0;
    for (size_t i = 0; i < settings->input_count; i++) {
        standard_inputs += source_is_standard_input(settings->inputs[i]);
        if (standard_inputs > 1) {
            return FAIL(WRONG_USAGE, "standard input can be read only once");
        }
        TRY(identify(settings, settings->inputs[i], &identities[i]));
    }
    return SUCCESS;
}

static enum outcome drain(struct source *source, const struct hasher *hasher, uint64_t size_max)
{
    char discarded[64 * 1024];
    while (!source_has_ended(source) && hasher_fingerprint(hasher).size <= size_max) {
        if (signals_stop_requested()) {
            return FAIL(FAILURE, "stopped while checking the input");
        }
        size_t size = 0;
        TRY(source_read(source, discarded, sizeof discarded, &size));
    }
    return SUCCESS;
}

enum outcome inputs_drain(const char *path, uint64_t size_max, struct fingerprint *fingerprint)
{
    struct hasher *hasher = hasher_new();
    struct source *source = NULL;
    enum outcome outcome = source_open(path, &source);
    if (outcome == SUCCESS) {
        source_hash_into(source, hasher);
        outcome = drain(source, hasher, size_max);
    }
    *fingerprint = hasher_fingerprint(hasher);
    source_close(source);
    hasher_free(hasher);
    return outcome;
}
