#include "wheel.hh"

#include <algorithm>

namespace
{

constexpr int64_t SLOT_SPAN = 4096;
constexpr int64_t FAMILY = -1;

struct Later {
    bool operator()(const struct alarm &left, const struct alarm &right) const
    {
        return left.time != right.time ? left.time > right.time
                                       : memcmp(left.key, right.key, KEY_SIZE) > 0;
    }
};

} // namespace

Wheel::Wheel(const Setup &setup, size_t cache_bytes)
    : database_(setup.database),
      family_(database_ != nullptr ? database_->family(FAMILY, &setup.settings.alarms) : nullptr),
      cache_bytes_(cache_bytes / 2) /* A vector may be half empty. */
{
}

void Wheel::schedule(const struct alarm *alarms, size_t count)
{
    for (const struct alarm *added = alarms; added < alarms + count; added++) {
        const int64_t number = added->time / SLOT_SPAN;
        const auto index = static_cast<size_t>(number - first_slot_);
        if (index == 0) {
            ringing_.insert(std::upper_bound(ringing_.begin(), ringing_.end(), *added, Later()),
                            *added);
        } else if (index >= slots_.size()) {
            slots_.resize(index + 1);
        }
        if (slots_[index].cached.empty()) {
            dirty_slots_.push_back(number);
        }
        slots_[index].cached.push_back(*added);
    }
    cached_bytes_ += count * sizeof *alarms;
    if (cached_bytes_ > cache_bytes_) {
        write_back();
    }
}

void Wheel::write_slot(int64_t number)
{
    Slot &slot = slots_[static_cast<size_t>(number - first_slot_)];
    const Key key = Key().add(static_cast<uint64_t>(number)).add(sequence_++);
    check(database_->staged().Put(
        family_, key, slice(slot.cached.data(), slot.cached.size() * sizeof slot.cached[0])));
    if (number == first_slot_) {
        ringing_rows_.push_back(Slice(key).ToString());
    }
    slot = {.cached = {}, .stored = true};
}

void Wheel::write_back()
{
    std::sort(dirty_slots_.begin(), dirty_slots_.end());
    for (const int64_t number : dirty_slots_) {
        if (number >= first_slot_) {
            write_slot(number);
        }
        if (cache_bytes_ > 0) {
            database_->commit(); /* Or the batch would be a second copy of the cache. */
        }
    }
    database_->commit();
    dirty_slots_.clear();
    cached_bytes_ = 0;
}

/* A slot's rows stay until it has rung to its end, so that a checkpoint has them. */
void Wheel::ring_next_slot()
{
    for (const std::string &key : ringing_rows_) {
        check(database_->staged().Delete(family_, key));
    }
    ringing_rows_.clear();
    cached_bytes_ -= slots_.front().cached.size() * sizeof ringing_[0];
    slots_.pop_front();
    first_slot_++;
    if (slots_.empty()) {
        slots_.emplace_back();
    }
    ringing_ = slots_.front().cached;
    if (slots_.front().stored) {
        database_->commit();
        const Key end_key = Key().add(static_cast<uint64_t>(first_slot_ + 1));
        const Slice end = end_key;
        const auto rows = database_->scan(family_, &end);
        for (rows->Seek(Key().add(static_cast<uint64_t>(first_slot_))); rows->Valid();
             rows->Next()) {
            const size_t count = ringing_.size();
            ringing_.resize(count + rows->value().size() / sizeof ringing_[0]);
            memcpy(&ringing_[count], rows->value().data(), rows->value().size());
            ringing_rows_.push_back(rows->key().ToString());
        }
        check(rows->status());
    }
    std::sort(ringing_.begin(), ringing_.end(), Later());
}

size_t Wheel::due(int64_t watermark, struct alarm *alarms)
{
    while (ringing_.empty() && slots_.size() > 1 && (first_slot_ + 1) * SLOT_SPAN <= watermark) {
        ring_next_slot();
    }
    size_t count = 0;
    while (count < BATCH_EVENTS && !ringing_.empty() && ringing_.back().time <= watermark) {
        alarms[count] = ringing_.back();
        while (!ringing_.empty() && !Later()(ringing_.back(), alarms[count])) {
            ringing_.pop_back();
        }
        count++;
    }
    return count;
}
