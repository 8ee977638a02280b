#include "support/support.h"

#include <ftw.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    PATH_SIZE = 512,
    DIRECTORIES_MAX = 1024
};

_Thread_local sill_error test_error;
static _Thread_local char context[256];
static char root[PATH_SIZE / 2];
static uint64_t noise[2 * TEST_NOISE_SIZE_MAX / sizeof(uint64_t)];

TCase *test_case(Suite *suite, const char *name)
{
    TCase *result = tcase_create(name);
    tcase_set_timeout(result, 300);
    suite_add_tcase(suite, result);
    return result;
}

const char *test_directory(void)
{
    static char paths[DIRECTORIES_MAX][PATH_SIZE];
    static size_t count;
    char *path = paths[count++ % DIRECTORIES_MAX];
    (void)snprintf(path, PATH_SIZE, "%s/XXXXXX", root);
    REQUIRE(mkdtemp(path) != NULL, "cannot make %s", path);
    return path;
}

uint64_t test_seed(int round)
{
    const char *chosen = getenv("SILL_SEED");
    return chosen != NULL ? strtoull(chosen, NULL, 10) : (uint64_t)round + 1;
}

int test_rounds(int usual)
{
    if (getenv("SILL_SEED") != NULL) {
        return 1;
    }
    const char *factor = getenv("SILL_ROUNDS");
    return factor != NULL ? usual * (int)strtol(factor, NULL, 10) : usual;
}

/* SplitMix64. */
uint64_t test_random(uint64_t *state)
{
    uint64_t bits = *state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31);
}

uint64_t test_random_below(uint64_t *state, uint64_t bound)
{
    return test_random(state) % bound;
}

static void make_noise(void)
{
    uint64_t state = 0;
    for (size_t i = 0; i < sizeof noise / sizeof *noise; i++) {
        noise[i] = test_random(&state);
    }
}

sill_bytes test_noise(uint64_t seed, size_t size)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, make_noise);
    REQUIRE(size <= TEST_NOISE_SIZE_MAX, "%zu bytes is too much noise", size);
    return (sill_bytes){(const char *)noise + test_random_below(&seed, TEST_NOISE_SIZE_MAX), size};
}

void test_context(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    if (getenv("SILL_TRACE") != NULL) {
        (void)fprintf(stderr, "%s\n", context);
    }
}

void test_fail(const char *file, int line, const char *format, ...)
{
    char message[3000]; /* Check refuses a message of over 4 KiB. */
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    ck_abort_msg("\n%s:%d: %s%s%s", file, line, message, context[0] != 0 ? "\n  in " : "", context);
    abort();
}

void test_expect(sill_status expected, sill_status actual, const char *call, const char *file,
                 int line)
{
    if (actual != expected) {
        test_fail(file, line, "%s gave %s, not %s: %s", call, sill_status_name(actual),
                  sill_status_name(expected), test_error.message);
    }
}

static int remove_one(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
    (void)info;
    (void)kind;
    (void)walk;
    return remove(path);
}

int main(void)
{
    const char *parent = getenv("TMPDIR");
    (void)snprintf(root, sizeof root, "%s/sill-test-XXXXXX", parent != NULL ? parent : "/tmp");
    if (mkdtemp(root) == NULL) {
        perror(root);
        return EXIT_FAILURE;
    }
    SRunner *runner = srunner_create(test_suite());
    srunner_run_all(runner, CK_ENV);
    const bool passed = srunner_ntests_failed(runner) == 0 && srunner_ntests_run(runner) > 0;
    srunner_free(runner);
    (void)nftw(root, remove_one, 16, FTW_DEPTH | FTW_PHYS);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
