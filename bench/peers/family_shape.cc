#include "family_shape.hh"

#include <rocksdb/cache.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/memtablerep.h>
#include <rocksdb/slice_transform.h>
#include <rocksdb/table.h>

namespace
{

constexpr size_t BYTES_PER_HASH_BUCKET = 64;

size_t share_of(uint64_t budget_bytes, double share)
{
    return static_cast<size_t>(static_cast<double>(budget_bytes) * share);
}

void shape_memtables(rocksdb::Options &options, uint64_t budget_bytes, const Shape &shape)
{
    options.write_buffer_size = share_of(budget_bytes, shape.memtable_share);
    options.max_write_buffer_number = shape.memtables;
    if (shape.memtable == VECTOR) {
        options.memtable_factory = std::make_shared<rocksdb::VectorRepFactory>();
    } else if (shape.memtable != SKIP_LIST) {
        options.memtable_factory.reset(
            rocksdb::NewHashLinkListRepFactory(options.write_buffer_size / BYTES_PER_HASH_BUCKET));
        options.prefix_extractor.reset(rocksdb::NewFixedPrefixTransform(shape.hashed_key_size));
        options.inplace_update_support = shape.memtable == HASHED_IN_PLACE;
    } else if (shape.filters) {
        options.memtable_whole_key_filtering = true;
        options.memtable_prefix_bloom_size_ratio = 0.02;
    }
}

void shape_compactions(rocksdb::Options &options, uint64_t budget_bytes, const Shape &shape)
{
    options.disable_auto_compactions = shape.compaction == UNCOMPACTED;
    if (shape.compaction == UNCOMPACTED) {
        return;
    }
    if (shape.compaction == UNIVERSAL) {
        options.compaction_style = rocksdb::kCompactionStyleUniversal;
    } else {
        options.max_bytes_for_level_base = budget_bytes;
        options.target_file_size_base = budget_bytes / 4;
    }
    options.level0_file_num_compaction_trigger = shape.compaction_trigger;
    options.level0_slowdown_writes_trigger = 60;
    options.level0_stop_writes_trigger = 80;
}

void shape_files(rocksdb::Options &options, uint64_t budget_bytes, const Shape &shape)
{
    rocksdb::BlockBasedTableOptions table;
    table.block_size = shape.block_size;
    table.no_block_cache = shape.block_cache_share == 0;
    if (!table.no_block_cache) {
        const int shard_bits = 0;
        table.block_cache =
            rocksdb::NewLRUCache(share_of(budget_bytes, shape.block_cache_share), shard_bits);
    }
    if (shape.filters) {
        table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
        /* Where there is a prefix, it is the whole key already. */
        table.whole_key_filtering = options.prefix_extractor == nullptr;
    }
    options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
}

} // namespace

void apply_shape(rocksdb::Options &options, uint64_t budget_bytes, const Shape &shape)
{
    shape_memtables(options, budget_bytes, shape);
    shape_compactions(options, budget_bytes, shape);
    shape_files(options, budget_bytes, shape);
}
