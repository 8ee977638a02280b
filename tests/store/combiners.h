/* Combiners that are associative but not commutative, so that a partial result which is lost,
 * repeated or out of order changes the answer. */
#ifndef TESTS_STORE_COMBINERS_H
#define TESTS_STORE_COMBINERS_H

#include "sill.h"

/* Concatenates, except that a partial result which starts with a byte below 16 replaces all before
 * it. So values both grow and shrink. */
extern const sill_combiner concatenation;
/* The same without SILL_COMBINER_THREAD_SAFE. It fails the test if it is run by a second thread. */
extern const sill_combiner concatenation_on_one_thread;
/* Composes maps of the form x -> ax + b, each two 64-bit numbers. */
extern const sill_combiner composition;

/* Folds `later` into `value`, growing that as a store would. */
void combiner_fold(const sill_combiner *combiner, sill_buffer *value, sill_bytes later);

#endif
