#include "window/measures/narrow_total.h"

#include "window/measures/exact.h"
#include "window/measures/value.h"

/* Every integer up to this is a double, and IEEE 754 rounds the quotient of two correctly. */
#define WHOLE_DOUBLE_MAX ((uint64_t)1 << 53)

uint8_t *narrow_total_widen(narrow_total total, int power, bool scaled, uint8_t *to)
{
    uint8_t *end =
        total_write(to, (sill_value){.type = SILL_VALUE_INTEGER, .integer = narrow_digits(total)});
    if (scaled) {
        end = total_scale(to, narrow_scale(total), power);
    }
    to[0] = (uint8_t)(total & NARROW_FLAGS);
    return end;
}

sill_result narrow_total_sum(narrow_total sum)
{
    switch (sum & NARROW_FLAGS) {
    case 0:
        return result_missing();
    case TOTAL_INTEGERS:
        return result_integer(narrow_digits(sum));
    default:
        return result_real(decimal_round(narrow_digits(sum), narrow_scale(sum)));
    }
}

/* dividend / (count * 10^scale)^power */
struct fraction {
    uint128 dividend;
    uint32_t count;
    uint32_t scale;
    int power;
};

static double round_long_division(struct fraction fraction, double (*round)(const struct exact *))
{
    struct exact quotient;
    exact_set(&quotient, fraction.dividend);
    const uint64_t unit = power_of_ten(fraction.scale);
    uint64_t divisor = 0;
    if (__builtin_mul_overflow(unit, fraction.count, &divisor)) {
        exact_divide(&quotient, (uint64_t[]){fraction.count, unit, fraction.count, unit},
                     2 * fraction.power);
    } else {
        exact_divide(&quotient, (uint64_t[]){divisor, divisor}, fraction.power);
    }
    return round(&quotient);
}

static double round_fraction(struct fraction fraction)
{
    uint128 divisor = (uint128)power_of_ten(fraction.scale) * fraction.count;
    if (fraction.power == 2 && divisor <= WHOLE_DOUBLE_MAX) {
        divisor *= divisor;
    }
    if (fraction.dividend > WHOLE_DOUBLE_MAX || divisor > WHOLE_DOUBLE_MAX) {
        return round_long_division(fraction, exact_round);
    }
    return (double)(int64_t)fraction.dividend / (double)(int64_t)divisor;
}

sill_result narrow_total_mean(narrow_total sum, uint32_t count)
{
    if (count == 0) {
        return result_missing();
    }
    const int64_t digits = narrow_digits(sum);
    const uint64_t magnitude = (uint64_t)(digits < 0 ? -digits : digits);
    const double mean = round_fraction((struct fraction){magnitude, count, narrow_scale(sum), 1});
    return result_real(digits < 0 ? -mean : mean);
}

static double round_root(struct fraction fraction)
{
    return fraction.dividend == 0 ? 0 : round_long_division(fraction, exact_square_root);
}

/* Rounds (count * squares - sum^2) / count^2. The two totals have seen the same values, and so have
 * one scale. */
static sill_result spread(narrow_total sum, narrow_total squares, uint32_t count,
                          double (*round_variance)(struct fraction))
{
    if (count == 0) {
        return result_missing();
    }
    const int128 dividend =
        (int128)narrow_digits(squares) * count - (int128)narrow_digits(sum) * narrow_digits(sum);
    const struct fraction variance = {(uint128)dividend, count, narrow_scale(sum), 2};
    return result_real(dividend < 0 ? NAN : round_variance(variance));
}

sill_result narrow_total_variance(narrow_total sum, narrow_total squares, uint32_t count)
{
    return spread(sum, squares, count, round_fraction);
}

sill_result narrow_total_stddev(narrow_total sum, narrow_total squares, uint32_t count)
{
    return spread(sum, squares, count, round_root);
}
