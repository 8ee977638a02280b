/* How a cache hands its rows to RocksDB. */
#ifndef BENCH_SORTED_WRITER_HH
#define BENCH_SORTED_WRITER_HH

#include "cache.hh"
#include "database.hh"

#include <rocksdb/sst_file_writer.h>

#include <thread>

/* Takes a cache's rows in key order, into the memtable or into a file that RocksDB then adopts. */
class SortedWriter
{
  public:
    SortedWriter(Database &database, Family *family, const char *file_name = "/sorted.sst");
    void put(Slice key, Slice value);
    void merge(Slice key, Slice value);
    void remove(Slice key);
    void finish();

  private:
    /* NULL if rows go to the staged batch. */
    rocksdb::SstFileWriter *next_row();

    Database &database_;
    Family *const family_;
    const char *const file_name_;
    std::unique_ptr<rocksdb::SstFileWriter> file_;
};

/* Calls write(writer, rows) for all of `order`: at once, or for its halves on two threads. */
template <typename Write>
void write_sorted(const Setup &setup, Family *family, SortedRows order, Write write)
{
    constexpr size_t SPLIT_ROWS_MIN = 4096;
    const auto write_part = [&](SortedRows rows, const char *file_name) {
        SortedWriter writer(*setup.database, family, file_name);
        write(writer, rows);
        writer.finish();
    };
    if (!setup.settings.split_files || order.size() < SPLIT_ROWS_MIN) {
        write_part(order, "/sorted.sst");
        return;
    }
    std::thread helper(write_part, order.subspan(order.size() / 2), "/second-half.sst");
    write_part(order.first(order.size() / 2), "/first-half.sst");
    helper.join();
}

#endif
