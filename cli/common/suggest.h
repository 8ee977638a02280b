/* Finds the name that a mistyped word was probably meant to be. */
#ifndef CLI_SUGGEST_H
#define CLI_SUGGEST_H

#include "text.h"

/* Start with only `typed` set, offer every candidate, then ask for the hint. */
struct suggestion {
    struct slice typed;
    struct slice best; /* `data` is NULL until a candidate comes close. */
    size_t distance;
};

void suggestion_offer(struct suggestion *suggestion, struct slice candidate);

/* The end of a message: "; did you mean "`prefix`NAME"?", or else "; `otherwise`". */
struct hint {
    char string[512];
};
struct hint suggestion_hint(const struct suggestion *suggestion, const char *prefix,
                            const char *otherwise);

#endif
