/* Where RocksDB keeps windows: in a column family for each few, which a purge drops whole. If
 * several share one, their keys start with the window. */
#ifndef BENCH_WINDOWS_HH
#define BENCH_WINDOWS_HH

#include "database.hh"

class Windows
{
  public:
    explicit Windows(const Setup &setup) : Windows(setup, setup.settings.windows_per_family, false)
    {
    }

    /* Windows that are `apart` have families beside the usual ones. */
    Windows(const Setup &setup, int64_t windows_per_family, bool apart)
        : database_(setup.database), span_(static_cast<int64_t>(setup.workload.window_events)),
          family_span_(span_ * windows_per_family), apart_(apart)
    {
    }

    /* The first window of those that share a family with `window`. */
    int64_t segment(int64_t window) const
    {
        return family_span_ == span_ ? window : window - window % family_span_;
    }

    Family *family(int64_t window)
    {
        return database_->family(number(window));
    }

    Key key(int64_t window, const void *key) const
    {
        Key whole;
        if (family_span_ != span_) {
            whole.add(static_cast<uint64_t>(window));
        }
        return whole.add(key, KEY_SIZE);
    }

    /* Calls visit(key, value) for the window's rows, in order. */
    template <typename Visit> void scan(int64_t window, Visit visit)
    {
        const Key end_key = Key().add(static_cast<uint64_t>(window) + 1);
        const Slice end = end_key;
        const size_t prefix_size = family_span_ == span_ ? 0 : sizeof window;
        const auto rows = database_->scan(family(window), prefix_size == 0 ? nullptr : &end);
        if (prefix_size == 0) {
            rows->SeekToFirst();
        } else {
            rows->Seek(Key().add(static_cast<uint64_t>(window)));
        }
        for (; rows->Valid(); rows->Next()) {
            visit(rows->key().data() + prefix_size, rows->value());
        }
        check(rows->status());
    }

    /* Returns whether that was the last of its segment. */
    bool purge(int64_t window)
    {
        const bool last = segment(window + span_) != segment(window);
        if (last && database_ != nullptr) {
            database_->drop(number(window));
        }
        return last;
    }

  private:
    int64_t number(int64_t window) const
    {
        return apart_ ? ~segment(window) : segment(window);
    }

    Database *const database_;
    const int64_t span_;
    const int64_t family_span_;
    const bool apart_;
};

#endif
