/* The state of one workload on a peer. Its calls are those of harness/adapter.h, and it has only
 * the ones that its workload makes.
 *
 * Most are written once for all three peers. Plain RocksDB has a database and no cache, the bare
 * table has a cache without a limit and no database, and cached RocksDB has both. */
#ifndef BENCH_STORE_HH
#define BENCH_STORE_HH

extern "C" {
#include "harness/adapter.h"
}

#include "rocksdb_settings.hh"

#include <memory>

class Database;

struct Setup {
    const struct workload &workload;
    const RocksSettings &settings;
    Database *database;
    size_t cache_bytes;
};

class Store
{
  public:
    virtual ~Store() = default;

    /* clang-format off */
    virtual void write(const events &) { refuse(); }
    virtual void read(const events &, digest *) { refuse(); }
    virtual void probe(const events &, digest *) { refuse(); }
    virtual void fetch(const events &, digest *) { refuse(); }
    virtual void browse(const events &, digest *) { refuse(); }
    virtual void scan(int64_t, sink *) { refuse(); }
    virtual void pop(int64_t, sink *) { refuse(); }
    virtual void purge(int64_t) { refuse(); }
    /* clang-format on */

    /* Hands the database all that only the cache has, for a checkpoint. */
    virtual void write_back() = 0;

  private:
    static void refuse()
    {
        bench_fail("the driver made a call that this workload does not have");
    }
};

std::unique_ptr<Store> make_plain_sums(const Setup &setup);
std::unique_ptr<Store> make_cached_sums(const Setup &setup);
std::unique_ptr<Store> make_lists(const Setup &setup);
std::unique_ptr<Store> make_oversized(const Setup &setup);
std::unique_ptr<Store> make_join(const Setup &setup);
std::unique_ptr<Store> make_history(const Setup &setup);
std::unique_ptr<Store> make_timers(const Setup &setup);

#endif
