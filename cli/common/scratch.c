#include "scratch.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

enum outcome scratch_make(const char *parent, const char *prefix, const char *action,
                          struct text *path)
{
    text_printf(path, "%s/%s-XXXXXX", parent, prefix);
    if (mkdtemp(path->data) == NULL) {
        path->size = 0;
        return FAIL_ERRNO(action, parent);
    }
    return SUCCESS;
}

enum outcome scratch_empty(const char *path)
{
    DIR *folder = opendir(path);
    if (folder == NULL) {
        return FAIL_ERRNO("read", path);
    }
    enum outcome outcome = SUCCESS;
    for (const struct dirent *entry; outcome == SUCCESS && (entry = readdir(folder)) != NULL;) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
            unlinkat(dirfd(folder), entry->d_name, 0) != 0) {
            outcome = FAIL_ERRNO("empty", path);
        }
    }
    closedir(folder);
    return outcome;
}

enum outcome scratch_remove(const char *path)
{
    TRY(scratch_empty(path));
    return rmdir(path) == 0 ? SUCCESS : FAIL_ERRNO("remove", path);
}
