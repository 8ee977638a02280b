/* Sums in windows, on plain RocksDB: key -> counters, written with Merge. */
#include "sorted_writer.hh"
#include "windows.hh"

namespace
{

class PlainSums final : public Store
{
  public:
    explicit PlainSums(const Setup &setup)
        : setup_(setup), windows_(setup),
          folded_(setup, setup.settings.folded_windows_per_family, true)
    {
    }

    void write(const events &batch) override
    {
        Database &database = *setup_.database;
        for (size_t i = 0; i < batch.count; i++) {
            check(database.staged().Merge(windows_.family(batch.times[i]),
                                          windows_.key(batch.times[i], events_key(&batch, i)),
                                          slice(events_value(&batch, i), batch.value_size)));
            if (setup_.workload.calls == CALLS_SINGLE || i + 1 == batch.count) {
                database.commit();
            }
        }
    }

    void read(const events &batch, digest *digest) override
    {
        for (size_t i = 0; i < batch.count; i++) {
            keys_[i] = windows_.key(batch.times[i], events_key(&batch, i));
            lookups_.add(windows_.family(batch.times[i]), keys_[i], i);
        }
        setup_.database->get(lookups_, [&](size_t i, Slice sum) {
            digest_add(digest, batch.times[i], events_key(&batch, i), i, sum.data(), sum.size());
        });
    }

    void scan(int64_t window, sink *sink) override
    {
        if (folds() && window > last_folded_) {
            fold(window);
        }
        (folds() ? folded_ : windows_).scan(window, [&](const char *key, Slice sum) {
            sink_add(sink, window, key, 0, sum.data(), sum.size());
        });
    }

    void purge(int64_t window) override
    {
        (folds() ? folded_ : windows_).purge(window);
    }

    void write_back() override
    {
    }

  private:
    bool folds() const
    {
        return setup_.settings.folded_windows_per_family > 0;
    }

    void fold(int64_t window)
    {
        SortedWriter writer(*setup_.database, folded_.family(window));
        windows_.scan(
            window, [&](const char *key, Slice sum) { writer.put(folded_.key(window, key), sum); });
        writer.finish();
        windows_.purge(window);
        last_folded_ = window;
    }

    const Setup setup_;
    Windows windows_;
    Windows folded_;
    int64_t last_folded_ = -1;
    std::array<Key, BATCH_EVENTS> keys_;
    Lookups lookups_;
};

} // namespace

std::unique_ptr<Store> make_plain_sums(const Setup &setup)
{
    return std::make_unique<PlainSums>(setup);
}
