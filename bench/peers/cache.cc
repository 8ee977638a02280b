#include "cache.hh"

extern "C" {
#include "harness/pages.h"
}

Table::Table(size_t size_of_key, size_t size_of_row) : row_table{}
{
    row_table_init(this, size_of_key, size_of_row);
}

Table::~Table()
{
    row_table_free(this);
}

/* A radix sort in place, by the byte of the prefix at `shift`, while that beats comparing. */
void Table::sort(SortedRow *first, SortedRow *end, int shift) const
{
    constexpr ptrdiff_t RADIX_ROWS_MIN = 128;
    if (end - first < RADIX_ROWS_MIN || shift < 0) {
        std::sort(first, end, [this](const SortedRow &left, const SortedRow &right) {
            return left.prefix != right.prefix ? left.prefix < right.prefix
                                               : memcmp(left.row, right.row, key_size) < 0;
        });
        return;
    }
    const auto digit_of = [shift](const SortedRow &entry) { return (entry.prefix >> shift) & 255; };
    std::array<size_t, 257> starts{};
    std::for_each(first, end, [&](const SortedRow &entry) { starts[digit_of(entry) + 1]++; });
    for (size_t digit = 0; digit < 256; digit++) {
        starts[digit + 1] += starts[digit];
    }
    std::array<size_t, 257> next = starts;
    for (size_t digit = 0; digit < 256; digit++) {
        while (next[digit] < starts[digit + 1]) {
            SortedRow &entry = first[next[digit]];
            std::swap(entry, first[next[digit_of(entry)]++]);
        }
        sort(first + starts[digit], first + starts[digit + 1], shift - 8);
    }
}

Chains::Chains(size_t key_size, size_t item_size)
    : heads_(key_size, key_size + sizeof(Ends)), item_size_(item_size)
{
}

Chains::~Chains()
{
    pages_free(items_, capacity_, item_size_);
}

uint8_t *Chains::append(const void *key, uint32_t hash)
{
    uint32_t added = first_free_;
    if (added != 0) {
        first_free_ = links_[added];
        links_[added] = 0;
    } else {
        added = static_cast<uint32_t>(links_.size());
        links_.push_back(0);
    }
    if (added >= capacity_) {
        const size_t capacity = 2 * capacity_ + BATCH_EVENTS;
        items_ = static_cast<uint8_t *>(pages_grow(items_, capacity_, capacity, item_size_));
        capacity_ = capacity;
    }
    uint8_t *head = heads_.row(row_table_obtain(&heads_, key, hash));
    Ends ends = ends_of(head);
    (ends.first == 0 ? ends.first : links_[ends.last]) = added;
    ends.last = added;
    memcpy(head + heads_.key_size, &ends, sizeof ends);
    return item(added);
}

void Chains::release(uint8_t *head)
{
    if (head == nullptr || ends_of(head).first == 0) {
        return;
    }
    links_[ends_of(head).last] = first_free_;
    first_free_ = ends_of(head).first;
    memset(head + heads_.key_size, 0, sizeof(Ends));
}
