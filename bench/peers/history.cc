/* A history, stored in both of the orders in which it is read.
 *
 *     by window   window, key             -> value
 *     by key      key, a zero, window     -> value
 *
 * The cache has the newest windows whole, and RocksDB is asked only for older ones. */
#include "cache.hh"
#include "database.hh"

#include <deque>

namespace
{

constexpr size_t PADDED_SIZE = HISTORY_KEY_SIZE_MAX;

size_t unpadded_size(const uint8_t *key)
{
    return strnlen(reinterpret_cast<const char *>(key), PADDED_SIZE);
}

Key by_window(int64_t window, const uint8_t *key)
{
    return Key().add(static_cast<uint64_t>(window)).add(key, unpadded_size(key));
}

Key by_key(int64_t window, const uint8_t *key)
{
    return Key().add(key, unpadded_size(key)).add("", 1).add(static_cast<uint64_t>(window));
}

class History final : public Store
{
  public:
    explicit History(const Setup &setup)
        : setup_(setup), database_(setup.database), size_(setup.workload.value_size),
          span_(static_cast<int64_t>(setup.workload.window_events)),
          first_cached_(setup.cache_bytes > 0 ? 0 : INT64_MAX)
    {
        if (database_ != nullptr) {
            by_window_ = database_->family(0);
            by_key_ = database_->family(1, &setup.settings.lists);
        }
    }

    void write(const events &batch) override
    {
        for (size_t i = 0; i < batch.count; i++) {
            const uint8_t *key = events_key(&batch, i);
            if (batch.times[i] < first_cached_) {
                stage(batch.times[i], key, events_value(&batch, i));
                continue;
            }
            Part &to = part(batch.times[i]);
            cached_bytes_ -= to.table.bytes();
            const size_t index = row_table_obtain(&to.table, key, row_table_hash(key, PADDED_SIZE));
            memcpy(to.table.row(index) + PADDED_SIZE, events_value(&batch, i), size_);
            cached_bytes_ += to.table.bytes();
            to.dirty = true;
        }
        for (; cached_bytes_ > setup_.cache_bytes; first_cached_ += span_) {
            write_part(first_cached_);
            cached_bytes_ -= parts_.front().table.bytes();
            parts_.pop_front();
        }
        if (database_ != nullptr) {
            database_->commit();
        }
    }

    void fetch(const events &batch, digest *digest) override
    {
        Slice end;
        const auto rows = database_ != nullptr ? database_->seeker(by_key_, &end) : nullptr;
        for (size_t i = 0; i < batch.count; i++) {
            const uint8_t *key = events_key(&batch, i);
            const int64_t last = batch.times[i];
            const int64_t first = workload_first_slice(&setup_.workload, last);
            const auto found = [&](int64_t window, const void *value) {
                digest_add_sized(digest, window, key, unpadded_size(key), i, value, size_);
            };
            if (first < first_cached_) {
                const Key end_key = by_key(std::min(last + 1, first_cached_), key);
                end = end_key;
                for (rows->Seek(by_key(first, key)); rows->Valid(); rows->Next()) {
                    found(Key::number_at(rows->key().data() + rows->key().size() - sizeof last),
                          rows->value().data());
                }
                check(rows->status());
            }
            if (last >= first_cached_) {
                fetch_cached(key, std::max(first, first_cached_), last, found);
            }
        }
    }

    void browse(const events &batch, digest *digest) override
    {
        Slice end;
        const auto rows = database_ != nullptr ? database_->seeker(by_window_, &end) : nullptr;
        for (size_t i = 0; i < batch.count; i++) {
            const int64_t window = batch.times[i];
            if (window >= first_cached_) {
                browse_cached(window, events_key(&batch, i), digest);
                continue;
            }
            const Key end_key = Key().add(static_cast<uint64_t>(window + 1));
            end = end_key;
            rows->Seek(by_window(window, events_key(&batch, i)));
            for (size_t place = 0; place < BROWSE_KEYS && rows->Valid(); place++, rows->Next()) {
                digest_add_sized(digest, window, rows->key().data() + sizeof window,
                                 rows->key().size() - sizeof window, place, rows->value().data(),
                                 size_);
            }
            check(rows->status());
        }
    }

