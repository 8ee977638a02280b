#include "database.hh"

extern "C" {
#include "harness/directory.h"
}

#include <rocksdb/utilities/checkpoint.h>
#include <rocksdb/version.h>

#include <algorithm>

using rocksdb::DB;

constexpr size_t SORTED_BATCH_SIZE = size_t{64} << 10;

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

Database::Database(const RocksSettings &settings, const std::string &directory)
    : settings_(settings), directory_(directory),
      database_(open_database(settings.options, directory + "/live"))
{
}

Family *Database::family(int64_t number, const rocksdb::Options *options)
{
    std::unique_ptr<Family> &handle = families_[number];
    if (!handle) {
        Family *created = nullptr;
        check(database_->CreateColumnFamily(options != nullptr ? *options : settings_.options,
                                            std::to_string(number), &created));
        handle.reset(created);
    }
    return handle.get();
}

void Database::drop(int64_t number)
{
    const auto found = families_.find(number);
    if (found != families_.end()) {
        check(database_->DropColumnFamily(found->second.get()));
        families_.erase(found);
    }
}

void Database::flush(Family *family)
{
    rocksdb::FlushOptions options;
    options.allow_write_stall = true;
    check(database_->Flush(options, family));
}

void Database::commit()
{
    if (staged_.Count() > 0) {
        check(database_->Write(settings_.write, &staged_));
        staged_.Clear();
    }
}

size_t Database::run(Lookups &lookups)
{
    const size_t count = lookups.count;
    Family **families = lookups.families.data();
    if (count == 0) {
        return 0;
    }
    if (std::equal(families + 1, families + count, families)) {
        database_->MultiGet(settings_.get, families[0], count, lookups.keys.data(),
                            lookups.values.data(), lookups.statuses.data());
    } else {
        database_->MultiGet(settings_.get, count, families, lookups.keys.data(),
                            lookups.values.data(), lookups.statuses.data());
    }
    lookups.count = 0;
    return count;
}

std::unique_ptr<rocksdb::Iterator> Database::scan(Family *family, const Slice *end)
{
    rocksdb::ReadOptions options = settings_.scan;
    options.iterate_upper_bound = end;
    return std::unique_ptr<rocksdb::Iterator>(database_->NewIterator(options, family));
}

std::unique_ptr<rocksdb::Iterator> Database::seeker(Family *family, const Slice *end)
{
    rocksdb::ReadOptions options = settings_.get;
    options.iterate_upper_bound = end;
    return std::unique_ptr<rocksdb::Iterator>(database_->NewIterator(options, family));
}

/* A flush, and hard links to the live files. Flink stops the stream for all of this, to cut it at
 * an exact place. Here RocksDB is spared that, and its checkpoint may hold later events. */
const std::string &Database::checkpoint(int64_t id)
{
    rocksdb::Checkpoint *created = nullptr;
    check(rocksdb::Checkpoint::Create(database_.get(), &created));
    const std::unique_ptr<rocksdb::Checkpoint> maker(created);
    const std::string path = directory_ + "/checkpoint-" + std::to_string(id);
    check(maker->CreateCheckpoint(path));
    if (!last_checkpoint_.empty()) {
        directory_remove(last_checkpoint_.c_str());
    }
    return last_checkpoint_ = path;
}

/* RocksDB 7 has no WaitForCompact(). A pause waits for the jobs that are scheduled, and those may
 * make others due, so go on until a round has changed nothing. */
void Database::drain()
{
    uint64_t before = 0;
    do {
        before = version();
        check(database_->PauseBackgroundWork());
        check(database_->ContinueBackgroundWork());
    } while (version() != before);
}

uint64_t Database::version()
{
    uint64_t number = 0;
    if (!database_->GetAggregatedIntProperty(DB::Properties::kCurrentSuperVersionNumber, &number)) {
        bench_fail("RocksDB does not tell whether its files have changed");
    }
    return number;
}

SortedWriter::SortedWriter(Database &database, Family *family)
    : database_(database), family_(family)
{
}

rocksdb::SstFileWriter *SortedWriter::next_row()
{
    if (database_.settings_.ingest_files && !file_) {
        const bool evict_what_is_written = false;
        file_ = std::make_unique<rocksdb::SstFileWriter>(rocksdb::EnvOptions(),
                                                         database_.database_->GetOptions(family_),
                                                         family_, evict_what_is_written);
        check(file_->Open(database_.directory_ + "/sorted.sst"));
    }
    if (database_.staged_.GetDataSize() >= SORTED_BATCH_SIZE) {
        database_.commit();
    }
    return file_.get();
}

void SortedWriter::put(Slice key, Slice value)
{
    rocksdb::SstFileWriter *file = next_row();
    check(file != nullptr ? file->Put(key, value) : database_.staged_.Put(family_, key, value));
}

void SortedWriter::merge(Slice key, Slice value)
{
    rocksdb::SstFileWriter *file = next_row();
    check(file != nullptr ? file->Merge(key, value) : database_.staged_.Merge(family_, key, value));
}

void SortedWriter::remove(Slice key)
{
    rocksdb::SstFileWriter *file = next_row();
    check(file != nullptr ? file->Delete(key) : database_.staged_.Delete(family_, key));
}

void SortedWriter::finish()
{
    database_.commit();
    if (file_) {
        rocksdb::ExternalSstFileInfo info;
        check(file_->Finish(&info));
        rocksdb::IngestExternalFileOptions options;
        options.move_files = true;
        options.write_global_seqno = false;
        check(database_.database_->IngestExternalFile(family_, {info.file_path}, options));
        file_.reset();
    }
}
