#include "sorted_writer.hh"

constexpr size_t SORTED_BATCH_SIZE = size_t{64} << 10;

SortedWriter::SortedWriter(Database &database, Family *family, const char *file_name)
    : database_(database), family_(family), file_name_(file_name)
{
}

rocksdb::SstFileWriter *SortedWriter::next_row()
{
    if (database_.settings_.ingest_files && !file_) {
        const bool evict_what_is_written = false;
        file_ = std::make_unique<rocksdb::SstFileWriter>(rocksdb::EnvOptions(),
                                                         database_.database_->GetOptions(family_),
                                                         family_, evict_what_is_written);
        check(file_->Open(database_.directory_ + file_name_));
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
