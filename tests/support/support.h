/* What all Check programs share: their main(), scratch folders, seeds and status assertions. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <check.h>
#include <inttypes.h>
#include <string.h>

#include "sill.h"

/* Each program defines this. */
Suite *test_suite(void);

/* A new case in `suite`, with a timeout that sanitizers can meet. */
TCase *test_case(Suite *suite, const char *name);

/* A new empty folder, removed when the program ends. The path is never freed by the caller. */
const char *test_directory(void);

/* The seed for round `round` of a loop test: SILL_SEED if that is set, else a fixed one. */
uint64_t test_seed(int round);
/* How many rounds such a test runs: `usual` times SILL_ROUNDS, or just one with SILL_SEED. */
int test_rounds(int usual);
uint64_t test_random(uint64_t *state);
uint64_t test_random_below(uint64_t *state, uint64_t bound);

/* `size` bytes, at most TEST_NOISE_SIZE_MAX, that depend on `seed` alone and do not compress. They
 * last as long as the program. */
#define TEST_NOISE_SIZE_MAX ((size_t)4 << 20)
sill_bytes test_noise(uint64_t seed, size_t size);

/* Sanitizers make a test many times slower, and its use of memory meaningless. */
#ifndef TEST_SANITIZED
#define TEST_SANITIZED false
#endif

/* Says what this thread is doing, such as a seed and a step, for any failure to repeat. With
 * SILL_TRACE set it is also printed at once, which shows how far a crash got. */
__attribute__((format(printf, 1, 2))) void test_context(const char *format, ...);

/* Where calls under EXPECT and OK leave their message: OK(sill_store_spill(store, &test_error)). */
extern _Thread_local sill_error test_error;

/* Unlike Check's own assertions these cost nothing when they hold, so they suit long loops. */
#define REQUIRE(condition, ...) ((condition) ? (void)0 : test_fail(__FILE__, __LINE__, __VA_ARGS__))
__attribute__((format(printf, 3, 4), noreturn)) void test_fail(const char *file, int line,
                                                               const char *format, ...);
#define EXPECT(expected, call) test_expect((expected), (call), #call, __FILE__, __LINE__)
#define OK(call) EXPECT(SILL_OK, call)
void test_expect(sill_status expected, sill_status actual, const char *call, const char *file,
                 int line);

static inline sill_bytes text(const char *string)
{
    return (sill_bytes){string, strlen(string)};
}

#endif
