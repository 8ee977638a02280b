/* Alarms in order of time: a timing wheel, whose slots go to RocksDB as they fill.
 *
 *     slot, sequence -> alarms
 *
 * Only the slot that is ringing is sorted. Without a cache, each batch writes one row for each slot
 * that it adds to, which is far less than the row for each timer that Flink writes. */
#ifndef BENCH_WHEEL_HH
#define BENCH_WHEEL_HH

#include "database.hh"

#include <deque>
#include <vector>

class Wheel
{
  public:
    Wheel(const Setup &setup, size_t cache_bytes);

    /* Times are after every watermark so far, and not negative. */
    void schedule(const struct alarm *alarms, size_t count);
    /* Removes and gives the next alarms through `watermark`. One set twice is given once. */
    size_t due(int64_t watermark, struct alarm *alarms);
    void write_back();

  private:
    struct Slot {
        std::vector<struct alarm> cached;
        bool stored = false;
    };

    void write_slot(int64_t number);
    void ring_next_slot();

    Database *const database_;
    Family *const family_;
    const size_t cache_bytes_;
    size_t cached_bytes_ = 0;
    std::vector<int64_t> dirty_slots_;
    uint64_t sequence_ = 0;

    std::deque<Slot> slots_{1}; /* The first is the one that is ringing. */
    int64_t first_slot_ = -1;
    std::vector<struct alarm> ringing_; /* All that is left of it, the latest first. */
    std::vector<std::string> ringing_rows_;
};

#endif
