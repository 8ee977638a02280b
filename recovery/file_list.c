#include "recovery/file_list.h"

bool file_list_find(const struct file_list *list, const struct run_file *file, size_t *index)
{
    PARTITION_POINT(*index, list->count,
                    file_names_compare(&list->files[*index]->identity, &file->identity) < 0);
    return *index < list->count && list->files[*index] == file;
}

sill_status file_list_add(struct file_list *list, struct run_file *file, sill_error *error)
{
    size_t index = 0;
    if (file_list_find(list, file, &index)) {
        return SILL_OK;
    }
    if (!ARRAY_RESERVE(list->heap, list->files, list->capacity, list->count + 1)) {
        return error_no_memory(error);
    }
    ARRAY_INSERT(list->files, list->count, index, run_file_retain(file));
    return SILL_OK;
}

sill_status file_list_add_run(struct file_list *list, const struct run *run, sill_error *error)
{
    for (size_t i = 0; i < run->part_count; i++) {
        TRY(file_list_add(list, run->parts[i].file, error));
    }
    return SILL_OK;
}

void file_list_release(struct file_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        run_file_release(list->files[i]);
    }
    ARRAY_FREE(list->heap, list->files, list->capacity);
    *list = (struct file_list){.heap = list->heap};
}
