/* `sill dump --output`: a crash leaves the file whole, as the last dump or the one before. */
#include <sys/stat.h>

#include "power/bytes.h"
#include "power/command.h"
#include "power/recorder.h"
#include "power/workloads.h"

enum {
    CHECKPOINTS = 2
};

#define DUMP_FILE "dumps/copy"

struct source {
    struct location folder;
    sill_bytes dumps[CHECKPOINTS];
};

/* The file is the dump of one of these checkpoints. */
struct dump_promise {
    const struct source *source;
    int acknowledged;
    int in_flight;
};

static void dump(const struct source *source, int id, const char *path)
{
    const struct exit ended =
        command_call("dump %s --checkpoint %d --output %s", source->folder.text, id, path);
    REQUIRE(ended.status == 0, "%s", ended.messages);
}

static void make_store(const char *folder, uint64_t seed)
{
    sill_pool *pool = NULL;
    sill_store *store = NULL;
    OK(sill_pool_open(NULL, &pool, &test_error));
    OK(sill_store_open(pool, folder, NULL, &store, &test_error));
    for (int id = 0; id < CHECKPOINTS; id++) {
        const sill_bytes metadata = test_noise(test_random(&seed), 5 * SECTOR_SIZE);
        OK(sill_store_checkpoint(store, id, metadata, &test_error));
    }
    sill_store_close(store);
    sill_pool_close(pool);
}

static const struct source *make_source(uint64_t seed)
{
    struct source source = {.folder = simulation_folder()};
    make_store(source.folder.text, seed);
    const struct location path = location_of(source.folder.text, "dump");
    for (int id = 0; id < CHECKPOINTS; id++) {
        dump(&source, id, path.text);
        source.dumps[id] = simulation_keep_file(path.text);
    }
    return simulation_keep(&source, sizeof source);
}

static void replace_dump(const char *root, struct dump_promise promise)
{
    recorder_promise(&promise, sizeof promise);
    dump(promise.source, promise.in_flight, location_of(root, DUMP_FILE).text);
    promise.acknowledged = promise.in_flight;
    recorder_promise(&promise, sizeof promise);
}

static void dump_twice(const char *root, uint64_t seed)
{
    const struct source *source = make_source(seed);
    REQUIRE(mkdir(location_of(root, "dumps").text, S_IRWXU) == 0, "cannot mkdir");
    recorder_settle();
    dump(source, 0, location_of(root, DUMP_FILE).text);
    replace_dump(root, (struct dump_promise){source, 0, 1});
}

static bool check(const char *root, const void *promised, enum crash crash)
{
    (void)crash;
    const struct dump_promise *promise = promised;
    const struct location path = location_of(root, DUMP_FILE);
    DEMAND(bytes_are_in_file(path.text, promise->source->dumps[promise->acknowledged]) ||
               bytes_are_in_file(path.text, promise->source->dumps[promise->in_flight]),
           "the file is neither the acknowledged dump nor the one in flight");
    return true;
}

static void resume(const char *root, const void *promised, uint64_t seed)
{
    (void)seed;
    replace_dump(root, *(const struct dump_promise *)promised);
}

const struct workload command_dump = {"command_dump", dump_twice, check, resume};
