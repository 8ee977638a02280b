/* A join: key -> items, each after its window, written with a Merge that concatenates. A probe is
 * one lookup in each segment of windows, not one in each window. */
#include "sorted_writer.hh"
#include "windows.hh"

#include <set>

namespace
{

class Join final : public Store
{
  public:
    explicit Join(const Setup &setup)
        : setup_(setup), item_size_(sizeof(int64_t) + setup.workload.value_size), windows_(setup),
          item_(item_size_)
    {
    }

    void write(const events &batch) override
    {
        if (setup_.cache_bytes == 0) {
            write_through(batch);
            return;
        }
        const auto parts = parts_of<Chains>(batch, [this](int64_t time) {
            return &parts_.try_emplace(windows_.segment(time), JOIN_KEY_SIZE, item_size_)
                        .first->second;
        });
        const Hashes hashes = prefetch_rows(batch.keys, JOIN_KEY_SIZE, batch.count,
                                            [&](size_t i) { return &parts[i]->heads(); });
        for (size_t i = 0; i < batch.count; i++) {
            spell_item(batch, i, parts[i]->append(events_key(&batch, i), hashes[i]));
        }
        if (total_bytes(parts_) > setup_.cache_bytes) {
            evict(largest(parts_.begin(), parts_.end()));
        }
    }

    void probe(const events &batch, digest *digest) override
    {
        for (size_t i = 0; i < batch.count; i++) {
            events_spell_other_side(events_key(&batch, i), key(i));
        }
        const auto match = [&](size_t i, const void *item) {
            const auto window = static_cast<int64_t>(row_table_word(item, 0));
            if (window <= batch.times[i] &&
                window >= workload_first_slice(&setup_.workload, batch.times[i])) {
                digest_add_sized(digest, window, key(i), JOIN_KEY_SIZE, i,
                                 static_cast<const char *>(item) + sizeof window, batch.value_size);
            }
        };
        for (const auto &part : parts_) {
            const Chains &cached = part.second;
            const Hashes hashes = prefetch_rows(key(0), JOIN_KEY_SIZE, batch.count,
                                                [&](size_t) { return &cached.heads(); });
            for (size_t i = 0; i < batch.count; i++) {
                cached.visit(row_table_find(&cached.heads(), key(i), hashes[i]),
                             [&](const uint8_t *item) { match(i, item); });
            }
        }
        for (const int64_t segment : stored_) {
            Family *family = windows_.family(segment);
            for (size_t i = 0; i < batch.count; i++) {
                lookups_.add(family, slice(key(i), JOIN_KEY_SIZE), i);
            }
            setup_.database->get(lookups_, [&](size_t i, Slice items) {
                for (size_t offset = 0; offset < items.size(); offset += item_size_) {
                    match(i, items.data() + offset);
                }
            });
        }
    }

    void purge(int64_t window) override
    {
        if (windows_.purge(window)) {
            parts_.erase(windows_.segment(window));
            stored_.erase(windows_.segment(window));
        }
    }

    void write_back() override
    {
        while (!parts_.empty()) {
            evict(parts_.begin());
        }
    }

  private:
    uint8_t *key(size_t index)
    {
        return &keys_[index * JOIN_KEY_SIZE];
    }

    static void spell_item(const events &batch, size_t i, uint8_t *item)
    {
        memcpy(item, &batch.times[i], sizeof(int64_t));
        memcpy(item + sizeof(int64_t), events_value(&batch, i), batch.value_size);
    }

    void write_through(const events &batch)
    {
        const auto families = parts_of<Family>(batch, [this](int64_t time) {
            stored_.insert(windows_.segment(time));
            return windows_.family(time);
        });
        for (size_t i = 0; i < batch.count; i++) {
            spell_item(batch, i, item_.data());
            check(setup_.database->staged().Merge(families[i],
                                                  slice(events_key(&batch, i), JOIN_KEY_SIZE),
                                                  slice(item_.data(), item_size_)));
        }
        setup_.database->commit();
    }

    void evict(std::map<int64_t, Chains>::iterator victim)
    {
        SortedWriter writer(*setup_.database, windows_.family(victim->first));
        victim->second.visit_pieces(victim->second.sorted(),
                                    [&](const uint8_t *list_key, Slice items) {
                                        writer.merge(slice(list_key, JOIN_KEY_SIZE), items);
                                    });
        writer.finish();
        stored_.insert(victim->first);
        parts_.erase(victim);
    }

    const Setup setup_;
    const size_t item_size_;
    Windows windows_;
    std::map<int64_t, Chains> parts_; /* By segment. */
    std::set<int64_t> stored_;        /* The segments that RocksDB has. */
    std::vector<uint8_t> item_;
    std::array<uint8_t, BATCH_EVENTS * JOIN_KEY_SIZE> keys_;
    Lookups lookups_;
};

} // namespace

std::unique_ptr<Store> make_join(const Setup &setup)
{
    return std::make_unique<Join>(setup);
}
