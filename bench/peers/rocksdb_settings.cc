/* All of RocksDB's tuning. Each workload has the fastest of the settings tried whose anonymous
 * memory stays within what Sill allows itself: the budget plus 8 MiB. Sizes are shares of the
 * budget. The alternatives were compared on RocksDB 11.8.1, on two cores,
 * where a difference under 1.2x is within the noise. */
#include "rocksdb_settings.hh"

#include <rocksdb/filter_policy.h>
#include <rocksdb/memtablerep.h>
#include <rocksdb/merge_operator.h>
#include <rocksdb/slice_transform.h>
#include <rocksdb/table.h>

namespace
{

using rocksdb::Options;
using rocksdb::Slice;

/* Folds all of a key's operands in one call, where AssociativeMergeOperator would copy the running
 * total for each of them. */
class SumOperator final : public rocksdb::MergeOperator
{
  public:
    const char *Name() const override
    {
        return "sum";
    }

    bool FullMergeV2(const MergeOperationInput &input, MergeOperationOutput *output) const override
    {
        sum(input.operand_list, output->new_value);
        if (input.existing_value != nullptr) {
            workload_sum(output->new_value.data(), input.existing_value->data(),
                         output->new_value.size());
        }
        return true;
    }

    bool PartialMergeMulti(const Slice & /*key*/, const std::deque<Slice> &operands,
                           std::string *total, rocksdb::Logger * /*logger*/) const override
    {
        sum(operands, *total);
        return true;
    }

  private:
    template <typename Operands> static void sum(const Operands &operands, std::string &total)
    {
        total.assign(operands.front().size(), '\0');
        for (const Slice &operand : operands) {
            workload_sum(total.data(), operand.data(), total.size());
        }
    }
};

/* Checkpoints give the durability, so there is no log. One thread writes. */
RocksSettings common_settings()
{
    RocksSettings settings;
    Options &options = settings.options;
    options.create_if_missing = true;
    options.compression = rocksdb::kLZ4Compression;
    options.allow_mmap_reads = true;
    options.allow_concurrent_memtable_write = false;
    options.max_background_flushes = 2;
    options.max_background_compactions = 1;
    options.avoid_flush_during_shutdown = true;
    options.flush_verify_memtable_count = false;
    options.force_consistency_checks = false;
    options.info_log_level = rocksdb::WARN_LEVEL;
    options.stats_dump_period_sec = 0;

    settings.write.disableWAL = true;
    settings.get.ignore_range_deletions = true;
    settings.scan.ignore_range_deletions = true;
    settings.scan.fill_cache = false;
    settings.scan.total_order_seek = true;
    return settings;
}

/* Windows are written blind, read once and dropped. So a memtable is a vector, which the flush
 * threads sort, and there are no compactions, filters or block cache.
 *
 * Tried, and slower:
 *     skip list memtables                            2x for hot sums, 1.1x to 1.3x otherwise
 *     hot sums by inplace_callback, hashed memtable  1.3x, though with less CPU
 *     hot sums by Get and Put, updated in place      1.9x
 *     leveled compaction                             1.6x
 * Tried, and no faster:
 *     universal compaction
 *     memtables from 1/32 to 1/4 of the budget
 *     one column family and DeleteRange, which holds on to the disk of purged windows
 *     lists by a concatenating merge operator, whose longest list takes twice the budget */
void tune_for_windows(Options &options, const workload &workload)
{
    options.memtable_factory = std::make_shared<rocksdb::VectorRepFactory>();
    options.write_buffer_size = workload.memory_bytes / 8;
    options.max_write_buffer_number = 5; /* The rest is for the vectors and for a second window. */
    options.disable_auto_compactions = true;
    if (workload.access == ACCESS_SUM) {
        options.merge_operator = std::make_shared<SumOperator>();
    }

    rocksdb::BlockBasedTableOptions table;
    table.block_size = size_t{16} << 10;
    table.no_block_cache = true;
    options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
}

/* Nearly every read decompresses a block, so blocks are small. Memory goes to hashed memtables
 * that are updated in place, and to the indexes and filters, which are always loaded.
 *
 * Tried, and slower:
 *     skip list memtables                              1.3x to 1.8x
 *     leveled compaction                               1.3x
 *     no compaction                                    1.8x
 *     4 KiB blocks, or pread                           1.2x
 *     a Get for each key                               up to 1.3x
 * Tried, and no faster:
 *     a block cache of a quarter of the budget, even with Zipf keys
 *     512-byte blocks, a hash index in each block, batches sorted by key */
void tune_for_point_reads(Options &options, const workload &workload)
{
    options.write_buffer_size = workload.memory_bytes / 5;
    options.max_write_buffer_number = 2;
    const size_t entries = options.write_buffer_size / (KEY_SIZE + workload.value_size);
    options.memtable_factory.reset(rocksdb::NewHashLinkListRepFactory(entries));
    options.prefix_extractor.reset(rocksdb::NewFixedPrefixTransform(KEY_SIZE));
    options.inplace_update_support = true;

    options.compaction_style = rocksdb::kCompactionStyleUniversal;
    options.level0_file_num_compaction_trigger = 8;
    options.level0_slowdown_writes_trigger = 60;
    options.level0_stop_writes_trigger = 80;
    /* Every key exists, so a read that gets as far as the oldest run needs no filter there. */
    options.optimize_filters_for_hits = true;

    rocksdb::BlockBasedTableOptions table;
    table.block_size = 1024;
    table.no_block_cache = true;
    table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
    table.whole_key_filtering = false; /* The prefix is the whole key already. */
    options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
}

} // namespace

RocksSettings rocksdb_settings(const workload &workload)
{
    RocksSettings settings = common_settings();
    if (workload.access == ACCESS_GET_PUT) {
        tune_for_point_reads(settings.options, workload);
    } else {
        tune_for_windows(settings.options, workload);
    }
    return settings;
}
