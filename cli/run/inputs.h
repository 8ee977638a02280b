/* Looks at a run's inputs before any row is read, so that a mistake costs no work. */
#ifndef CLI_INPUTS_H
#define CLI_INPUTS_H

#include "progress.h"
#include "settings.h"

/* Checks that each input is there and is not an output, and fills one identity for each. With
 * --state, that reads every file once for its fingerprint. */
enum outcome inputs_identify(const struct settings *settings, struct input_identity *identities);

/* Reads an input as a pipe, for its fingerprint. It may stop once that is longer than `size_max`.
 */
enum outcome inputs_drain(const char *path, uint64_t size_max, struct fingerprint *fingerprint);

#endif
