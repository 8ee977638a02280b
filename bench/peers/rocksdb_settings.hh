/* How RocksDB is tuned for each workload. */
#ifndef BENCH_ROCKSDB_SETTINGS_HH
#define BENCH_ROCKSDB_SETTINGS_HH

extern "C" {
#include "harness/workload.h"
}

#include <rocksdb/options.h>

struct RocksSettings {
    rocksdb::Options options; /* Of the database, and of the workload's main column families. */
    rocksdb::Options lists;  /* Of a family that holds the values of sessions, or history by key. */
    rocksdb::Options alarms; /* Of the one behind a Wheel. */
    rocksdb::WriteOptions write;
    rocksdb::ReadOptions get;
    rocksdb::ReadOptions scan;

    int64_t windows_per_family = 1;
    /* If not 0, plain sums that fire are rewritten as values, into families of this many. */
    int64_t folded_windows_per_family = 0;
    size_t cache_bytes = 0;    /* For the hash tables in front. */
    bool ingest_files = false; /* They are flushed into files, not into the memtables. */
    bool split_files = false;  /* Two at a time, on two threads. */
};

RocksSettings rocksdb_settings(const workload &workload);
RocksSettings cached_rocksdb_settings(const workload &workload);
RocksSettings rocksdb_settings_for_restores(const workload &workload);

#endif
