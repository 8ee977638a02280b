#include "spill/directory.h"

enum {
    HEADER_SIZE = 16,
    ENTRY_SIZE = 40,
    VERSION = 1,
    COUNT_OFFSET = 12
};
#define MAGIC "SILL-RUN"

sill_status directory_add(struct buffer *directory, const struct directory_entry *entry,
                          uint32_t *index, sill_error *error)
{
    if (directory->size == 0) {
        buffer_put(directory, (sill_bytes){MAGIC, 8});
        buffer_put_fixed(directory, VERSION, 4);
        buffer_put_fixed(directory, 0, 4);
    }
    buffer_put_fixed(directory, entry->table_hash, 8);
    buffer_put_fixed(directory, (uint64_t)entry->time_base, 8);
    buffer_put_fixed(directory, entry->position, 8);
    buffer_put_fixed(directory, entry->size, 4);
    buffer_put_fixed(directory, entry->segment_count, 4);
    buffer_put_fixed(directory, entry->checksum, 8);
    TRY(buffer_status(directory, error));
    *index = load_le32(directory->data + COUNT_OFFSET);
    store_le32(directory->data + COUNT_OFFSET, *index + 1);
    return SILL_OK;
}

static sill_status read_at(struct run_file *file, uint64_t offset, size_t size, uint8_t *to,
                           sill_error *error)
{
    uint64_t file_offset = 0;
    TRY(run_file_locate(file, PACK_DIRECTORY_POSITION + offset, size, &file_offset, error));
    return run_file_read(file, file_offset, size, to, error);
}

sill_status directory_read(struct run_file *file, uint32_t index, struct directory_entry *entry,
                           sill_error *error)
{
    uint8_t bytes[ENTRY_SIZE];
    TRY(read_at(file, 0, HEADER_SIZE, bytes, error));
    if (memcmp(bytes, MAGIC, 8) != 0 || load_le32(bytes + 8) != VERSION ||
        index >= load_le32(bytes + COUNT_OFFSET)) {
        return run_file_damaged(file, "its directory lacks a run that the manifest names", error);
    }
    TRY(read_at(file, HEADER_SIZE + (uint64_t)index * ENTRY_SIZE, ENTRY_SIZE, bytes, error));
    *entry = (struct directory_entry){.table_hash = load_le64(bytes),
                                      .time_base = (int64_t)load_le64(bytes + 8),
                                      .position = load_le64(bytes + 16),
                                      .size = load_le32(bytes + 24),
                                      .segment_count = load_le32(bytes + 28),
                                      .checksum = load_le64(bytes + 32)};
    return SILL_OK;
}
