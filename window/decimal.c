#include "window/decimal.h"

#include "window/exact.h"

uint64_t power_of_ten(uint32_t scale)
{
    uint64_t power = 1;
    for (uint64_t square = 10; scale > 0; scale /= 2, square *= square) {
        power *= scale % 2 == 1 ? square : 1;
    }
    return power;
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
