#include "options.h"

#include "harness/cell.h"
#include "harness/fail.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "Usage: sill-bench [OPTION]...\n"
    "Times stream workloads on Sill and its peers, checks every run's output, and holds the\n"
    "figures against their targets.\n"
    "\n"
    "  --only NAME      one workload or measure, or a family: oversized is oversized-*\n"
    "  --store NAME     sill, rocksdb, rocksdb-cached or bare alone\n"
    "  --scale FACTOR   multiply events and state, but not the budget (default 1)\n"
    "  --runs COUNT     runs of each workload on each store (default 3)\n"
    "  --quick          1/4 to 1/32 of the events, state and budget; one run by default\n"
    "  --evict          drop the store's files from the page cache before it reads them\n"
    "  --blocking       stop the stream until each checkpoint is durable\n"
    "  --seed NUMBER    for the events (default 1)\n"
    "  --directory DIR  where the stores keep their files (default $TMPDIR, or /var/tmp)\n"
    "  --json FILE      also write the results there\n"
    "  --in-process     do not fork, and run once by default: for perf or a debugger\n"
    "\n"
    "Workloads:\n";

static const struct option long_options[] = {
    {"only", required_argument, NULL, 'o'},
    {"store", required_argument, NULL, 's'},
    {"scale", required_argument, NULL, 'x'},
    {"runs", required_argument, NULL, 'r'},
    {"quick", no_argument, NULL, 'q'},
    {"evict", no_argument, NULL, 'e'},
    {"blocking", no_argument, NULL, 'b'},
    {"seed", required_argument, NULL, 'n'},
    {"directory", required_argument, NULL, 'd'},
    {"json", required_argument, NULL, 'j'},
    {"in-process", no_argument, NULL, 'p'},
    {"help", no_argument, NULL, 'h'},
    {NULL, 0, NULL, 0},
};

static void print_help(void)
{
    printf("%s", usage);
    for (size_t i = 0; i < workload_count; i++) {
        printf("  %s\n", workloads[i].name);
    }
    printf("\nMeasures, of Sill, and of RocksDB where their target compares:\n");
    for (size_t i = 0; i < measure_count; i++) {
        printf("  %s\n", measures[i].name);
    }
}

static double parse_number(const char *option, const char *text, double min, double max)
{
    char *end = NULL;
    const double number = strtod(text, &end);
    if (end == text || *end != '\0' || isnan(number) || number < min || number > max) {
        bench_fail("%s takes a number from %.10g to %.10g, not '%s'", option, min, max, text);
    }
    return number;
}

static uint32_t parse_whole_number(const char *option, const char *text, uint32_t min, uint32_t max)
{
    const double number = parse_number(option, text, min, max);
    if (number != floor(number)) {
        bench_fail("%s takes a whole number, not '%s'", option, text);
    }
    return (uint32_t)number;
}

static void set_option(struct options *options, int letter, const char *argument)
{
    switch (letter) {
    case 'o':
        options->only = argument;
        break;
    case 's':
        options->store = argument;
        break;
    case 'x':
        options->conditions.scale = parse_number("--scale", argument, 0.001, 1000);
        break;
    case 'r':
        options->conditions.runs = parse_whole_number("--runs", argument, 1, RUNS_MAX);
        break;
    case 'q':
        options->conditions.quick = true;
        break;
    case 'e':
        options->evict = true;
        break;
    case 'b':
        options->blocking_checkpoints = true;
        break;
    case 'n':
        options->conditions.seed = parse_whole_number("--seed", argument, 0, UINT32_MAX);
        break;
    case 'd':
        options->conditions.directory = argument;
        break;
    case 'j':
        options->json_path = argument;
        break;
    case 'p':
        options->conditions.isolation = ISOLATION_NONE;
        break;
    case 'h':
        print_help();
        exit(EXIT_SUCCESS);
    default:
        bench_fail("see --help for the options");
    }
}

struct options options_parse(int argc, char **argv)
{
    /* Not /tmp, which is often in memory, where a sync costs nothing. */
    const char *temporary = getenv("TMPDIR");
    struct options options = {
        .conditions.directory = temporary != NULL && *temporary != '\0' ? temporary : "/var/tmp",
        .conditions.scale = 1,
        .conditions.seed = 1,
        .conditions.isolation = ISOLATION_PROCESS,
    };
    int letter;
    while ((letter = getopt_long(argc, argv, "h", long_options, NULL)) != -1) {
        set_option(&options, letter, optarg);
    }
    if (optind < argc) {
        bench_fail("unexpected argument '%s'; see --help", argv[optind]);
    }
    if (options.conditions.runs == 0) {
        options.conditions.runs =
            options.conditions.quick || options.conditions.isolation == ISOLATION_NONE ? 1 : 3;
    }
    options.conditions.with_rocksdb = options.store == NULL;
    return options;
}

bool options_want(const struct options *options, const char *name)
{
    if (options->only == NULL || strcmp(name, options->only) == 0) {
        return true;
    }
    if (workload_find(options->only) != NULL) {
        return false;
    }
    const size_t length = strlen(options->only);
    return strncmp(name, options->only, length) == 0 && name[length] == '-';
}

bool options_want_store(const struct options *options, const struct adapter *adapter)
{
    return options->store == NULL || strcmp(options->store, adapter->name) == 0;
}
