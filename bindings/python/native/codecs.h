/* How the built-in types are stored. Every later version must read these forms.
 *
 *     bytes  as they are
 *     str    UTF-8
 *     int    8 bytes, big-endian, with the sign bit flipped
 *     float  its IEEE 754 bits, big-endian, with the sign bit flipped, or all if that was set
 *
 * So keys sort as their values do. A float that is a key is never NaN or -0.0. */
#ifndef SILLSTORE_CODECS_H
#define SILLSTORE_CODECS_H

#include <endian.h>

#include "convert.h"

#define NUMBER_SIZE 8
#define SIGN_BIT ((uint64_t)1 << 63)

/* A number is written to `number`. */
static inline sill_bytes stored_form(sill_value value, uint8_t number[NUMBER_SIZE])
{
    if (value.type == SILL_VALUE_BYTES) {
        return (sill_bytes){value.data, value.size};
    }
    const bool falls = value.type == SILL_VALUE_REAL && value.integer < 0;
    const uint64_t bits = htobe64((uint64_t)value.integer ^ (falls ? UINT64_MAX : SIGN_BIT));
    memcpy(number, &bits, NUMBER_SIZE);
    return (sill_bytes){number, NUMBER_SIZE};
}

/* From NUMBER_SIZE bytes. */
static inline int64_t stored_integer(const void *number)
{
    uint64_t bits;
    memcpy(&bits, number, NUMBER_SIZE);
    return (int64_t)(be64toh(bits) ^ SIGN_BIT);
}

/* Reads `object` so that its stored_form() is what `encode(object)` would give, without that call
 * where it can. The value borrows from the object, or from `*made`, which the caller releases. */
bool read_encoded(PyObject *encode, PyObject *object, sill_value *value, PyObject **made);

#endif
