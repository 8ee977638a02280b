#include "recovery/audit.h"

#include "spill/block.h"

void audit_init(struct audit *audit, const char *directory, struct heap *heap,
                struct heap *work_heap, struct file_cache *cache, sill_verdict *verdict)
{
    *audit = (struct audit){
        .verdict = verdict, .blocks = buffer_on(work_heap), .records = buffer_on(work_heap)};
    file_set_init(&audit->files, directory, heap, work_heap, cache);
    audit->files.keeps_files = true;
}

void audit_free(struct audit *audit)
{
    for (size_t i = 0; i < audit->count; i++) {
        sill_buffer_free(&audit->audited[i].sound_parts);
        run_file_release(audit->audited[i].file);
    }
    ARRAY_FREE(audit->files.heap, audit->audited, audit->capacity);
    buffer_free(&audit->blocks);
    buffer_free(&audit->records);
    file_set_destroy(&audit->files);
}

static sill_status blame(struct audit *audit, struct audited_file *audited, const sill_error *cause,
                         sill_error *error)
{
    struct path path;
    TRY(verdict_add_damage(audit->verdict, run_file_path(audited->file, &path), cause, error));
    audited->damage = verdict_damage_count(audit->verdict);
    return bits_add(&audit->checkpoint.spoiled_by, audited->damage - 1, error);
}

sill_status audit_file(struct audit *audit, struct run_file *file, sill_error *error)
{
    if (file->mark == 0) {
        if (!ARRAY_RESERVE(audit->files.heap, audit->audited, audit->capacity, audit->count + 1)) {
            return error_no_memory(error);
        }
        audit->audited[audit->count++] = (struct audited_file){.file = run_file_retain(file)};
        file->mark = audit->count;
        audit->verdict->stats.files++;
        audit->verdict->stats.bytes += file->identity.size;
    }
    struct audited_file *audited = &audit->audited[file->mark - 1];
    if (audited->damage > 0) {
        return bits_add(&audit->checkpoint.spoiled_by, audited->damage - 1, error);
    }
    sill_error cause;
    uint64_t offset = 0;
    const bool sound = file->checked || (run_file_check_size(file, &cause) == SILL_OK &&
                                         run_file_check_hash(file, &cause) == SILL_OK &&
                                         run_file_locate(file, PACK_DIRECTORY_POSITION, 0, &offset,
                                                         &cause) == SILL_OK);
    return sound ? SILL_OK : blame(audit, audited, &cause, error);
}

static bool records_are_whole(sill_bytes records)
{
    struct reader reader = reader_of(records);
    while (reader.left > 0 && !reader.failed) {
        struct record record;
        record_read(&reader, 0, &record);
    }
    return !reader.failed;
}

static sill_status check_blocks(struct audit *audit, struct run_file *file,
                                const struct segment *segment, sill_error *error)
{
    TRY(buffer_reserve(&audit->blocks, segment->blocks_size, error));
    TRY(run_file_read(file, segment->file_offset, segment->blocks_size, audit->blocks.data, error));
    struct reader rest = reader_of((sill_bytes){audit->blocks.data, segment->blocks_size});
    do {
        const uint64_t stamp = segment->stamp + (segment->blocks_size - rest.left);
        const size_t size = rest.left >= BLOCK_HEADER_SIZE ? block_size(rest.at) : 0;
        audit->records.size = 0;
        const sill_status status =
            block_read(read_bytes(&rest, size), stamp, &audit->records, error);
        if (status == SILL_CORRUPT) {
            return run_file_damaged(file, "a block's checksum is wrong", error);
        }
        TRY(status);
        if (!records_are_whole(buffer_bytes(&audit->records))) {
            return run_file_damaged(file, "a block's records are malformed", error);
        }
    } while (rest.left > 0);
    return SILL_OK;
}

static sill_status check_part(struct audit *audit, const struct run *run, size_t part,
                              sill_error *error)
{
    struct run_file *file = run->parts[part].file;
    struct read_budget budget = {.heap = audit->files.work_heap};
    struct segment_table *table = NULL;
    TRY(segment_table_load(run, part, &budget, &table, error));
    sill_status status = SILL_OK;
    for (size_t i = 0; i < table->count && status == SILL_OK; i++) {
        status = check_blocks(audit, file, &table->segments[i], error);
        status = status == SILL_OK ? segment_check(&table->segments[i], file, error) : status;
    }
    segment_table_free(table);
    return status;
}

sill_status audit_run(struct audit *audit, const struct run *run, sill_error *error)
{
    for (size_t i = 0; i < run->part_count; i++) {
        const struct run_part *part = &run->parts[i];
        struct audited_file *audited = &audit->audited[part->file->mark - 1];
        if (audited->damage == 0 && !bits_have(&audited->sound_parts, part->index)) {
            sill_error cause;
            TRY(check_part(audit, run, i, &cause) == SILL_OK
                    ? bits_add(&audited->sound_parts, part->index, error)
                    : blame(audit, audited, &cause, error));
        }
    }
    return SILL_OK;
}

void audit_forget_damage(struct audit *audit, size_t kept_count)
{
    audit->verdict->damages.size = kept_count * sizeof(sill_damage);
    for (size_t i = 0; i < audit->count; i++) {
        if (audit->audited[i].damage > kept_count) {
            audit->audited[i].damage = 0;
        }
    }
}
