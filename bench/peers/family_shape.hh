/* The few choices that decide how fast a column family is, and what they mean to RocksDB. */
#ifndef BENCH_FAMILY_SHAPE_HH
#define BENCH_FAMILY_SHAPE_HH

#include <rocksdb/options.h>

enum Memtable {
    VECTOR, /* Sorted by the flush. Reading it before that sorts a copy. */
    SKIP_LIST,
    HASHED,
    HASHED_IN_PLACE, /* A put overwrites the key's value. */
};

enum Compaction {
    UNCOMPACTED,
    UNIVERSAL,
    LEVELED,
};

/* Shares are of the budget. */
struct Shape {
    Memtable memtable;
    double memtable_share;
    int memtables = 2;
    size_t hashed_key_size = 0;
    Compaction compaction = UNCOMPACTED;
    int compaction_trigger = 4; /* Sorted runs. */
    size_t block_size;
    double block_cache_share = 0;
    bool filters = false; /* Bloom filters of 10 bits for each key, always loaded. */
};

void apply_shape(rocksdb::Options &options, uint64_t budget_bytes, const Shape &shape);

#endif
