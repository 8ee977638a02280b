#include "sessions.hh"

#include "sorted_writer.hh"

extern "C" {
#include "harness/sessions.h"
}

constexpr int64_t LISTS_FAMILY = -2;

/* Of the cache: 6/16 for records, 9/16 for lists and 1/16 for alarms. */
Sessions::Sessions(const Setup &setup)
    : records(setup, sizeof(session_record), setup.cache_bytes / 16 * 6),
      alarms(setup, setup.cache_bytes / 16), database_(setup.database),
      family_(database_ != nullptr ? database_->family(LISTS_FAMILY, &setup.settings.lists)
                                   : nullptr),
      size_(setup.workload.value_size), cache_bytes_(setup.cache_bytes / 16 * 9),
      cache_(std::in_place, sizeof(uint64_t), size_)
{
}

/* Also spells the lists in `keys_`. */
Hashes Sessions::prefetch(const uint64_t *lists, size_t count)
{
    std::transform(lists, lists + count, keys_.begin(),
                   [](uint64_t list) { return htobe64(list); });
    return prefetch_rows(reinterpret_cast<uint8_t *>(keys_.data()), sizeof keys_[0], count,
                         [this](size_t) { return &cache_->heads(); });
}

void Sessions::append(const uint64_t *lists, const void *const *items, size_t count)
{
    if (cache_bytes_ == 0) {
        for (size_t i = 0; i < count; i++) {
            check(database_->staged().Put(family_, Key().add(lists[i]).add(sequence_++),
                                          slice(items[i], size_)));
            stored_end_ = std::max(stored_end_, lists[i] + 1);
        }
        return; /* The records that are saved next commit them. */
    }
    const Hashes hashes = prefetch(lists, count);
    for (size_t i = 0; i < count; i++) {
        memcpy(cache_->append(&keys_[i], hashes[i]), items[i], size_);
    }
    if (cache_->bytes() > cache_bytes_) {
        evict_lists();
    }
}

void Sessions::take(const uint64_t *lists, size_t count, item_visitor *visit, void *context)
{
    take_stored(lists, count, visit, context);
    if (cache_bytes_ == 0) {
        return;
    }
    const Hashes hashes = prefetch(lists, count);
    for (size_t i = 0; i < count; i++) {
        uint8_t *head = row_table_find(&cache_->heads(), &keys_[i], hashes[i]);
        cache_->visit(head, [&](const uint8_t *item) { visit(context, i, item); });
        cache_->release(head);
    }
}

/* By number, so that one iterator serves them all and mostly finds its blocks loaded. */
void Sessions::take_stored(const uint64_t *lists, size_t count, item_visitor *visit, void *context)
{
    std::vector<std::pair<uint64_t, size_t>> order;
    for (size_t i = 0; i < count; i++) {
        if (lists[i] < stored_end_) {
            order.emplace_back(lists[i], i);
        }
    }
    if (order.empty()) {
        return;
    }
    std::sort(order.begin(), order.end());
    Key end_key = Key().add(0);
    const Slice end = end_key;
    const auto rows = database_->seeker(family_, &end);
    for (const auto &[list, index] : order) {
        end_key = Key().add(list + 1); /* Or it would step on over all that is deleted. */
        for (rows->Seek(Key().add(list)); rows->Valid(); rows->Next()) {
            const Slice items = rows->value();
            for (size_t offset = 0; offset < items.size(); offset += size_) {
                visit(context, index, items.data() + offset);
            }
            check(database_->staged().SingleDelete(family_, rows->key()));
            if (database_->staged().Count() == 4 * BATCH_EVENTS) {
                database_->commit();
            }
        }
        check(rows->status());
    }
    database_->commit();
}

void Sessions::evict_lists()
{
    SortedWriter writer(*database_, family_);
    cache_->visit_pieces(cache_->sorted(), [&](const uint8_t *key, Slice items) {
        writer.put(Key().add(key, sizeof(uint64_t)).add(sequence_++), items);
        stored_end_ = std::max(stored_end_, be64toh(row_table_word(key, 0)) + 1);
    });
    writer.finish();
    cache_.emplace(sizeof(uint64_t), size_);
}

void Sessions::write_back()
{
    records.write_back();
    alarms.write_back();
    evict_lists();
}
