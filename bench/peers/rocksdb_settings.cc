/* All of RocksDB's tuning: for each workload, the fastest of the settings tried. The alternatives
 * were compared on RocksDB 11.8.1, on two cores, where a difference under 1.2x is within the noise.
 *
 * Sizes are shares of the budget, which holds the memtables and the cache. Indexes and filters are
 * always loaded and come on top, so where RocksDB does point reads it can take more memory than
 * Sill allows itself. That errs in its favour. */
#include "rocksdb_settings.hh"

#include "family_shape.hh"
#include "merge_operators.hh"

namespace
{

constexpr size_t KIB = 1024;

/* Where a cache's sorted rows go. Files are ingested, which leaves the memtables empty. */
enum FlushInto {
    MEMTABLES,
    FILES,
};

/* Settings while they are being made. */
struct Tuning : RocksSettings {
    Tuning(const struct workload &workload, bool is_cached);

    void shape(rocksdb::Options &family, const Shape &chosen) const
    {
        apply_shape(family, budget_bytes, chosen);
    }

    /* Has no effect on plain RocksDB. */
    void cache(double share, FlushInto target)
    {
        if (cached) {
            cache_bytes = static_cast<size_t>(static_cast<double>(budget_bytes) * share);
            ingest_files = target == FILES;
        }
    }

