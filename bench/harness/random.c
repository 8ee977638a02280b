#include "random.h"

#include <math.h>

uint64_t random_scramble(uint64_t number)
{
    number = (number ^ (number >> 30)) * 0xbf58476d1ce4e5b9U;
    number = (number ^ (number >> 27)) * 0x94d049bb133111ebU;
    return number ^ (number >> 31);
}

uint64_t random_next(struct random *random)
{
    random->state += 0x9e3779b97f4a7c15U;
    return random_scramble(random->state);
}

double random_fraction(struct random *random)
{
    return (double)(random_next(random) >> 11) * 0x1p-53;
}

size_t random_below(struct random *random, size_t limit)
{
    return (size_t)(random_fraction(random) * (double)limit);
}

/* Rejection-inversion: pick a point in the area under x^-exponent, where rank r owns the strip from
 * r - 1/2 to r + 1/2. The curve is convex, so a strip is a little larger than its rank's weight,
 * and a point that lands in the excess is drawn again. Areas are in units of 1 / power. */
size_t random_zipf(struct random *random, size_t limit, double exponent)
{
    const double power = 1 - exponent;
    const double area_first = pow(0.5, power);
    const double area_last = pow((double)limit + 0.5, power);
    for (;;) {
        const double area = area_first + random_fraction(random) * (area_last - area_first);
        const double rank = fmin(fmax(round(pow(area, 1 / power)), 1), (double)limit);
        if (pow(rank + 0.5, power) - area <= power * pow(rank, -exponent)) {
            return (size_t)rank - 1;
        }
    }
}
