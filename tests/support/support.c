#include "support/support.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

enum { PATH_SIZE = 512, DIRECTORIES_MAX = 1024 };

_Thread_local sill_error test_error;
static char root[PATH_SIZE / 2];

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

void test_expect(sill_status expected, sill_status actual, const char *call, const char *file,
                 int line)
{
    REQUIRE(actual == expected, "%s:%d: %s gave %s, not %s: %s", file, line, call,
            sill_status_name(actual), sill_status_name(expected), test_error.message);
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
