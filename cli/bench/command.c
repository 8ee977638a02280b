/* `sill bench`: its help, and where its results go. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "options.h"
#include "output/output.h"
#include "views.h"

static const struct option options[] = {
    [WORKLOAD] = {"workload", "NAME",
                  .help = "One of aggregate-hot, aggregate-hot-single, aggregate-spill, sliding, "
                          "append, sessions, late, join, oversized-uniform, oversized-zipf, "
                          "history and timers. It gives the defaults of this section.",
                  .fallback = "append", .section = "Stream",
                  .choices = "aggregate-hot aggregate-hot-single aggregate-spill sliding append "
                             "sessions late join oversized-uniform oversized-zipf history timers"},
    [EVENTS] = {"events", "N",
                .help = "How many are timed. Windows, and keys unless given, grow with it."},
    [KEYS] = {"keys", "N", .help = "How many there are to draw from."},
    [SKEW] = {"skew", "S", .help = "The keys' Zipf exponent, from 0 (uniform) to 0.999."},
    [HOT_KEY] = {"hot-key", "SHARE", .help = "The events that go to one key, such as 10%."},
    [VALUE_SIZE] = {"value-size", "SIZE", .help = "Of each event. For sums, a multiple of 8."},
    [OUT_OF_ORDER] = {"out-of-order", "SHARE",
                      .help = "The events that are behind, but not behind the watermark."},
    [LATENESS] = {"lateness", "N",
                  .help = "Keep a window that has fired for N more windows. For late and "
                          "aggregate-*."},
    [LATE] = {"late", "SHARE",
              .help = "The events that go to a kept window and fire it again; 5% unless given."},
    [CHECKPOINT_EVERY] = {"checkpoint-every", "N", .help = "Every N events, or \"never\"."},
    [SEED] = {"seed", "N", .help = "The same seed gives the same events.", .fallback = "1"},
    [MEMORY] = {"memory", "LIST",
                .help = "The budgets: sizes such as 64MiB, or shares of the state such as 1/8 "
                        "and 2x.",
                .fallback = "1/64,1/32,1/16,1/8,1/4,1/2,1x", .section = "Runs", .is_list = true},
    [REPEAT] = {"repeat", "N", .help = "Run each budget N times, and show the median run.",
                .fallback = "1"},
    [EVICT] = {"evict", NULL,
               .help = "Drop the store's files from the page cache after each checkpoint and "
                       "before each window fires."},
    [TEMP_DIR] = {"temp-dir", "DIR", .help = "A folder on the disk to spill to.",
                  .fallback = "/var/tmp"},
    [JSON] = {"json", NULL, .help = "Write one JSON object, with timelines, instead of the table.",
              .section = "Output"},
    [HTML] = {"html", "FILE", .help = "Also write a self-contained page of charts."},
};

static const struct example examples[] = {
    {"What spilling costs, as a table and as charts", "sill bench --html spill.html"},
    {"Sums over skewed keys", "sill bench --workload aggregate-spill --keys 2000000 --skew 0.8"},
    {"Late events under two budgets",
     "sill bench --workload late --lateness 8 --memory 2MiB,2x --json"},
};

static enum outcome write_page(const struct sweep *sweep, const char *path)
{
    struct text page = {0};
    view_as_page(&page, sweep);
    const enum outcome outcome = output_write_whole(path, text_slice(&page));
    text_free(&page);
    return outcome;
}

/* Says now what would otherwise come to light after the sweep, and changes nothing. */
static enum outcome check_page_path(const char *path)
{
    if (strcmp(path, "-") == 0) {
        return FAIL(WRONG_USAGE, "--html needs a file, since standard output has the figures");
    }
    const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd >= 0) {
        close(fd);
        unlink(path);
        return SUCCESS;
    }
    struct stat info;
    if (errno == EEXIST && stat(path, &info) == 0 && S_ISDIR(info.st_mode)) {
        errno = EISDIR;
    }
    return errno == EEXIST && access(path, W_OK) == 0 ? SUCCESS : FAIL_ERRNO("write to", path);
}

static enum outcome show(const struct arguments *arguments, const struct sweep *sweep)
{
    const char *path = arguments->values[HTML];
    const enum outcome written = path != NULL ? write_page(sweep, path) : SUCCESS;
    struct text out = {0};
    if (arguments->values[JSON] != NULL) {
        view_as_json(&out, sweep);
    } else {
        view_as_table(&out, sweep);
    }
    const enum outcome printed = print(text_slice(&out));
    text_free(&out);
    return written != SUCCESS ? written : printed;
}

static enum outcome execute(const struct arguments *arguments)
{
    struct sweep sweep = {0};
    TRY(options_read_plan(arguments, &sweep.plan));
    if (arguments->values[HTML] != NULL) {
        TRY(check_page_path(arguments->values[HTML]));
    }
    TRY(sweep_prepare(&sweep));
    const enum outcome ran = sweep_run(&sweep);
    const enum outcome shown = sweep.run_count > 0 ? show(arguments, &sweep) : SUCCESS;
    sweep_free(&sweep);
    return ran != SUCCESS ? ran : shown;
}

const struct command bench_command = {
    .name = "bench",
    .summary = "Measure a workload under a sweep of memory budgets",
    .synopsis = "[options]",
    .description =
        "Plays one seeded stream into a new store under each budget, from 1/64 of the state to all "
        "of it, and reports throughput, latency, memory, bytes spilled and disk. Every run's "
        "output must match a model's, or the exit status is 3. The stores are removed afterwards.",
    .options = options,
    .option_count = COUNT_OF(options),
    .examples = examples,
    .example_count = COUNT_OF(examples),
    .execute = execute,
};
