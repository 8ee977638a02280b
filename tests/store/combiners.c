#include "store/combiners.h"

#include <unistd.h>

#include "support/support.h"

struct linear_map {
    uint64_t factor;
    uint64_t offset;
};

static size_t concatenate(void *context, void *value, size_t size, size_t capacity,
                          sill_bytes later)
{
    (void)context;
    if (later.size == 0) {
        return size;
    }
    const size_t kept = *(const uint8_t *)later.data < 16 ? 0 : size;
    if (kept + later.size <= capacity) {
        memcpy((uint8_t *)value + kept, later.data, later.size);
    }
    return kept + later.size;
}

static size_t concatenate_on_main_thread(void *context, void *value, size_t size, size_t capacity,
                                         sill_bytes later)
{
    static _Thread_local bool thread_checked;
    if (!thread_checked) {
        REQUIRE(gettid() == getpid(), "a worker ran a combiner that is not thread-safe");
        thread_checked = true;
    }
    return concatenate(context, value, size, capacity, later);
}

static size_t compose(void *context, void *value, size_t size, size_t capacity, sill_bytes later)
{
    (void)context;
    struct linear_map first;
    struct linear_map second;
    REQUIRE(size == sizeof first && later.size == size && capacity >= size,
            "a fixed-size combiner was given %zu and %zu bytes, with room for %zu", size,
            later.size, capacity);
    memcpy(&first, value, size);
    memcpy(&second, later.data, size);
    /* An even factor would shift the earlier maps out of the result. */
    const uint64_t factor = second.factor | 1;
    const struct linear_map both = {(first.factor | 1) * factor,
                                    first.offset * factor + second.offset};
    memcpy(value, &both, size);
    return size;
}

const sill_combiner concatenation = {
    .struct_size = sizeof(sill_combiner),
    .flags = SILL_COMBINER_THREAD_SAFE,
    .name = "concatenation",
    .combine = concatenate,
};

const sill_combiner concatenation_on_one_thread = {
    .struct_size = sizeof(sill_combiner),
    .name = "concatenation on one thread",
    .combine = concatenate_on_main_thread,
};

const sill_combiner composition = {
    .struct_size = sizeof(sill_combiner),
    .flags = SILL_COMBINER_THREAD_SAFE | SILL_COMBINER_NEVER_FAILS,
    .name = "composition",
    .combine = compose,
    .value_size = sizeof(struct linear_map),
};

void combiner_fold(const sill_combiner *combiner, sill_buffer *value, sill_bytes later)
{
    OK(sill_buffer_reserve(value, value->size + later.size, &test_error));
    value->size =
        combiner->combine(combiner->context, value->data, value->size, value->capacity, later);
}
