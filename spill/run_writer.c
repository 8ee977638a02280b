#include "spill/run_writer.h"

#include "spill/block.h"
#include "spill/directory.h"
#include "spill/filter.h"

#define FILE_BYTES (32 * MIB)
#define PACK_BYTES (128 * KIB)
#define WRITEBACK_BYTES (2 * MIB)
#define LARGE_RUN_BYTES (4 * MIB)
#define TINY_FILE_BYTES (256 * KIB)
#define NO_OPEN_RECORD SIZE_MAX
enum {
    PART_SEGMENTS_MIN = 16
};

struct run_writer {
    struct file_set *files;
    uint64_t sealed_bytes;
    void *compressor;
    sill_status (*guard)(void *context, sill_error *error);
    void *guard_context;

    struct run_file *file;
    struct path path;
    struct pack_writer lmdb;
    struct buffer directory;
    struct buffer pack;
    uint64_t pack_position;
    uint64_t table_hash; /* Of the file's last run. */

    struct run *run;
    struct buffer segment_table; /* Of the run's last part. */
    uint32_t segment_count;
    uint64_t part_position;
    struct segment_builder segment;
    struct buffer block;
    size_t block_bytes;

    /* The entry that is taking items. */
    uint64_t item_count;
    bool resets;
    size_t open_record; /* Offsets in the block: of its record, and of that record's count. */
    size_t open_header;
};

struct run_writer *run_writer_new(struct file_set *files)
{
    struct heap *heap = files->work_heap;
    struct run_writer *writer = heap_alloc_zeroed(heap, sizeof *writer);
    if (writer == NULL) {
        return NULL;
    }
    writer->files = files;
    writer->directory = writer->pack = writer->segment_table = writer->block = buffer_on(heap);
    segment_builder_init(&writer->segment, heap);
    writer->compressor = heap_alloc(heap, block_compressor_size());
    if (writer->compressor == NULL) {
        run_writer_free(writer);
        return NULL;
    }
    block_compressor_init(writer->compressor);
    return writer;
}

void run_writer_set_guard(struct run_writer *writer, sill_status (*guard)(void *, sill_error *),
                          void *context)
{
    writer->guard = guard;
    writer->guard_context = context;
}

static void release_file(struct run_writer *writer)
{
    if (writer->file != NULL) {
        pack_writer_close(&writer->lmdb);
        run_file_end_writing(writer->file);
        run_file_release(writer->file);
        writer->file = NULL;
    }
}

void run_writer_free(struct run_writer *writer)
{
    if (writer == NULL) {
        return;
    }
    struct heap *heap = writer->files->work_heap;
    release_file(writer);
    segment_builder_free(&writer->segment);
    buffer_free(&writer->directory);
    buffer_free(&writer->pack);
    buffer_free(&writer->segment_table);
    buffer_free(&writer->block);
    heap_free(heap, writer->compressor, block_compressor_size());
    heap_free(heap, writer, sizeof *writer);
}

static uint64_t position(const struct run_writer *writer)
{
    return writer->pack_position + writer->pack.size;
}

static sill_status open_file(struct run_writer *writer, sill_error *error)
{
    struct run_file *file = NULL;
    TRY(file_set_add_new(writer->files, &file, error));
    const sill_status status = run_file_create(file, error);
    if (status != SILL_OK) {
        run_file_release(file);
        return status;
    }
    writer->file = file;
    return pack_writer_open(&writer->lmdb, run_file_path(file, &writer->path),
                            &writer->files->cache->holes, error);
}

static sill_status put_pack(struct run_writer *writer, uint64_t at, const struct buffer *pack,
                            sill_error *error)
{
    uint64_t *charged_bytes = &writer->file->charged_bytes;
    file_set_charge(writer->files, charged_bytes,
                    *charged_bytes + pack->size + writer->lmdb.page_size);
    TRY(writer->guard != NULL ? writer->guard(writer->guard_context, error) : SILL_OK);
    return pack_writer_put(&writer->lmdb, at, buffer_bytes(pack), error);
}

static sill_status flush_pack(struct run_writer *writer, size_t least_bytes, sill_error *error)
{
    if (writer->pack.size >= least_bytes) {
        TRY(put_pack(writer, writer->pack_position, &writer->pack, error));
        const uint64_t stretch = writer->pack_position / WRITEBACK_BYTES;
        writer->pack_position += writer->pack.size;
        if (writer->pack_position / WRITEBACK_BYTES != stretch) {
            run_file_start_writeback(writer->file);
        }
        writer->pack.size = 0;
    }
    return SILL_OK;
}