    const uint64_t budget_bytes;
    const bool cached;
};

/* Checkpoints give the durability, so there is no log. One thread writes. */
Tuning::Tuning(const struct workload &workload, bool is_cached)
    : budget_bytes(workload.memory_bytes), cached(is_cached)
{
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
    lists = options;
    alarms = options;
    if (workload.access == ACCESS_SUM) {
        options.merge_operator = std::make_shared<SumOperator>();
    } else if (workload.access == ACCESS_JOIN) {
        options.merge_operator = std::make_shared<ConcatenateOperator>();
    }

    write.disableWAL = true;
    get.ignore_range_deletions = true;
    scan.ignore_range_deletions = true;
    scan.fill_cache = false;
    scan.total_order_seek = true;
}

/* clang-format off */

/* Windows are written blind, read once and dropped. So a memtable is a vector, which the flush
 * threads sort, and there are no compactions, filters or block cache. The rest of the budget is for
 * the vectors and for a second window.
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
 *     lists by a concatenating merge operator, whose longest list takes twice the budget
 * Behind the cache, slower:
 *     flushing into memtables                        1.3x to 2x for sums, 1.1x for lists
 *     one file at a time                             1.2x to 1.4x */
void tune_for_windows(Tuning &tuning)
{
    tuning.cache(0.95, FILES);
    tuning.split_files = tuning.cached;
    tuning.shape(tuning.options, {.memtable = VECTOR, .memtable_share = 1.0 / 8, .memtables = 5,
                                  .block_size = 16 * KIB});
}

/* A slice is read sixty times, so its first firing folds it into a file of plain values, and its
 * memtable is never flushed. A cache holds all sixty slices, and only checkpoints reach RocksDB.
 *
 * Tried, and slower:
 *     leaving the merges, in families of 4 or 10 slices   1.9x, with either kind of memtable
 *     folding by CompactRange                             over 4x
 *     hashed memtables                                    1.7x
 *     behind the cache, ingesting files                   1.5x
 * Tried, and no faster: a block cache of half the budget. */
void tune_for_sliding(Tuning &tuning)
{
    tuning.cache(0.9, MEMTABLES);
    if (tuning.cached) {
        tuning.windows_per_family = 60;
    } else {
        tuning.folded_windows_per_family = 30;
        tuning.ingest_files = true;
    }
    tuning.shape(tuning.options, {.memtable = VECTOR,
                                  .memtable_share = tuning.cached ? 1.0 / 16 : 1.0 / 4,
                                  .memtables = 3, .block_size = 16 * KIB});
}

/* Tried, and slower:
 *     a family for each window                 1.8x
 *     behind the cache, ingesting files        up to 2x
 * Tried, and no faster: hashed memtables, 24 windows in a family, either kind of compaction. */
void tune_for_late_events(Tuning &tuning)
{
    tuning.cache(0.6, MEMTABLES);
    tuning.windows_per_family = 8;
    tuning.shape(tuning.options, {.memtable = SKIP_LIST,
                                  .memtable_share = tuning.cached ? 1.0 / 8 : 1.0 / 4,
                                  .block_size = 2 * KIB, .filters = true});
}

/* Nearly every read decompresses a block, so blocks are small. Memory goes to hashed memtables
 * that are updated in place, and to the indexes and filters.
 *
 * Tried, and slower:
 *     skip list memtables                              1.3x to 1.8x
 *     leveled compaction                               1.3x
 *     no compaction                                    1.8x
 *     4 KiB blocks, or pread                           1.2x
 *     a Get for each key                               up to 1.3x
 * Tried, and no faster:
 *     a block cache of a quarter of the budget, even with Zipf keys
 *     512-byte blocks, a hash index in each block, batches sorted by key
 * Behind the cache, slower:
 *     flushing into hashed memtables                   1.4x to 1.6x
 *     compacting at eight runs                         1.4x */
void tune_for_point_reads(Tuning &tuning)
{
    tuning.cache(0.8, FILES);
    tuning.shape(tuning.options, {.memtable = tuning.cached ? SKIP_LIST : HASHED_IN_PLACE,
                                  .memtable_share = 1.0 / 5, .hashed_key_size = KEY_SIZE,
                                  .compaction = UNIVERSAL,
                                  .compaction_trigger = tuning.cached ? 4 : 8,
                                  .block_size = KIB, .filters = true});
    /* Every key exists, so a read that gets as far as the oldest run needs no filter there. */
    tuning.options.optimize_filters_for_hits = true;
}

/* Most probes find nothing in most runs, so what counts is how few filters there are to ask.
 *
 * Tried, and slower:
 *     no compaction, or compacting at eight runs   1.4x
 *     skip list memtables                          1.25x
 * Tried, and no faster: 12 or 24 windows in a family. */
void tune_for_join(Tuning &tuning)
{
    tuning.cache(0.6, FILES);
    tuning.windows_per_family = tuning.cached ? 12 : 6;
    tuning.shape(tuning.options, {.memtable = tuning.cached ? SKIP_LIST : HASHED,
                                  .memtable_share = 1.0 / 4, .hashed_key_size = JOIN_KEY_SIZE,
                                  .compaction = UNIVERSAL, .block_size = KIB, .filters = true});
}

/* `options` is for the order by window, and `lists` for the order by key.
 *
 * Tried, and slower:
 *     the order by window alone, with a MultiGet for each fetch   2.5x
 *     leveled compaction of the order by key                      1.2x
 *     a cache of 0.7                                              1.2x
 * Tried, and no faster: 1 KiB blocks by key, with universal compaction of both. */
void tune_for_history(Tuning &tuning)
{
    const double memtables_share = tuning.cached ? 3.0 / 16 : 3.0 / 8;
    tuning.cache(0.5, MEMTABLES);
    tuning.shape(tuning.options, {.memtable = SKIP_LIST, .memtable_share = memtables_share / 3,
                                  .compaction = LEVELED, .block_size = 4 * KIB});
    tuning.shape(tuning.lists, {.memtable = SKIP_LIST, .memtable_share = memtables_share * 2 / 3,
                                .compaction = UNIVERSAL, .block_size = 2 * KIB});
}

/* Sessions and timers: a record for each key, and alarms. Sessions have lists too.
 *
 * Tried, and slower:
 *     no compaction of the lists                      1.6x
 *     timers without filters, compacted at two runs   1.4x
 *     behind the cache, flushing into memtables       1.1x for sessions, 1.3x for timers
 * Tried, and no faster: compacting timers at eight runs; for the lists, universal compaction, a
 * block cache, or 1 KiB blocks. */
void tune_for_alarms(Tuning &tuning, double records_share)
{
    tuning.cache(0.8, FILES);
    tuning.shape(tuning.options, {.memtable = tuning.cached ? SKIP_LIST : HASHED_IN_PLACE,
                                  .memtable_share = records_share, .hashed_key_size = KEY_SIZE,
                                  .compaction = UNIVERSAL, .block_size = KIB, .filters = true});
    tuning.shape(tuning.lists, {.memtable = SKIP_LIST,
                                .memtable_share = tuning.cached ? 1.0 / 16 : 1.0 / 4,
                                .compaction = LEVELED, .block_size = 4 * KIB});
    tuning.shape(tuning.alarms, {.memtable = SKIP_LIST, .memtable_share = 1.0 / 16,
                                 .compaction = UNIVERSAL, .compaction_trigger = 8,
                                 .block_size = 16 * KIB});
}

/* clang-format on */

RocksSettings tune(const workload &workload, bool cached)
{
    Tuning tuning(workload, cached);
    if (workload.access == ACCESS_GET_PUT) {
        tune_for_point_reads(tuning);
    } else if (workload.access == ACCESS_JOIN) {
        tune_for_join(tuning);
    } else if (workload.access == ACCESS_HISTORY) {
        tune_for_history(tuning);
    } else if (workload.access == ACCESS_SESSIONS) {
        tune_for_alarms(tuning, 1.0 / 6);
    } else if (workload.access == ACCESS_TIMERS) {
        tune_for_alarms(tuning, 1.0 / 4);
    } else if (workload.slices > 0) {
        tune_for_sliding(tuning);
    } else if (workload.kept_windows > 0) {
        tune_for_late_events(tuning);
    } else {
        tune_for_windows(tuning);
    }
    return tuning;
}

} // namespace

RocksSettings rocksdb_settings(const workload &workload)
{
    return tune(workload, false);
}

RocksSettings cached_rocksdb_settings(const workload &workload)
{
    return tune(workload, true);
}

/* Opening reads the manifest and few files, whose indexes are small. */
RocksSettings rocksdb_settings_for_restores(const workload &workload)
{
    Tuning tuning(workload, false);
    tuning.shape(tuning.options, {.memtable = SKIP_LIST,
                                  .memtable_share = 1.0 / 2,
                                  .compaction = LEVELED,
                                  .block_size = 16 * KIB});
    tuning.options.max_open_files = 20;
    tuning.options.max_file_opening_threads = 1;
    tuning.options.skip_stats_update_on_db_open = true;
    return tuning;
}
