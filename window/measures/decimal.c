#include "window/measures/decimal.h"

#include "sill/aggregate.h"
#include "window/measures/exact.h"

uint64_t power_of_ten(uint32_t scale)
{
    static const uint64_t powers[SILL_DECIMAL_SCALE_MAX + 1] = {1,
                                                                10,
                                                                100,
                                                                1000,
                                                                10000,
                                                                100000,
                                                                1000000,
                                                                10000000,
                                                                100000000,
                                                                1000000000,
                                                                10000000000,
                                                                100000000000,
                                                                1000000000000,
                                                                10000000000000,
                                                                100000000000000,
                                                                1000000000000000,
                                                                10000000000000000,
                                                                100000000000000000,
                                                                1000000000000000000};
    return powers[scale];
}

double decimal_round(int64_t digits, uint32_t scale)
{
    const uint64_t magnitude = digits < 0 ? 0 - (uint64_t)digits : (uint64_t)digits;
    const uint64_t divisor = power_of_ten(scale);
    if (magnitude <= (uint64_t)1 << 53) {
        return (double)digits / (double)divisor; /* Both convert exactly. */
    }
    struct exact quotient;
    exact_set(&quotient, magnitude);
    exact_divide(&quotient, &divisor, 1);
    return digits < 0 ? -exact_round(&quotient) : exact_round(&quotient);
}