static sill_status seal_file(struct run_writer *writer, sill_error *error)
{
    struct run_file *file = writer->file;
    if (file == NULL) {
        return SILL_OK;
    }
    TRY(flush_pack(writer, 1, error));
    TRY(put_pack(writer, PACK_DIRECTORY_POSITION, &writer->directory, error));
    TRY(pack_writer_list(&writer->lmdb, writer->files->heap, &file->packs, error));
    pack_writer_close(&writer->lmdb);
    TRY(run_file_seal(file, error));
    writer->sealed_bytes += file->identity.size;
    writer->directory.size = 0;
    writer->pack_position = 0;
    release_file(writer);
    return SILL_OK;
}

static sill_status end_block(struct run_writer *writer, sill_error *error)
{
    TRY(block_write(&writer->pack, buffer_bytes(&writer->block),
                    run_file_stamp(writer->file, position(writer)), writer->compressor, error));
    writer->block.size = 0;
    return SILL_OK;
}

static sill_status end_segment(struct run_writer *writer, sill_error *error)
{
    writer->segment_count++;
    TRY(segment_builder_finish(&writer->segment, &writer->pack, &writer->run->format,
                               writer->pack_position, &writer->segment_table, error));
    return flush_pack(writer, PACK_BYTES, error);
}

static sill_status end_part(struct run_writer *writer, sill_error *error)
{
    struct run *run = writer->run;
    const sill_bytes table = buffer_bytes(&writer->segment_table);
    const struct directory_entry entry = {.table_hash = run->format.table_hash,
                                          .time_base = run->format.time_base,
                                          .position = position(writer),
                                          .size = (uint32_t)table.size,
                                          .segment_count = writer->segment_count,
                                          .checksum = checksum(table.data, table.size)};
    TRY(directory_add(&writer->directory, &entry, &run->parts[run->part_count - 1].index, error));
    buffer_put(&writer->pack, table);
    TRY(buffer_status(&writer->pack, error));
    run->disk_bytes += position(writer) - writer->part_position;
    writer->segment_table.size = 0;
    writer->segment_count = 0;
    return flush_pack(writer, PACK_BYTES, error);
}

/* Ends the block, and whatever is full with it. */
static sill_status end_full_block(struct run_writer *writer, sill_error *error)
{
    TRY(end_block(writer, error));
    if (!segment_builder_is_full(&writer->segment, &writer->pack)) {
        return SILL_OK;
    }
    TRY(end_segment(writer, error));
    /* A part's table is loaded whole, but its fence never leaves memory, and may be as long as a
     * key. */
    if (position(writer) < FILE_BYTES &&
        (writer->segment_table.size < PACK_BYTES || writer->segment_count < PART_SEGMENTS_MIN)) {
        return SILL_OK;
    }
    TRY(end_part(writer, error));
    return seal_file(writer, error);
}

static sill_status start_block(struct run_writer *writer, const sill_address *address,
                               uint64_t first_item, sill_error *error)
{
    if (writer->block.size > 0) {
        TRY(end_full_block(writer, error));
    }
    if (writer->file == NULL) {
        TRY(open_file(writer, error));
    }
    const bool starts_part =
        writer->segment_count == 0 && segment_builder_is_empty(&writer->segment);
    sill_bytes fence;
    TRY(segment_builder_start_block(&writer->segment, &writer->pack, &writer->run->format, address,
                                    first_item, &fence, error));
    if (!starts_part) {
        return SILL_OK;
    }
    writer->part_position = position(writer);
    writer->table_hash = writer->run->format.table_hash;
    return run_add_part(writer->run, writer->file, 0, fence, error);
}

/* Makes room for a record at the end of a block, and notes its key. */
static inline sill_status start_record(struct run_writer *writer, const sill_address *address,
                                       uint64_t first_item, size_t data_size, sill_error *error)
{
    struct run *run = writer->run;
    if (UNLIKELY(writer->block.size == 0 || writer->block.size >= writer->block_bytes ||
                 first_item > 0)) {
        TRY(start_block(writer, address, first_item, error));
    }
    if (first_item == 0 && run->entries++ == 0) {
        run->group_first = address->group;
        run->time_first = run->time_last = address->time;
    }
    run->time_first = address->time < run->time_first ? address->time : run->time_first;
    run->time_last = address->time > run->time_last ? address->time : run->time_last;
    run->group_last = address->group;
    TRY(segment_builder_add_key(&writer->segment, filter_hash(run->format.order, address), error));
    return buffer_reserve(&writer->block, writer->block.size + record_size_max(address, data_size),
                          error);
}

sill_status run_writer_begin(struct run_writer *writer, struct run *run, size_t block_bytes,
                             uint64_t expected_bytes, sill_error *error)
{
    const bool belongs_apart =
        run->format.table_hash != writer->table_hash || expected_bytes >= LARGE_RUN_BYTES;
    if (position(writer) >= (belongs_apart ? TINY_FILE_BYTES : LARGE_RUN_BYTES)) {
        TRY(seal_file(writer, error));
    }
    /* At once, since each step of its growth would fault in new pages. */
    TRY(expected_bytes >= PACK_BYTES ? buffer_reserve(&writer->pack, 2 * PACK_BYTES, error)
                                     : SILL_OK);
    writer->run = run;
    writer->block_bytes = block_bytes;
    return SILL_OK;
}

