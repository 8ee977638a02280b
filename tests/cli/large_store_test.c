/* `sill inspect` and `sill scan` stay small on a large store with one huge key, while its writer
 * rewrites it and drops each checkpoint for the next.
 *
 * With SILL_FULL_SIZE set, the store has 1 GiB and the key 100 MiB, and the figures are printed. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "writer.h"

#define MIB ((size_t)1 << 20)

enum {
    VALUE_SIZE = 200,
    ITEM_SIZE = 128,
    VALUES_PER_CHECKPOINT = 10000
};

struct scale {
    size_t store_bytes;
    size_t key_bytes;
    size_t rss_bytes_max;
    bool is_told;
};

static struct scale scale;

static const struct {
    const char *name;
    sill_rule rule;
    uint32_t flags;
} plants[] = {
    {"a list", SILL_RULE_APPEND, 0},
    {"one value", SILL_RULE_REPLACE, 0},
    {"a list in a time-major table", SILL_RULE_APPEND, SILL_TABLE_TIME_MAJOR},
};

static void fill_with_noise(uint64_t *words, size_t size, uint64_t *random)
{
    for (size_t i = 0; i < size / sizeof *words; i++) {
        words[i] = test_random(random);
    }
}

static void put_filler(sill_table *table, uint64_t number, uint64_t *random)
{
    uint64_t value[VALUE_SIZE / sizeof(uint64_t)];
    fill_with_noise(value, sizeof value, random);
    char key[32];
    (void)snprintf(key, sizeof key, "user-%" PRIu64, number * 2654435761U % 1000000007U);
    put(table, text(key), (int64_t)(number % 4), (sill_bytes){value, sizeof value});
}

static void plant(sill_table *table, sill_rule rule, uint64_t *random)
{
    uint64_t *words = malloc(scale.key_bytes);
    REQUIRE(words != NULL, "out of memory");
    fill_with_noise(words, scale.key_bytes, random);
    if (rule == SILL_RULE_REPLACE) {
        put(table, text("user-5-whale"), 1, (sill_bytes){words, scale.key_bytes});
    }
    for (size_t at = 0; rule == SILL_RULE_APPEND && at < scale.key_bytes; at += ITEM_SIZE) {
        append(table, text("user-5-whale"), 1, (sill_bytes){(char *)words + at, ITEM_SIZE});
    }
    free(words);
}

static void write_until_killed(int which)
{
    uint64_t random = test_seed(which);
    const struct writer writer = writer_open("store", scale.store_bytes / 8);
    sill_table *table = writer_table(&writer, "state", plants[which].rule, 2, plants[which].flags);
    const uint64_t count = (scale.store_bytes - scale.key_bytes) / VALUE_SIZE;
    for (uint64_t number = 0; number < count; number++) {
        put_filler(table, number, &random);
        if (number == count / 2) {
            plant(table, plants[which].rule, &random);
        }
    }
    for (int64_t id = 1;; id++) {
        writer_checkpoint(&writer, id, "");
        OK(sill_store_commit(writer.store, id, &test_error));
        for (int i = 0; i < VALUES_PER_CHECKPOINT; i++) {
            put_filler(table, test_random_below(&random, count), &random);
        }
        sleep_us(20000);
    }
}

static double seconds_now(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static struct ending look(int output_fd, const char *command_line)
{
    const int64_t id = current_checkpoint("store");
    const double start = seconds_now();
    struct child child = child_start(output_fd, "%s", command_line);
    const struct ending ending = SUCCEEDS(child_finish(&child));
    if (scale.is_told) {
        printf("  sill %-40s %4.1f MiB of RSS, %4.1f s, %" PRId64
               " checkpoints dropped meanwhile\n",
               command_line, (double)ending.peak_rss_bytes / MIB, seconds_now() - start,
               current_checkpoint("store") - id);
    }
    ck_assert_uint_lt(ending.peak_rss_bytes, scale.rss_bytes_max);
    return ending;
}

/* The writer is a process of its own, since a child starts with its parent's peak of RSS. */
START_TEST(a_huge_key_comes_first_and_memory_stays_small)
{
    const pid_t writer = fork();
    if (writer == 0) {
        (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
        write_until_killed(_i);
    }
    await_checkpoint(&(struct child){.pid = writer}, "store", 1);
    ck_assert_uint_gt(folder_size("store"), scale.store_bytes);
    if (scale.is_told) {
        printf("%s, in a store of %" PRIu64 " MiB\n", plants[_i].name, folder_size("store") / MIB);
    }
    const char *first = strstr(look(-1, "inspect store --json").out, "\"largest_keys\": [\n  ");
    char expected[256];
    (void)snprintf(expected, sizeof expected,
                   "{\"key\": \"user-5-whale\", \"key_bytes\": 12, \"table\": \"state\", "
                   "\"group\": 0, \"live_bytes\": %zu,",
                   scale.key_bytes + 12);
    first = strchr(first, '{');
    REQUIRE(strncmp(first, expected, strlen(expected)) == 0, "first is %.200s", first);
    if (scale.is_told) {
        printf("  first: %.*s\n", (int)strcspn(first, "\n"), first);
    }
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    look(nowhere, "scan store");
    look(nowhere, "scan store --key user-5-whale --json");
    close(nowhere);
    (void)fflush(stdout);
    ck_assert(!child_has_ended(&(struct child){.pid = writer}));
    kill(writer, SIGKILL);
    waitpid(writer, NULL, 0);
}
END_TEST

Suite *test_suite(void)
{
    const bool is_full = getenv("SILL_FULL_SIZE") != NULL;
    scale = is_full ? (struct scale){1024 * MIB, 100 * MIB, 64 * MIB, true}
                    : (struct scale){32 * MIB, 20 * MIB, 20 * MIB, false};
    Suite *suite = suite_create("large store");
    TCase *tests = cli_case(suite, "large store");
    if (is_full) {
        tcase_set_timeout(tests, 1800);
    }
    tcase_add_loop_test(tests, a_huge_key_comes_first_and_memory_stays_small, 0,
                        is_full ? COUNT_OF(plants) : 2);
    return suite;
}
