/* Decimals: digits / 10^scale, for a scale of at most SILL_DECIMAL_SCALE_MAX. */
#ifndef WINDOW_MEASURES_DECIMAL_H
#define WINDOW_MEASURES_DECIMAL_H

#include <stdint.h>

uint64_t power_of_ten(uint32_t scale);
/* The nearest double. */
double decimal_round(int64_t digits, uint32_t scale);

#endif
