/* What harness/sessions.h keeps in a store.
 *
 *     records   key              -> record
 *     lists     list, sequence   -> items. Without a cache every item is a row.
 *     alarms    see wheel.hh */
#ifndef BENCH_SESSIONS_HH
#define BENCH_SESSIONS_HH

#include "values.hh"
#include "wheel.hh"

#include <optional>

class Sessions final : public Store
{
  public:
    explicit Sessions(const Setup &setup);

    void append(const uint64_t *lists, const void *const *items, size_t count);
    void take(const uint64_t *lists, size_t count, item_visitor *visit, void *context);
    void write_back() override;

    Values records;
    Wheel alarms;

  private:
    Hashes prefetch(const uint64_t *lists, size_t count);
    void take_stored(const uint64_t *lists, size_t count, item_visitor *visit, void *context);
    void evict_lists();

    Database *const database_;
    Family *const family_;
    const size_t size_;
    const size_t cache_bytes_;
    std::optional<Chains> cache_; /* Its keys are big-endian. */
    uint64_t stored_end_ = 0;     /* RocksDB has no list from this one on. */
    std::array<uint64_t, BATCH_EVENTS> keys_;
    uint64_t sequence_ = 0;
};

#endif
