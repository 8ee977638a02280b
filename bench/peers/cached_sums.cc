/* Sums in windows, in a hash table for each.
 *
 * A window that has never been evicted is whole in its table, stays there through checkpoints, and
 * is read without RocksDB. After that its table has only what RocksDB lacks. */
#include "sorted_writer.hh"
#include "windows.hh"

#include <optional>

namespace
{

class CachedSums final : public Store
{
  public:
    explicit CachedSums(const Setup &setup)
        : setup_(setup), size_(setup.workload.value_size), windows_(setup), sum_(size_)
    {
    }

    void write(const events &batch) override
    {
        const auto parts = parts_of<Part>(batch, [this](int64_t time) { return &part(time); });
        if (setup_.workload.calls == CALLS_SINGLE) {
            for (size_t i = 0; i < batch.count; i++) {
                add(*parts[i], batch, i, row_table_hash(events_key(&batch, i), KEY_SIZE));
            }
        } else {
            const Hashes hashes = prefetch_rows(batch.keys, KEY_SIZE, batch.count,
                                                [&](size_t i) { return &*parts[i]->table; });
            for (size_t i = 0; i < batch.count; i++) {
                add(*parts[i], batch, i, hashes[i]);
            }
        }
        while (setup_.database != nullptr && total_bytes(parts_) > setup_.cache_bytes) {
            evict();
        }
    }

    void read(const events &batch, digest *digest) override
    {
        const auto parts = parts_of<Part>(batch, [this](int64_t time) { return &part(time); });
        const Hashes hashes = prefetch_rows(batch.keys, KEY_SIZE, batch.count,
                                            [&](size_t i) { return &*parts[i]->table; });
        std::array<Slice, BATCH_EVENTS> stored;
        for (size_t i = 0; i < batch.count; i++) {
            if (!parts[i]->whole) {
                keys_[i] = windows_.key(batch.times[i], events_key(&batch, i));
                lookups_.add(windows_.family(batch.times[i]), keys_[i], i);
            }
        }
        if (lookups_.count > 0) {
            setup_.database->get(lookups_, [&](size_t i, Slice sum) { stored[i] = sum; });
        }
        for (size_t i = 0; i < batch.count; i++) {
            const uint8_t *key = events_key(&batch, i);
            const uint8_t *row = row_table_find(&*parts[i]->table, key, hashes[i]);
            if (row != nullptr || !stored[i].empty()) {
                digest_add(digest, batch.times[i], key, i, total(row, stored[i]), size_);
            }
        }
    }

    void scan(int64_t window, sink *sink) override
    {
        Part &scanned = part(window);
        const Table &table = *scanned.table;
        if (scanned.whole) {
            for (size_t i = 0; i < table.count; i++) {
                if (i + SINK_PREFETCH_ROWS < table.count) {
                    sink_prefetch(sink, table.row(i + SINK_PREFETCH_ROWS));
                }
                sink_add(sink, window, table.row(i), 0, table.row(i) + KEY_SIZE, size_);
            }
            return;
        }
        const std::vector<SortedRow> order = table.sorted([](size_t) { return true; });
        auto next = order.begin();
        windows_.scan(window, [&](const char *key, Slice stored) {
            int side = 1;
            for (; next != order.end() && (side = memcmp(next->row, key, KEY_SIZE)) < 0; ++next) {
                sink_add(sink, window, next->row, 0, next->row + KEY_SIZE, size_);
            }
            const uint8_t *row = side == 0 ? (next++)->row : nullptr;
            sink_add(sink, window, key, 0, total(row, stored), size_);
        });
        for (; next != order.end(); ++next) {
            sink_add(sink, window, next->row, 0, next->row + KEY_SIZE, size_);
        }
    }

    void purge(int64_t window) override
    {
        parts_.erase(window);
        windows_.purge(window);
    }

    void write_back() override
    {
        for (auto &[window, dirty] : parts_) {
            write_part(window, dirty);
            if (!dirty.whole) {
                empty(dirty);
            }
        }
    }

  private:
    struct Part {
        std::optional<Table> table;
        bool whole = true;
        std::vector<bool> clean; /* For the rows that were there at the last write-back. */

        size_t bytes() const
        {
            return table->count == 0 ? 0 : table->bytes();
        }
    };

    void empty(Part &emptied) const
    {
        emptied.table.emplace(KEY_SIZE, KEY_SIZE + size_);
        emptied.clean.clear();
    }

    Part &part(int64_t window)
    {
        Part &found = parts_[window];
        if (!found.table) {
            empty(found);
        }
        return found;
    }

    void add(Part &to, const events &batch, size_t i, uint32_t hash) const
    {
        const size_t index = row_table_obtain(&*to.table, events_key(&batch, i), hash);
        workload_sum(to.table->row(index) + KEY_SIZE, events_value(&batch, i), size_);
        if (index < to.clean.size()) {
            to.clean[index] = false;
        }
    }

    /* At least one of the two is there. */
    const void *total(const uint8_t *row, Slice stored)
    {
        if (row == nullptr) {
            return stored.data();
        }
        if (stored.empty()) {
            return row + KEY_SIZE;
        }
        memcpy(sum_.data(), stored.data(), size_);
        workload_sum(sum_.data(), row + KEY_SIZE, size_);
        return sum_.data();
    }

    void write_part(int64_t window, Part &written)
    {
        const std::vector<SortedRow> order = written.table->sorted(
            [&](size_t i) { return i >= written.clean.size() || !written.clean[i]; });
        if (order.empty()) {
            return;
        }
        const auto write_rows = [&](SortedWriter &writer, SortedRows rows) {
            visit_rows(rows, [&](const uint8_t *row) {
                if (written.whole) {
                    writer.put(windows_.key(window, row), slice(row + KEY_SIZE, size_));
                } else {
                    writer.merge(windows_.key(window, row), slice(row + KEY_SIZE, size_));
                }
            });
        };
        write_sorted(setup_, windows_.family(window), order, write_rows);
        written.clean.assign(written.table->count, true);
    }

    /* Windows that have fired go before the two that may be open, if that frees anything much. */
    void evict()
    {
        auto victim = largest(parts_.begin(), parts_.end());
        if (parts_.size() > 2) {
            const auto fired = largest(parts_.begin(), std::prev(parts_.end(), 2));
            if (fired->second.bytes() > victim->second.bytes() / 4) {
                victim = fired;
            }
        }
        write_part(victim->first, victim->second);
        victim->second.whole = false;
        empty(victim->second);
    }

    const Setup setup_;
    const size_t size_;
    Windows windows_;
    std::map<int64_t, Part> parts_;
    std::vector<uint8_t> sum_;
    std::array<Key, BATCH_EVENTS> keys_;
    Lookups lookups_;
};

} // namespace

std::unique_ptr<Store> make_cached_sums(const Setup &setup)
{
    return std::make_unique<CachedSums>(setup);
}
