#include "base/options.h"

#include "base/bytes.h"
#include "base/error.h"

enum {
    STRUCT_SIZE_MIN = 8,
    STRUCT_SIZE_MAX = 4096
};

static sill_status check_size(const void *given, const char *type_name, sill_error *error)
{
    const uint32_t size = load_le32(given);
    if (size < STRUCT_SIZE_MIN || size > STRUCT_SIZE_MAX || size % 4 != 0) {
        return error_set(error, SILL_INVALID,
                         "%s has a struct_size of %u; start it from its _INIT macro", type_name,
                         size);
    }
    return SILL_OK;
}

static sill_status refuse_new_field(const char *type_name, sill_error *error)
{
    return error_set(error, SILL_INVALID, "%s sets a field that Sill %s does not have", type_name,
                     SILL_VERSION);
}

sill_status options_read(void *options, size_t size, const void *given, const char *type_name,
                         sill_error *error)
{
    memset(options, 0, size);
    if (given == NULL) {
        return SILL_OK;
    }
    TRY(check_size(given, type_name, error));
    const size_t given_size = load_le32(given);
    for (size_t i = size; i < given_size; i++) {
        if (((const uint8_t *)given)[i] != 0) {
            return refuse_new_field(type_name, error);
        }
    }
    memcpy(options, given, size_min(size, given_size));
    return SILL_OK;
}

sill_status options_check_flags(uint32_t flags, uint32_t known, const char *type_name,
                                sill_error *error)
{
    if ((flags & ~known) != 0) {
        return error_set(error, SILL_INVALID, "%s has the unknown flags 0x%x", type_name,
                         flags & ~known);
    }
    return SILL_OK;
}

sill_status options_check_reserved(uint32_t reserved, const char *type_name, sill_error *error)
{
    return reserved == 0 ? SILL_OK : refuse_new_field(type_name, error);
}

sill_status options_write(void *out, const void *result, size_t size, const char *type_name,
                          sill_error *error)
{
    TRY(check_size(out, type_name, error));
    const uint32_t out_size = load_le32(out);
    memset(out, 0, out_size);
    memcpy(out, result, size_min(size, out_size));
    store_le32(out, out_size);
    return SILL_OK;
}

sill_status options_check_bytes(sill_bytes bytes, const char *what, size_t limit,
                                const char *limit_name, sill_error *error)
{
    if (bytes.size > limit) {
        return error_set(error, SILL_LIMIT, "%s of %zu bytes is past the limit of %zu (%s)", what,
                         bytes.size, limit, limit_name);
    }
    if (bytes.data == NULL && bytes.size > 0) {
        return error_set(error, SILL_INVALID, "%s of %zu bytes has NULL data", what, bytes.size);
    }
    return SILL_OK;
}
