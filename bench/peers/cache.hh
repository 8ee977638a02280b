/* What the peers keep in memory: hash tables of rows, and of lists. */
#ifndef BENCH_CACHE_HH
#define BENCH_CACHE_HH

#include "store.hh"

#include <algorithm>
#include <array>
#include <endian.h>
#include <span>
#include <string>
#include <vector>

struct SortedRow {
    uint64_t prefix; /* The first bytes of its key, as a number. */
    uint8_t *row;
};

using SortedRows = std::span<const SortedRow>;
using Hashes = std::array<uint32_t, BATCH_EVENTS>;

class Table : public row_table
{
  public:
    Table(size_t size_of_key, size_t size_of_row);
    Table(const Table &) = delete;
    Table &operator=(const Table &) = delete;
    ~Table();

    uint8_t *row(size_t index) const
    {
        return row_table_row(this, index);
    }

    uint8_t *find(const void *key) const
    {
        return row_table_find(this, key, row_table_hash(key, key_size));
    }

    /* With the room that it takes to sort them. */
    size_t bytes() const
    {
        return (mask + 1) * sizeof *slots + count * (row_size + sizeof(SortedRow));
    }

    /* The rows for whose index wanted() holds, by key. */
    template <typename Wanted> std::vector<SortedRow> sorted(Wanted wanted) const
    {
        std::vector<SortedRow> order;
        order.reserve(count);
        for (size_t i = 0; i < count; i++) {
            if (wanted(i)) {
                order.push_back({be64toh(row_table_word(row(i), 0)), row(i)});
            }
        }
        sort(order.data(), order.data() + order.size(), 56);
        return order;
    }

  private:
    void sort(SortedRow *first, SortedRow *end, int shift) const;
};

/* Calls visit(row) in order, a little after it has asked for the row. */
template <typename Visit> void visit_rows(SortedRows order, Visit visit)
{
    constexpr size_t AHEAD = 8;
    for (size_t i = 0; i < order.size(); i++) {
        if (i + AHEAD < order.size()) {
            __builtin_prefetch(order[i + AHEAD].row);
            __builtin_prefetch(order[i + AHEAD].row + 63);
        }
        visit(order[i].row);
    }
}

/* Hashes keys that lie end to end, and prefetches each one's row in the table table_of(index). */
template <typename TableOf>
Hashes prefetch_rows(const uint8_t *keys, size_t key_size, size_t count, TableOf table_of)
{
    Hashes hashes;
    for (size_t i = 0; i < count; i++) {
        hashes[i] = row_table_hash(keys + i * key_size, key_size);
        row_table_prefetch_slot(table_of(i), hashes[i]);
    }
    for (size_t i = 0; i < count; i++) {
        row_table_prefetch_row(table_of(i), hashes[i]);
    }
    return hashes;
}

/* A list of fixed-size items for each key. The links lie apart from the items, where they stay in
 * the processor's cache, so that walking a list does not wait for one item after another. */
class Chains
{
  public:
    Chains(size_t key_size, size_t item_size);
    Chains(const Chains &) = delete;
    Chains &operator=(const Chains &) = delete;
    ~Chains();

    /* Its rows are the `head` of the calls below, and start with their key. */
    const Table &heads() const
    {
        return heads_;
    }

    size_t bytes() const
    {
        return heads_.bytes() + links_.size() * (item_size_ + 2 * sizeof links_[0]);
    }

    /* Returns where to write the item. */
    uint8_t *append(const void *key, uint32_t hash);
    /* Empties the list, and lets later items have its room. */
    void release(uint8_t *head);

    template <typename Visit> void visit(const uint8_t *head, Visit visit_item) const
    {
        for (uint32_t at = head == nullptr ? 0 : ends_of(head).first; at != 0; at = links_[at]) {
            visit_item(item(at));
        }
    }

    /* The heads of the lists that have items, by key. */
    std::vector<SortedRow> sorted() const
    {
        return heads_.sorted([this](size_t i) { return ends_of(heads_.row(i)).first != 0; });
    }

    /* Calls write(key, items) for each of these lists, with long ones in several pieces. */
    template <typename Write> void visit_pieces(SortedRows order, Write write) const
    {
        constexpr size_t PIECE_SIZE = size_t{16} << 10;
        constexpr size_t AHEAD = 8;
        std::string piece;
        for (size_t i = 0; i < order.size(); i++) {
            if (i + 2 * AHEAD < order.size()) {
                __builtin_prefetch(order[i + 2 * AHEAD].row);
                __builtin_prefetch(item(ends_of(order[i + AHEAD].row).first));
            }
            visit(order[i].row, [&](const uint8_t *bytes) {
                if (piece.size() >= PIECE_SIZE) {
                    write(order[i].row, piece);
                    piece.clear();
                }
                piece.append(reinterpret_cast<const char *>(bytes), item_size_);
            });
            write(order[i].row, piece);
            piece.clear();
        }
    }

  private:
    /* Items are numbered from 1, and 0 is none. */
    struct Ends {
        uint32_t first;
        uint32_t last;
    };

    Ends ends_of(const uint8_t *head) const
    {
        Ends ends;
        memcpy(&ends, head + heads_.key_size, sizeof ends);
        return ends;
    }

    uint8_t *item(uint32_t number) const
    {
        return items_ + number * item_size_;
    }

    Table heads_;
    const size_t item_size_;
    std::vector<uint32_t> links_{0};
    uint8_t *items_ = nullptr;
    size_t capacity_ = 0;
    uint32_t first_free_ = 0;
};

/* What each event of a batch belongs to, as find(time) tells, asked once for each change of time.
 */
template <typename Part, typename Find>
std::array<Part *, BATCH_EVENTS> parts_of(const events &batch, Find find)
{
    std::array<Part *, BATCH_EVENTS> parts;
    for (size_t i = 0; i < batch.count; i++) {
        parts[i] =
            i > 0 && batch.times[i] == batch.times[i - 1] ? parts[i - 1] : find(batch.times[i]);
    }
    return parts;
}

/* For a map whose values have bytes(). */
template <typename Parts> size_t total_bytes(const Parts &parts)
{
    size_t bytes = 0;
    for (const auto &[number, part] : parts) {
        bytes += part.bytes();
    }
    return bytes;
}

template <typename Iterator> Iterator largest(Iterator first, Iterator end)
{
    return std::max_element(first, end, [](const auto &left, const auto &right) {
        return left.second.bytes() < right.second.bytes();
    });
}

#endif
