#include "database.hh"

extern "C" {
#include "harness/directory.h"
#include "peers.h"
}

#include <rocksdb/utilities/checkpoint.h>
#include <rocksdb/version.h>

#include <algorithm>

using rocksdb::DB;

static std::string live_path(const std::string &directory)
{
    return directory + "/live";
}

static std::string checkpoint_path(const std::string &directory, int64_t id)
{
    return directory + "/checkpoint-" + std::to_string(id);
}

void peers_list_checkpoint(const char *directory, int64_t id, file_visitor *visit, void *context)
{
    std::vector<rocksdb::Env::FileAttributes> files;
    check(
        rocksdb::Env::Default()->GetChildrenFileAttributes(checkpoint_path(directory, id), &files));
    for (const auto &file : files) {
        const bool immutable = file.name.ends_with(".sst") || file.name.starts_with("OPTIONS");
        visit(context, file.name.c_str(), file.size_bytes, immutable);
    }
}

void peers_take_checkpoint(const char *directory, int64_t id, char *path)
{
    directory_make(directory, path);
    check(rocksdb::Env::Default()->RenameFile(checkpoint_path(directory, id), live_path(path)));
}

Database::Database(const RocksSettings &settings, const std::string &directory)
    : settings_(settings), directory_(directory)
{
    const std::string path = live_path(directory);
    std::vector<rocksdb::ColumnFamilyDescriptor> found = {
        {rocksdb::kDefaultColumnFamilyName, settings.options}};
    if (rocksdb::Env::Default()->FileExists(path).ok()) {
        found.emplace_back("0", settings.options);
    }
    std::vector<Family *> handles;
#if ROCKSDB_MAJOR >= 10
    check(DB::Open(settings.options, path, found, &handles, &database_));
#else
    DB *opened = nullptr;
    check(DB::Open(settings.options, path, found, &handles, &opened));
    database_.reset(opened);
#endif
    check(database_->DestroyColumnFamilyHandle(handles.front()));
    if (handles.size() > 1) {
        families_[0].reset(handles.back());
    }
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
void Database::checkpoint(int64_t id)
{
    rocksdb::Checkpoint *created = nullptr;
    check(rocksdb::Checkpoint::Create(database_.get(), &created));
    const std::unique_ptr<rocksdb::Checkpoint> maker(created);
    const std::string path = checkpoint_path(directory_, id);
    check(maker->CreateCheckpoint(path));
    if (!last_checkpoint_.empty()) {
        directory_remove(last_checkpoint_.c_str());
    }
    last_checkpoint_ = path;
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
