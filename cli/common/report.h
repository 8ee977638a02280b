/* Messages on standard error, and the exit statuses that go with them.
 *
 * A function that returns an outcome other than SUCCESS has already said why. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include "sill.h"
#include "text.h"

enum outcome {
    SUCCESS = 0,
    FAILURE = 1, /* Bad input, a failed file call, or a run that was told to stop. */
    WRONG_USAGE = 2,
    DAMAGED_STORE = 3,
};

/* Returns from a function that has nothing to clean up, if `call` did not succeed. */
#define TRY(call)                                \
    do {                                         \
        const enum outcome try_outcome = (call); \
        if (try_outcome != SUCCESS) {            \
            return try_outcome;                  \
        }                                        \
    } while (0)

/* Prints one line, escaped as a whole, so that no argument can drive the terminal. */
void report(const char *format, ...) PRINTF_LIKE(1);

/* From now on, what this thread reports is added to `lines`. Releasing them prints and frees them.
 */
void report_hold(struct text *lines);
void report_release(struct text *lines);

/* Reports, and has the value `result`. A macro, so that analysers see that value. */
#define FAIL(result, ...) (report(__VA_ARGS__), (enum outcome)(result))

/* Reports "cannot `action` `name`" with the reason in errno. */
void report_errno(const char *action, const char *name);
#define FAIL_ERRNO(action, name) (report_errno(action, name), FAILURE)

/* The outcome of a library call that was expected to return SILL_OK. */
static inline enum outcome outcome_of(sill_status status, const sill_error *error)
{
    if (status == SILL_OK) {
        return SUCCESS;
    }
    report("%s", error->message[0] != '\0' ? error->message : sill_status_name(status));
    return status == SILL_CORRUPT ? DAMAGED_STORE : FAILURE;
}

/* Writes a finished piece of text, such as a help page, to standard output. */
enum outcome print(struct slice text);
enum outcome print_and_clear(struct text *text);

/* For text of any length that is written piece by piece. */
static inline enum outcome print_if_full(struct text *text)
{
    return text->size >= (size_t)64 * 1024 ? print_and_clear(text) : SUCCESS;
}

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
