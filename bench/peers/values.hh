/* A value for each key, with no windows. A cache keeps what is read as well as what is written,
 * and when it is full, it goes on with the rows that were used more than once. */
#ifndef BENCH_VALUES_HH
#define BENCH_VALUES_HH

#include "cache.hh"
#include "database.hh"

class Values
{
  public:
    /* Values have from 1 to `size_max` bytes, which is below 256. The cache may take `cache_bytes`
     * rather than all that `setup` allows. */
    Values(const Setup &setup, size_t size_max, size_t cache_bytes);

    /* `keys` lie end to end. The values are valid until the next call; an absent one is empty. */
    void get(const uint8_t *keys, size_t count, sill_bytes *values);
    /* An empty value deletes. */
    void put(const uint8_t *keys, size_t count, const sill_bytes *values);
    void scan(sink *sink);
    void write_back();

  private:
    /* Follows the key in a row of the cache, and is followed by the value. */
    struct Header {
        uint8_t size;
        uint8_t uses;
        bool dirty;
        bool not_stored; /* RocksDB is known to have no value. */
    };

    static Header &header(uint8_t *row)
    {
        return *reinterpret_cast<Header *>(row + KEY_SIZE);
    }

    static uint8_t *value(uint8_t *row)
    {
        return row + KEY_SIZE + sizeof(Header);
    }

    void get_cached(const uint8_t *keys, size_t count, sill_bytes *values);
    void put_cached(const uint8_t *keys, size_t count, const sill_bytes *values);
    Hashes prepare(const uint8_t *keys, size_t count);
    void write_rows(const std::vector<SortedRow> &order);
    void evict();

    Database *const database_;
    Family *const family_;
    const size_t cache_bytes_;
    Table cache_;
    Lookups lookups_;
};

#endif