sill_status run_writer_put(struct run_writer *writer, const sill_address *address, bool resets,
                           const sill_bytes *value, sill_error *error)
{
    TRY(start_record(writer, address, 0, value != NULL ? value->size : 0, error));
    const unsigned flags = (resets ? RECORD_RESETS : 0U) | (value != NULL ? RECORD_HAS_VALUE : 0U);
    uint8_t *end = record_write_address(writer->block.data + writer->block.size, address, flags,
                                        writer->run->format.time_base);
    if (value != NULL) {
        end = sized_write(end, *value);
    } else {
        writer->run->deletes++;
    }
    writer->block.size = (size_t)(end - writer->block.data);
    return SILL_OK;
}

void run_writer_start_items(struct run_writer *writer, bool resets)
{
    writer->item_count = 0;
    writer->resets = resets;
    writer->open_record = NO_OPEN_RECORD;
}

/* Not counting the record's own address, which may be longer than any block. */
static size_t room_for_items(const struct run_writer *writer)
{
    const size_t end = writer->block_bytes + (writer->open_header - writer->open_record);
    return end - size_min(writer->block.size, end);
}

/* Leaves the entry with a record that can take at least one more item. */
static sill_status open_items_record(struct run_writer *writer, const sill_address *address,
                                     sill_error *error)
{
    struct buffer *block = &writer->block;
    if (writer->open_record != NO_OPEN_RECORD) {
        if (room_for_items(writer) > 0) {
            return SILL_OK;
        }
        block->data[writer->open_record] |= RECORD_CONTINUES;
    }
    TRY(start_record(writer, address, writer->item_count, 0, error));
    const unsigned flags = writer->resets && writer->item_count == 0 ? RECORD_RESETS : 0U;
    const uint8_t *end =
        record_write_items_header(block->data + block->size, address, flags, writer->item_count,
                                  writer->run->format.time_base);
    writer->open_record = block->size;
    block->size = (size_t)(end - block->data);
    writer->open_header = block->size - RECORD_ITEMS_HEADER_SIZE;
    return SILL_OK;
}

static void count_items(struct run_writer *writer, uint32_t count, const uint8_t *end)
{
    struct buffer *block = &writer->block;
    const size_t size = (size_t)(end - block->data);
    record_items_grow(block->data + writer->open_header, count, size - block->size);
    block->size = size;
    writer->item_count += count;
}

/* Takes items until they fill `room` bytes, and at least one. */
static sill_bytes take_items(struct reader *items, uint32_t left, size_t room, uint32_t *count)
{
    const sill_bytes all = {items->at, items->left};
    if (all.size <= room) {
        *count = left;
        return read_bytes(items, all.size);
    }
    *count = 0;
    do {
        read_sized(items);
    } while (++*count < left && all.size - items->left < room);
    return (sill_bytes){all.data, all.size - items->left};
}

sill_status run_writer_add_items(struct run_writer *writer, const struct record *record,
                                 sill_error *error)
{
    /* An item takes a byte at least, so a record that fits a block cannot overflow its count. */
    SILL_ASSERT(writer->block_bytes < RECORD_ITEMS_MAX);
    struct buffer *block = &writer->block;
    struct reader items = reader_of(record->data);
    for (uint32_t left = record->count; left > 0;) {
        TRY(open_items_record(writer, &record->address, error));
        uint32_t count = 1;
        if ((record->flags & RECORD_HAS_ITEMS) != 0) {

            const sill_bytes taken = take_items(&items, left, room_for_items(writer), &count);
            TRY(buffer_reserve(block, block->size + taken.size, error));
            count_items(writer, count, bytes_copy(block->data + block->size, taken));
        } else {
            TRY(buffer_reserve(block, block->size + VARINT_SIZE_MAX + record->data.size, error));
            count_items(writer, count, sized_write(block->data + block->size, record->data));
        }
        left -= count;
    }
    return SILL_OK;
}

sill_status run_writer_end(struct run_writer *writer, sill_error *error)
{
    if (writer->block.size == 0) {
        return SILL_OK;
    }
    TRY(end_block(writer, error));
    TRY(end_segment(writer, error));
    TRY(end_part(writer, error));
    return writer->run->part_count > 1 ? seal_file(writer, error) : SILL_OK;
}

sill_status run_writer_finish(struct run_writer *writer, uint64_t *file_bytes, sill_error *error)
{
    TRY(seal_file(writer, error));
    *file_bytes = writer->sealed_bytes;
    return SILL_OK;
}
