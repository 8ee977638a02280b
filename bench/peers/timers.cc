/* Timers: key -> time, and a wheel of alarms. Setting one is blind, and leaves its old alarm in the
 * wheel. An alarm counts only if the key still has its time when it rings. */
#include "values.hh"
#include "wheel.hh"

namespace
{

class Timers final : public Store
{
  public:
    explicit Timers(const Setup &setup)
        : times_(setup, sizeof(int64_t), setup.cache_bytes - setup.cache_bytes / WHEEL_DIVISOR),
          wheel_(setup, setup.cache_bytes / WHEEL_DIVISOR)
    {
    }

    void write(const events &batch) override
    {
        for (size_t i = 0; i < batch.count; i++) {
            values_[i] = {&batch.times[i], sizeof(int64_t)};
            alarms_[i].time = batch.times[i];
            memcpy(alarms_[i].key, events_key(&batch, i), KEY_SIZE);
        }
        times_.put(batch.keys, batch.count, values_.data());
        wheel_.schedule(alarms_.data(), batch.count);
    }

    void pop(int64_t watermark, sink *sink) override
    {
        size_t count = 0;
        while ((count = wheel_.due(watermark, alarms_.data())) > 0) {
            fire(count, watermark, sink);
        }
    }

    void write_back() override
    {
        times_.write_back();
        wheel_.write_back();
    }

  private:
    static constexpr size_t WHEEL_DIVISOR = 16;

    void fire(size_t count, int64_t watermark, sink *sink)
    {
        for (size_t i = 0; i < count; i++) {
            memcpy(&keys_[i * KEY_SIZE], alarms_[i].key, KEY_SIZE);
        }
        times_.get(keys_.data(), count, values_.data());
        size_t fired = 0;
        for (size_t i = 0; i < count; i++) {
            const struct alarm &rung = alarms_[i];
            if (values_[i].size > 0 && memcmp(values_[i].data, &rung.time, sizeof rung.time) == 0) {
                sink_add_timer(sink, watermark, rung.key, rung.time);
                memcpy(&keys_[fired * KEY_SIZE], rung.key, KEY_SIZE);
                values_[fired++] = {};
            }
        }
        times_.put(keys_.data(), fired, values_.data());
    }

    Values times_;
    Wheel wheel_;
    std::array<struct alarm, BATCH_EVENTS> alarms_;
    std::array<uint8_t, BATCH_EVENTS * KEY_SIZE> keys_;
    std::array<sill_bytes, BATCH_EVENTS> values_;
};

} // namespace

std::unique_ptr<Store> make_timers(const Setup &setup)
{
    return std::make_unique<Timers>(setup);
}