    void write_back() override
    {
        for (size_t i = 0; i < parts_.size(); i++) {
            write_part(first_cached_ + static_cast<int64_t>(i) * span_);
        }
    }

  private:
    struct Part {
        explicit Part(size_t row_size) : table(PADDED_SIZE, row_size)
        {
        }

        Table table;
        std::vector<uint32_t> order; /* The indexes of the rows that have been sorted. */
        bool dirty = false;
    };

    Part &part(int64_t window)
    {
        const auto index = static_cast<size_t>((window - first_cached_) / span_);
        while (parts_.size() <= index) {
            cached_bytes_ += parts_.emplace_back(PADDED_SIZE + size_).table.bytes();
        }
        return parts_[index];
    }

    /* Sorts only the rows that are new, and merges them in. */
    static const std::vector<uint32_t> &order_of(Part &sorted)
    {
        std::vector<uint32_t> &order = sorted.order;
        const auto before = [&](uint32_t left, uint32_t right) {
            return memcmp(sorted.table.row(left), sorted.table.row(right), PADDED_SIZE) < 0;
        };
        const auto known = static_cast<ptrdiff_t>(order.size());
        while (order.size() < sorted.table.count) {
            order.push_back(static_cast<uint32_t>(order.size()));
        }
        std::sort(order.begin() + known, order.end(), before);
        std::inplace_merge(order.begin(), order.begin() + known, order.end(), before);
        return order;
    }

    template <typename Found>
    void fetch_cached(const uint8_t *key, int64_t first, int64_t last, Found found)
    {
        const uint32_t hash = row_table_hash(key, PADDED_SIZE);
        part(last);
        const auto begin = parts_.begin() + (first - first_cached_) / span_;
        const auto end = begin + (last - first) / span_ + 1;
        std::for_each(begin, end, [&](Part &in) { row_table_prefetch_slot(&in.table, hash); });
        std::for_each(begin, end, [&](Part &in) { row_table_prefetch_row(&in.table, hash); });
        int64_t window = first;
        for (auto in = begin; in != end; ++in, window += span_) {
            if (const uint8_t *row = row_table_find(&in->table, key, hash)) {
                found(window, row + PADDED_SIZE);
            }
        }
    }

    void browse_cached(int64_t window, const uint8_t *from, digest *digest)
    {
        const Table &table = part(window).table;
        const std::vector<uint32_t> &order = order_of(part(window));
        auto next = std::partition_point(order.begin(), order.end(), [&](uint32_t index) {
            return memcmp(table.row(index), from, PADDED_SIZE) < 0;
        });
        for (size_t place = 0; place < BROWSE_KEYS && next != order.end(); place++, ++next) {
            const uint8_t *row = table.row(*next);
            digest_add_sized(digest, window, row, unpadded_size(row), place, row + PADDED_SIZE,
                             size_);
        }
    }

    void stage(int64_t window, const uint8_t *key, const uint8_t *value)
    {
        check(database_->staged().Put(by_window_, by_window(window, key), slice(value, size_)));
        check(database_->staged().Put(by_key_, by_key(window, key), slice(value, size_)));
    }

    void write_part(int64_t window)
    {
        Part &written = part(window);
        if (written.dirty) {
            for (const uint32_t index : order_of(written)) {
                stage(window, written.table.row(index), written.table.row(index) + PADDED_SIZE);
            }
            database_->commit();
            written.dirty = false;
        }
    }

    const Setup setup_;
    Database *const database_;
    const size_t size_;
    const int64_t span_;
    Family *by_window_ = nullptr;
    Family *by_key_ = nullptr;
    int64_t first_cached_;
    std::deque<Part> parts_;
    size_t cached_bytes_ = 0;
};

} // namespace

std::unique_ptr<Store> make_history(const Setup &setup)
{
    return std::make_unique<History>(setup);
}
