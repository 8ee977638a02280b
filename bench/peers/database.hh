/* One RocksDB database, with the few ways in which the peers use it. Any error ends the run. */
#ifndef BENCH_DATABASE_HH
#define BENCH_DATABASE_HH

#include "store.hh"

#include <rocksdb/db.h>

#include <array>
#include <endian.h>
#include <map>
#include <string>

using Family = rocksdb::ColumnFamilyHandle;
using rocksdb::Slice;

inline void check(const rocksdb::Status &status)
{
    if (!status.ok()) {
        bench_fail("RocksDB: %s", status.ToString().c_str());
    }
}

inline Slice slice(const void *data, size_t size)
{
    return {static_cast<const char *>(data), size};
}

/* A key made of parts. Numbers are big-endian, so that they sort. */
class Key
{
  public:
    Key &add(const void *data, size_t size)
    {
        memcpy(bytes_.data() + size_, data, size);
        size_ += size;
        return *this;
    }

    Key &add(uint64_t number)
    {
        number = htobe64(number);
        return add(&number, sizeof number);
    }

    operator Slice() const
    {
        return {bytes_.data(), size_};
    }

    static int64_t number_at(const char *bytes)
    {
        return static_cast<int64_t>(be64toh(row_table_word(bytes, 0)));
    }

  private:
    std::array<char, HISTORY_KEY_SIZE_MAX + 16> bytes_;
    size_t size_ = 0;
};

/* What a MultiGet needs. Its values stay valid until it is used again. */
struct Lookups {
    size_t count = 0;
    std::array<Family *, BATCH_EVENTS> families;
    std::array<Slice, BATCH_EVENTS> keys;
    std::array<size_t, BATCH_EVENTS> tags; /* The caller's. */
    std::array<rocksdb::PinnableSlice, BATCH_EVENTS> values;
    std::array<rocksdb::Status, BATCH_EVENTS> statuses;

    void add(Family *family, Slice key, size_t tag)
    {
        families[count] = family;
        keys[count] = key;
        tags[count] = tag;
        values[count++].Reset();
    }
};

class Database
{
  public:
    /* Its files go in `directory`/live. If there are some, they are of family 0 alone. */
    Database(const RocksSettings &settings, const std::string &directory);

    /* Made on first use, with `options` or else the workload's main ones. */
    Family *family(int64_t number, const rocksdb::Options *options = nullptr);
    void drop(int64_t number);

    rocksdb::WriteBatch &staged()
    {
        return staged_;
    }
    void commit();

    /* Calls found(tag, value) for each key that has a value, and empties `lookups`. */
    template <typename Found> void get(Lookups &lookups, Found found)
    {
        const size_t count = run(lookups);
        for (size_t i = 0; i < count; i++) {
            if (!lookups.statuses[i].IsNotFound()) {
                check(lookups.statuses[i]);
                found(lookups.tags[i], static_cast<const Slice &>(lookups.values[i]));
            }
        }
    }

    /* For a pass over much of a family. `end` must outlive the iterator. */
    std::unique_ptr<rocksdb::Iterator> scan(Family *family, const Slice *end = nullptr);
    /* For many short reads. */
    std::unique_ptr<rocksdb::Iterator> seeker(Family *family, const Slice *end = nullptr);

    /* Also deletes the one before it. */
    void checkpoint(int64_t id);
    void drain();

  private:
    friend class SortedWriter;

    size_t run(Lookups &lookups);
    uint64_t version();

    const RocksSettings &settings_;
    const std::string directory_;
    std::unique_ptr<rocksdb::DB> database_;
    /* After the database, so that they are destroyed before it. */
    std::map<int64_t, std::unique_ptr<Family>> families_;
    std::string last_checkpoint_;
    rocksdb::WriteBatch staged_;
};

#endif
