/* A set of hashes. Start from all zeros. */
#ifndef TESTS_POWER_NUMBER_SET_H
#define TESTS_POWER_NUMBER_SET_H

#include "power/common.h"

struct number_set {
    uint64_t *slots;
    size_t capacity;
    size_t count;
};

/* Whether it is new. */
bool number_set_add(struct number_set *set, uint64_t hash);
void number_set_free(struct number_set *set);

#endif
