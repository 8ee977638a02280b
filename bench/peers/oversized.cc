/* State without windows: key -> value. */
#include "values.hh"

namespace
{

class Oversized final : public Store
{
  public:
    explicit Oversized(const Setup &setup)
        : values_(setup, setup.workload.value_size, setup.cache_bytes)
    {
    }

    void write(const events &batch) override
    {
        for (size_t i = 0; i < batch.count; i++) {
            batch_[i] = {events_value(&batch, i), batch.value_size};
        }
        values_.put(batch.keys, batch.count, batch_.data());
    }

    void read(const events &batch, digest *digest) override
    {
        values_.get(batch.keys, batch.count, batch_.data());
        for (size_t i = 0; i < batch.count; i++) {
            if (batch_[i].size > 0) {
                digest_add(digest, 0, events_key(&batch, i), i, batch_[i].data, batch_[i].size);
            }
        }
    }

    void scan(int64_t /*window*/, sink *sink) override
    {
        values_.scan(sink);
    }

    void write_back() override
    {
        values_.write_back();
    }

  private:
    Values values_;
    std::array<sill_bytes, BATCH_EVENTS> batch_;
};

} // namespace

std::unique_ptr<Store> make_oversized(const Setup &setup)
{
    return std::make_unique<Oversized>(setup);
}
