/* Lists in windows: key, sequence -> items. Without a cache every item is a row. */
#include "sorted_writer.hh"
#include "windows.hh"

namespace
{

class Lists final : public Store
{
  public:
    explicit Lists(const Setup &setup)
        : setup_(setup), size_(setup.workload.value_size), windows_(setup)
    {
    }

    void write(const events &batch) override
    {
        if (setup_.cache_bytes == 0) {
            write_through(batch);
            return;
        }
        const auto parts = parts_of<Chains>(batch, [this](int64_t time) { return &part(time); });
        const Hashes hashes = prefetch_rows(batch.keys, KEY_SIZE, batch.count,
                                            [&](size_t i) { return &parts[i]->heads(); });
        for (size_t i = 0; i < batch.count; i++) {
            memcpy(parts[i]->append(events_key(&batch, i), hashes[i]), events_value(&batch, i),
                   size_);
        }
        if (total_bytes(parts_) > setup_.cache_bytes) {
            evict(largest(parts_.begin(), parts_.end()));
        }
    }

    /* A list is what RocksDB has of it, and then what the cache has. */
    void scan(int64_t window, sink *sink) override
    {
        Chains &cached = part(window);
        std::array<char, KEY_SIZE> key{};
        uint64_t place = 0;
        const auto finish_list = [&](uint8_t *head) {
            cached.visit(head, [&](const uint8_t *item) {
                sink_add(sink, window, head, place++, item, size_);
            });
            cached.release(head);
            place = 0;
        };
        if (setup_.database != nullptr) {
            windows_.scan(window, [&](const char *row_key, Slice items) {
                if (memcmp(key.data(), row_key, KEY_SIZE) != 0) {
                    finish_list(cached.heads().find(key.data()));
                    memcpy(key.data(), row_key, KEY_SIZE);
                }
                for (size_t offset = 0; offset < items.size(); offset += size_) {
                    sink_add(sink, window, row_key, place++, items.data() + offset, size_);
                }
            });
            finish_list(cached.heads().find(key.data()));
        }
        for (size_t i = 0; i < cached.heads().count; i++) {
            finish_list(cached.heads().row(i));
        }
    }

    void purge(int64_t window) override
    {
        parts_.erase(window);
        windows_.purge(window);
    }

    void write_back() override
    {
        while (!parts_.empty()) {
            evict(parts_.begin());
        }
    }

  private:
    Chains &part(int64_t window)
    {
        return parts_.try_emplace(window, KEY_SIZE, size_).first->second;
    }

    void write_through(const events &batch)
    {
        for (size_t i = 0; i < batch.count; i++) {
            const int64_t window = batch.times[i];
            check(setup_.database->staged().Put(
                windows_.family(window),
                windows_.key(window, events_key(&batch, i)).add(sequence_++),
                slice(events_value(&batch, i), size_)));
        }
        setup_.database->commit();
    }

    void evict(std::map<int64_t, Chains>::iterator victim)
    {
        const int64_t window = victim->first;
        const Chains &lists = victim->second;
        const auto write_lists = [&](SortedWriter &writer, SortedRows heads) {
            uint64_t sequence = sequence_;
            lists.visit_pieces(heads, [&](const uint8_t *key, Slice items) {
                writer.put(windows_.key(window, key).add(sequence++), items);
            });
        };
        write_sorted(setup_, windows_.family(window), lists.sorted(), write_lists);
        sequence_ += lists.bytes(); /* More than it has pieces. */
        parts_.erase(victim);
    }

    const Setup setup_;
    const size_t size_;
    Windows windows_;
    std::map<int64_t, Chains> parts_;
    uint64_t sequence_ = 0;
};

} // namespace

std::unique_ptr<Store> make_lists(const Setup &setup)
{
    return std::make_unique<Lists>(setup);
}
