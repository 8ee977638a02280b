/* RocksDB, with a column family for each window, which a purge drops whole.
 *
 *     sums     key             -> counters, written with Merge
 *     lists    key, sequence   -> one item
 *     values   key             -> value
 *
 * rocksdb_settings.cc has the tuning, and the layouts that lost to these. */
#include "rocksdb_settings.hh"

extern "C" {
#include "harness/adapter.h"
#include "harness/directory.h"
#include "harness/fail.h"
}

#include <rocksdb/db.h>
#include <rocksdb/utilities/checkpoint.h>
#include <rocksdb/version.h>

#include <array>
#include <endian.h>
#include <map>
#include <memory>
#include <string>

namespace
{

using rocksdb::ColumnFamilyHandle;
using rocksdb::DB;
using rocksdb::Slice;

void check(const rocksdb::Status &status)
{
    if (!status.ok()) {
        bench_fail("RocksDB: %s", status.ToString().c_str());
    }
}

Slice slice(const void *data, size_t size)
{
    return {static_cast<const char *>(data), size};
}

std::unique_ptr<DB> open_database(const rocksdb::Options &options, const std::string &path)
{
#if ROCKSDB_MAJOR >= 10
    std::unique_ptr<DB> database;
    check(DB::Open(options, path, &database));
    return database;
#else
    DB *database = nullptr;
    check(DB::Open(options, path, &database));
    return std::unique_ptr<DB>(database);
#endif
}

class Store
{
  public:
    Store(const workload &workload, const std::string &directory)
        : workload_(workload), settings_(rocksdb_settings(workload)), directory_(directory),
          database_(open_database(settings_.options, directory + "/live"))
    {
    }

    void write(const events &batch)
    {
        for (size_t i = 0; i < batch.count; i++) {
            stage(family(batch.windows[i]), slice(events_key(&batch, i), KEY_SIZE),
                  slice(events_value(&batch, i), batch.value_size));
            if (workload_.calls == CALLS_SINGLE || i + 1 == batch.count) {
                check(database_->Write(settings_.write, &staged_));
                staged_.Clear();
            }
        }
    }

    void read(const events &batch, digest *digest)
    {
        for (size_t i = 0; i < batch.count; i++) {
            keys_[i] = slice(events_key(&batch, i), KEY_SIZE);
        }
        database_->MultiGet(settings_.get, family(0), batch.count, keys_.data(), values_.data(),
                            statuses_.data());
        for (size_t i = 0; i < batch.count; i++) {
            if (!statuses_[i].IsNotFound()) {
                check(statuses_[i]);
                digest_add(digest, 0, keys_[i].data(), i, values_[i].data(), values_[i].size());
            }
            values_[i].Reset();
        }
    }

    void scan(int64_t window, digest *digest)
    {
        const std::unique_ptr<rocksdb::Iterator> rows(
            database_->NewIterator(settings_.scan, family(window)));
        std::array<char, KEY_SIZE> key{};
        uint64_t place = 0;
        for (rows->SeekToFirst(); rows->Valid(); rows->Next()) {
            const char *row_key = rows->key().data();
            if (memcmp(key.data(), row_key, KEY_SIZE) != 0) {
                memcpy(key.data(), row_key, KEY_SIZE);
                place = 0;
            }
            const Slice value = rows->value();
            digest_add(digest, window, row_key, place++, value.data(), value.size());
        }
        check(rows->status());
    }

    void purge(int64_t window)
    {
        check(database_->DropColumnFamily(family(window)));
        families_.erase(window);
    }

    /* A flush, and hard links to the live files. Flink stops the stream for all of this, to cut it
     * at an exact place. Here RocksDB is spared that, and its checkpoint may hold later events. */
    void checkpoint(int64_t id)
    {
        rocksdb::Checkpoint *created = nullptr;
        check(rocksdb::Checkpoint::Create(database_.get(), &created));
        const std::unique_ptr<rocksdb::Checkpoint> maker(created);
        const std::string path = directory_ + "/checkpoint-" + std::to_string(id);
        check(maker->CreateCheckpoint(path));
        if (!last_checkpoint_.empty()) {
            directory_remove(last_checkpoint_.c_str());
        }
        last_checkpoint_ = path;
    }

    /* RocksDB 7 has no WaitForCompact(). A pause waits for the jobs that are scheduled, and those
     * may make others due, so go on until a round has changed nothing. */
    void drain()
    {
        uint64_t before = 0;
        do {
            before = version();
            check(database_->PauseBackgroundWork());
            check(database_->ContinueBackgroundWork());
        } while (version() != before);
    }

  private:
    uint64_t version()
    {
        uint64_t number = 0;
        if (!database_->GetAggregatedIntProperty(DB::Properties::kCurrentSuperVersionNumber,
                                                 &number)) {
            bench_fail("RocksDB does not tell whether its files have changed");
        }
        return number;
    }

    ColumnFamilyHandle *family(int64_t window)
    {
        std::unique_ptr<ColumnFamilyHandle> &handle = families_[window];
        if (!handle) {
            ColumnFamilyHandle *created = nullptr;
            check(
                database_->CreateColumnFamily(settings_.options, std::to_string(window), &created));
            handle.reset(created);
        }
        return handle.get();
    }

    void stage(ColumnFamilyHandle *window, Slice key, Slice value)
    {
        switch (workload_.access) {
        case ACCESS_SUM:
            check(staged_.Merge(window, key, value));
            break;
        case ACCESS_APPEND: {
            const uint64_t sequence = htobe64(appended_++);
            std::array<char, KEY_SIZE + sizeof sequence> item_key;
            memcpy(item_key.data(), key.data(), KEY_SIZE);
            memcpy(item_key.data() + KEY_SIZE, &sequence, sizeof sequence);
            check(staged_.Put(window, slice(item_key.data(), item_key.size()), value));
            break;
        }
        case ACCESS_GET_PUT:
            check(staged_.Put(window, key, value));
            break;
        }
    }

    const workload &workload_;
    const RocksSettings settings_;
    const std::string directory_;
    const std::unique_ptr<DB> database_;
    /* After the database, so that they are destroyed before it. */
    std::map<int64_t, std::unique_ptr<ColumnFamilyHandle>> families_;
    std::string last_checkpoint_;
    uint64_t appended_ = 0;

    rocksdb::WriteBatch staged_;
    std::array<Slice, BATCH_EVENTS> keys_;
    std::array<rocksdb::PinnableSlice, BATCH_EVENTS> values_;
    std::array<rocksdb::Status, BATCH_EVENTS> statuses_;
};

const char *library_version()
{
    static const std::string version = rocksdb::GetRocksVersionAsString();
    return version.c_str();
}

Store &as_store(void *store)
{
    return *static_cast<Store *>(store);
}

} // namespace

constexpr adapter adapter_rocksdb = {
    .name = "rocksdb",
    .version = library_version,
    .open = [](const workload *workload, const char *directory) -> void * {
        return new Store(*workload, directory);
    },
    .write = [](void *store, const events *batch) { as_store(store).write(*batch); },
    .read = [](void *store, const events *batch,
               digest *out) { as_store(store).read(*batch, out); },
    .scan = [](void *store, int64_t window, digest *out) { as_store(store).scan(window, out); },
    .purge = [](void *store, int64_t window) { as_store(store).purge(window); },
    .begin_checkpoint = [](void *, int64_t) {},
    .finish_checkpoint = [](void *store, int64_t id) { as_store(store).checkpoint(id); },
    .drain = [](void *store) { as_store(store).drain(); },
    .close = [](void *store) { delete &as_store(store); },
};
