/* The run files that one checkpoint needs. The list holds a reference to each. */
#ifndef RECOVERY_FILE_LIST_H
#define RECOVERY_FILE_LIST_H

#include "spill/run.h"

struct file_list {
    struct heap *heap;
    struct run_file **files; /* Sorted by name, each once. */
    size_t count;
    size_t capacity;
};

sill_status file_list_add(struct file_list *list, struct run_file *file, sill_error *error);
sill_status file_list_add_run(struct file_list *list, const struct run *run, sill_error *error);
/* Sets `index` to where the file is, or belongs. */
bool file_list_find(const struct file_list *list, const struct run_file *file, size_t *index);
/* Leaves it empty. */
void file_list_release(struct file_list *list);

#endif
