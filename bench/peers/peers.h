/* The stores that Sill is compared with. */
#ifndef BENCH_PEERS_H
#define BENCH_PEERS_H

#include "harness/adapter.h"

extern const struct adapter adapter_rocksdb;
/* The same behind write-back hash tables, in the same budget, flushed in key order. */
extern const struct adapter adapter_rocksdb_cached;
/* Those hash tables alone: they take any memory, and never spill or checkpoint. */
extern const struct adapter adapter_bare;
/* RocksDB, tuned to open a large checkpoint quickly. */
extern const struct adapter adapter_rocksdb_for_restores;

/* `immutable` says that a file of that name always has the same contents. */
typedef void file_visitor(void *context, const char *name, uint64_t size, bool immutable);

/* For the newest checkpoint of a RocksDB that was opened in `directory`. */
void peers_list_checkpoint(const char *directory, int64_t id, file_visitor *visit, void *context);
/* Moves it, once the store is closed, to a new directory `path` that an adapter can open. */
void peers_take_checkpoint(const char *directory, int64_t id, char *path);

#endif
