#include "window/cluster.h"

static void lay_out(struct cluster *cluster, struct split split)
{
    cluster->count = 0;
    for (uint32_t first = 0; first < CLUSTER_GROUPS; first = split.ends[cluster->count++]) {
        cluster->groups[cluster->count] = (sill_groups){first, split.ends[cluster->count]};
        cluster->directories[cluster->count] = test_directory();
    }
}

static void open_stores(struct cluster *cluster)
{
    sill_store_options options = SILL_STORE_OPTIONS_INIT;
    options.group_count = CLUSTER_GROUPS;
    for (size_t i = 0; i < cluster->count; i++) {
        options.groups = cluster->groups[i];
        OK(sill_store_open(cluster->pool, cluster->directories[i], &options, &cluster->stores[i],
                           &test_error));
    }
}

static void close_stores(struct cluster *cluster)
{
    for (size_t i = 0; i < cluster->count; i++) {
        sill_store_close(cluster->stores[i]);
    }
}

struct cluster cluster_open(struct split split)
{
    struct cluster cluster = {0};
    sill_pool_options options = SILL_POOL_OPTIONS_INIT;
    options.memory_bytes = SILL_MEMORY_BYTES_MIN;
    OK(sill_pool_open(&options, &cluster.pool, &test_error));
    lay_out(&cluster, split);
    open_stores(&cluster);
    return cluster;
}

void cluster_close(struct cluster *cluster)
{
    close_stores(cluster);
    sill_pool_close(cluster->pool);
    *cluster = (struct cluster){0};
}

void cluster_checkpoint(struct cluster *cluster)
{
    cluster->checkpoint_id++;
    for (size_t i = 0; i < cluster->count; i++) {
        OK(sill_store_checkpoint(cluster->stores[i], cluster->checkpoint_id, text(""),
                                 &test_error));
    }
}

void cluster_reopen(struct cluster *cluster)
{
    cluster_checkpoint(cluster);
    close_stores(cluster);
    open_stores(cluster);
}

void cluster_rescale(struct cluster *cluster, struct split split)
{
    cluster_checkpoint(cluster);
    close_stores(cluster);
    const size_t source_count = cluster->count;
    sill_source sources[CLUSTER_STORES_MAX];
    for (size_t i = 0; i < source_count; i++) {
        sources[i] = (sill_source)SILL_SOURCE_INIT;
        sources[i].directory = cluster->directories[i];
    }
    lay_out(cluster, split);
    sill_import_options options = SILL_IMPORT_OPTIONS_INIT;
    for (size_t i = 0; i < cluster->count; i++) {
        options.groups = cluster->groups[i];
        OK(sill_import(cluster->pool, cluster->directories[i], sources, source_count, &options,
                       NULL, &test_error));
    }
    open_stores(cluster);
}

size_t cluster_owner(const struct cluster *cluster, uint32_t group)
{
    size_t index = 0;
    while (index + 1 < cluster->count && group >= cluster->groups[index].end) {
        index++;
    }
    return index;
}

struct split random_split(size_t count, uint64_t *random)
{
    struct split split = {{0}};
    uint32_t end = 0;
    for (size_t i = 0; i + 1 < count; i++) {
        end += 1 + (uint32_t)test_random_below(random, CLUSTER_GROUPS - end - (count - i - 1));
        split.ends[i] = end;
    }
    split.ends[count - 1] = CLUSTER_GROUPS;
    return split;
}
