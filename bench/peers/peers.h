/* The stores that Sill is compared with. */
#ifndef BENCH_PEERS_H
#define BENCH_PEERS_H

#include "harness/adapter.h"

extern const struct adapter adapter_rocksdb;
/* The same behind write-back hash tables, in the same budget, flushed in key order. */
extern const struct adapter adapter_rocksdb_cached;
/* Those hash tables alone: they take any memory, and never spill or checkpoint. */
extern const struct adapter adapter_bare;

#endif
