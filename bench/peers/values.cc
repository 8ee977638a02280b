#include "values.hh"

#include "sorted_writer.hh"

Values::Values(const Setup &setup, size_t size_max, size_t cache_bytes)
    : database_(setup.database), family_(database_ != nullptr ? database_->family(0) : nullptr),
      cache_bytes_(cache_bytes), cache_(KEY_SIZE, KEY_SIZE + sizeof(Header) + size_max)
{
    if (size_max > UINT8_MAX) {
        bench_fail("the peers' cache takes values of up to %d bytes", UINT8_MAX);
    }
}

void Values::get(const uint8_t *keys, size_t count, sill_bytes *values)
{
    if (cache_bytes_ > 0) {
        get_cached(keys, count, values);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        values[i] = {};
        lookups_.add(family_, slice(keys + i * KEY_SIZE, KEY_SIZE), i);
    }
    database_->get(lookups_, [&](size_t i, Slice found) {
        values[i] = {found.data(), found.size()};
    });
}

void Values::put(const uint8_t *keys, size_t count, const sill_bytes *values)
{
    if (cache_bytes_ > 0) {
        put_cached(keys, count, values);
        return;
    }
    rocksdb::WriteBatch &staged = database_->staged();
    for (size_t i = 0; i < count; i++) {
        const Slice key = slice(keys + i * KEY_SIZE, KEY_SIZE);
        check(values[i].size > 0 ? staged.Put(family_, key, slice(values[i].data, values[i].size))
                                 : staged.Delete(family_, key));
    }
    database_->commit();
}

/* Afterwards the batch's rows can be added without moving any. */
Hashes Values::prepare(const uint8_t *keys, size_t count)
{
    if (cache_.bytes() > cache_bytes_) {
        evict();
    }
    row_table_reserve(&cache_, count);
    return prefetch_rows(keys, KEY_SIZE, count, [this](size_t) { return &cache_; });
}

void Values::get_cached(const uint8_t *keys, size_t count, sill_bytes *values)
{
    const Hashes hashes = prepare(keys, count);
    std::array<uint8_t *, BATCH_EVENTS> rows;
    for (size_t i = 0; i < count; i++) {
        const size_t known = cache_.count;
        rows[i] = cache_.row(row_table_obtain(&cache_, keys + i * KEY_SIZE, hashes[i]));
        if (cache_.count == known) {
            header(rows[i]).uses += header(rows[i]).uses < UINT8_MAX;
        } else if (database_ != nullptr) {
            header(rows[i]).not_stored = true;
            lookups_.add(family_, slice(rows[i], KEY_SIZE), i);
        }
    }
    if (database_ != nullptr) {
        database_->get(lookups_, [&](size_t i, Slice found) {
            header(rows[i]).size = static_cast<uint8_t>(found.size());
            header(rows[i]).not_stored = false;
            memcpy(value(rows[i]), found.data(), found.size());
        });
    }
    for (size_t i = 0; i < count; i++) {
        values[i] = {value(rows[i]), header(rows[i]).size};
    }
}

void Values::put_cached(const uint8_t *keys, size_t count, const sill_bytes *values)
{
    const Hashes hashes = prepare(keys, count);
    for (size_t i = 0; i < count; i++) {
        uint8_t *row = cache_.row(row_table_obtain(&cache_, keys + i * KEY_SIZE, hashes[i]));
        header(row).size = static_cast<uint8_t>(values[i].size);
        header(row).dirty = values[i].size > 0 || !header(row).not_stored;
        if (values[i].size > 0) {
            memcpy(value(row), values[i].data, values[i].size);
        }
    }
}

void Values::write_rows(const std::vector<SortedRow> &order)
{
    SortedWriter writer(*database_, family_);
    visit_rows(order, [&](uint8_t *row) {
        Header &written = header(row);
        if (written.size > 0) {
            writer.put(slice(row, KEY_SIZE), slice(value(row), written.size));
        } else {
            writer.remove(slice(row, KEY_SIZE));
        }
        written.dirty = false;
        written.not_stored = written.size == 0;
    });
    writer.finish();
}

void Values::write_back()
{
    write_rows(cache_.sorted([this](size_t i) { return header(cache_.row(i)).dirty; }));
}

/* Keeps the most used rows, up to half of all, and halves their counts so that old uses fade. */
void Values::evict()
{
    std::array<size_t, UINT8_MAX + 1> rows_by_uses{};
    for (size_t i = 0; i < cache_.count; i++) {
        rows_by_uses[header(cache_.row(i)).uses]++;
    }
    size_t uses_evicted = UINT8_MAX;
    for (size_t kept = 0; uses_evicted > 0; uses_evicted--) {
        kept += rows_by_uses[uses_evicted];
        if (kept > cache_.count / 2) {
            break;
        }
    }
    write_rows(cache_.sorted([&](size_t i) {
        return header(cache_.row(i)).dirty && header(cache_.row(i)).uses <= uses_evicted;
    }));
    size_t count = 0;
    for (size_t i = 0; i < cache_.count; i++) {
        if (header(cache_.row(i)).uses > uses_evicted) {
            header(cache_.row(i)).uses /= 2;
            memmove(cache_.row(count++), cache_.row(i), cache_.row_size);
        }
    }
    row_table_truncate(&cache_, count);
}

void Values::scan(sink *sink)
{
    if (database_ == nullptr) {
        for (size_t i = 0; i < cache_.count; i++) {
            uint8_t *row = cache_.row(i);
            if (header(row).size > 0) {
                sink_add(sink, 0, row, 0, value(row), header(row).size);
            }
        }
        return;
    }
    write_back();
    const auto rows = database_->scan(family_);
    for (rows->SeekToFirst(); rows->Valid(); rows->Next()) {
        sink_add(sink, 0, rows->key().data(), 0, rows->value().data(), rows->value().size());
    }
    check(rows->status());
}
