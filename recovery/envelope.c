#include "recovery/envelope.h"

#include "base/file.h"
#include "base/hash.h"
#include "spill/pack_file.h"

enum {
    MAGIC_SIZE = 8,
    HEADER_SIZE = 16,
    CHECKSUM_SIZE = 8,
    VERSION = 1
};
enum {
    PLATFORM = PACK_FILE_FORMAT | 8 << 16 | 'L' << 24
};

void envelope_begin(struct buffer *file, const char *magic)
{
    buffer_put(file, (sill_bytes){magic, MAGIC_SIZE});
    buffer_put_fixed(file, VERSION, 4);
    buffer_put_fixed(file, PLATFORM, 4);
}

sill_status envelope_end(struct buffer *file, sill_error *error)
{
    buffer_put_fixed(file, checksum(file->data, file->size), CHECKSUM_SIZE);
    return buffer_status(file, error);
}

uint64_t envelope_checksum(const struct buffer *file)
{
    return load_le64(file->data + file->size - CHECKSUM_SIZE);
}

sill_status envelope_open(const struct buffer *file, const char *path, const char *magic,
                          struct reader *body, sill_error *error)
{
    const uint8_t *data = file->data;
    if (file->size < HEADER_SIZE + CHECKSUM_SIZE) {
        return error_damaged(error, path, "the file is cut short");
    }
    if (checksum(data, file->size - CHECKSUM_SIZE) != envelope_checksum(file) ||
        memcmp(data, magic, MAGIC_SIZE) != 0) {
        return error_damaged(error, path, "the file's checksum is wrong");
    }
    if (load_le32(data + 8) != VERSION) {
        return error_set(error, SILL_FOREIGN, "%s: has format %u, but Sill %s reads format %d",
                         path, load_le32(data + 8), SILL_VERSION, VERSION);
    }
    if (load_le32(data + 12) != PLATFORM) {
        return error_set(
            error, SILL_FOREIGN,
            "%s: was written with LMDB %u.%u on a %u-bit machine, but this build reads "
            "LMDB 0.9 files of 64-bit little-endian machines",
            path, data[13], data[12], 8U * data[14]);
    }
    *body = reader_of((sill_bytes){data + HEADER_SIZE, file->size - HEADER_SIZE - CHECKSUM_SIZE});
    return SILL_OK;
}

sill_status envelope_read(const char *path, const char *magic, struct buffer *file,
                          struct reader *body, sill_error *error)
{
    const sill_status status = file_read_whole(path, file, error);
    return status == SILL_OK ? envelope_open(file, path, magic, body, error) : status;
}
