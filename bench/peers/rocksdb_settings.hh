/* How RocksDB is tuned for each workload. */
#ifndef BENCH_ROCKSDB_SETTINGS_HH
#define BENCH_ROCKSDB_SETTINGS_HH

extern "C" {
#include "harness/workload.h"
}

#include <rocksdb/options.h>

struct RocksSettings {
    rocksdb::Options options;
    rocksdb::WriteOptions write;
    rocksdb::ReadOptions get;
    rocksdb::ReadOptions scan;
};

RocksSettings rocksdb_settings(const workload &workload);

#endif
