#include "fuzz.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

sill_error fuzz_error;
static struct path root;

void fuzz_fail(const char *file, int line, const char *condition)
{
    (void)fprintf(stderr, "%s:%d: failed: %s\nlast message: %s\n", file, line, condition,
                  fuzz_error.message);
    abort();
}

static int remove_one(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
    (void)info;
    (void)kind;
    (void)walk;
    return remove(path);
}

static void remove_tree(const char *path)
{
    REQUIRE(nftw(path, remove_one, 4, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT);
}

static void remove_root(void)
{
    remove_tree(root.text);
}

const char *fresh_folder(struct path *path, const char *name)
{
    remove_tree(path_join(path, root.text, name));
    REQUIRE(mkdir(path->text, S_IRWXU) == 0);
    return path->text;
}

void append(sill_buffer *buffer, sill_bytes bytes)
{
    OK(caller_buffer_append(buffer, bytes, &fuzz_error));
}

sill_buffer read_file(const char *folder, const char *name)
{
    struct path path;
    FILE *file = fopen(path_join(&path, folder, name), "re");
    REQUIRE(file != NULL);
    sill_buffer contents = {0};
    char piece[4096];
    for (size_t size = 1; size > 0;) {
        size = fread(piece, 1, sizeof piece, file);
        append(&contents, (sill_bytes){piece, size});
    }
    REQUIRE(fclose(file) == 0);
    return contents;
}

void replace_file(const char *folder, const char *name, sill_bytes contents)
{
    struct path path;
    (void)unlink(path_join(&path, folder, name));
    OK(file_write_synced(path.text, contents, &fuzz_error));
}

void add_seed(uint8_t mode, sill_bytes input)
{
    static int count;
    char name[FILE_NAME_SIZE_MAX];
    (void)snprintf(name, sizeof name, "seed-%d", count++);
    sill_buffer seed = {0};
    append(&seed, (sill_bytes){&mode, 1});
    append(&seed, input);
    replace_file(getenv("SILL_FUZZ_SEEDS"), name, bytes_of(seed));
    sill_buffer_free(&seed);
}

static sill_pool *open_pool(void)
{
    sill_pool_options options = SILL_POOL_OPTIONS_INIT;
    options.flags = SILL_POOL_NO_WORKERS;
    options.memory_bytes = 4 * SILL_MEMORY_BYTES_MIN;
    options.mapped_bytes_max = 1; /* A sanitizer does not see a read past a place in a mapping. */
    sill_pool *pool = NULL;
    OK(sill_pool_open(&options, &pool, &fuzz_error));
    return pool;
}

/* Stands in for the system's, so that the sample's files have the same names in every process, and
 * an input that names them can be repeated. */
ssize_t getrandom(void *data, size_t size, unsigned flags)
{
    static uint64_t state;
    (void)flags;
    for (size_t i = 0; i < size; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        ((uint8_t *)data)[i] = (uint8_t)(state >> 56);
    }
    return (ssize_t)size;
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    const char *parent = getenv("TMPDIR");
    path_join(&root, parent != NULL ? parent : "/tmp", "sill-fuzz-XXXXXX");
    REQUIRE(mkdtemp(root.text) != NULL && atexit(remove_root) == 0);
    sill_pool *pool = open_pool();
    sample_make(pool);
    sill_pool_close(pool);
    if (getenv("SILL_FUZZ_SEEDS") != NULL) {
        fuzz_add_seeds();
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size > 0) {
        sill_pool *pool = open_pool();
        fuzz_one(pool, data[0], (sill_bytes){data + 1, size - 1});
        sill_pool_stats stats = SILL_POOL_STATS_INIT;
        OK(sill_pool_get_stats(pool, &stats, &fuzz_error));
        REQUIRE(stats.open_files == 0);
        sill_pool_close(pool);
    }
    return 0;
}
