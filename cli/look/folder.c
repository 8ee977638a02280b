#include "folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/units.h"

/* The search must end soon even if it was given the root. */
enum {
    DEPTH_MAX = 6,
    NAMES_MAX = 100000,
    STORES_SHOWN_MAX = 20
};

#define FLINK_ADVICE                                                                           \
    "Flink uploads its checkpoints and by default keeps none in its working folder; to look "  \
    "inside, start the job with state.backend.sill.keep-local-checkpoint: true, and wait for " \
    "a checkpoint"

struct folder_size folder_measure(const char *path)
{
    struct folder_size size = {0};
    DIR *folder = opendir(path);
    if (folder == NULL) {
        return size;
    }
    for (const struct dirent *entry = NULL; (entry = readdir(folder)) != NULL;) {
        struct stat info;
        if (fstatat(dirfd(folder), entry->d_name, &info, 0) == 0 && S_ISREG(info.st_mode)) {
            size.bytes += (uint64_t)info.st_size;
            size.run_files += fnmatch("*.run", entry->d_name, 0) == 0;
        }
    }
    closedir(folder);
    return size;
}

bool folder_is_flinks(const char *path)
{
    char *whole = realpath(path, NULL);
    const bool matches =
        whole != NULL && fnmatch("*/sill-+([0-9a-f])-+([0-9])/store", whole, FNM_EXTMATCH) == 0;
    free(whole);
    return matches;
}

const char *folder_advice_without_checkpoint(const char *path)
{
    return folder_is_flinks(path)
               ? FLINK_ADVICE
               : "only a finished checkpoint can be read from outside, so wait for the writer's "
                 "first; sill run takes them only with --state";
}

struct search {
    struct text path;
    size_t names_left;
    bool has_flink_snapshots;
    size_t count;
    struct find {
        struct text path;
        uint64_t bytes;
    } largest[STORES_SHOWN_MAX + 1];
};

static bool holds(struct text *folder, const char *name)
{
    const size_t size = folder->size;
    text_printf(folder, "/%s", name);
    const bool exists = access(text_string(folder), F_OK) == 0;
    folder->size = size;
    return exists;
}

static void note_store(struct search *search)
{
    struct find find = {.bytes = folder_measure(text_string(&search->path)).bytes};
    text_add(&find.path, text_slice(&search->path));
    size_t at = search->count < STORES_SHOWN_MAX ? search->count : STORES_SHOWN_MAX;
    for (; at > 0 && search->largest[at - 1].bytes < find.bytes; at--) {
        search->largest[at] = search->largest[at - 1];
    }
    search->largest[at] = find;
    text_free(&search->largest[STORES_SHOWN_MAX].path);
    search->count++;
}

/* NOLINTNEXTLINE(misc-no-recursion): DEPTH_MAX bounds it. */
static void search_below(struct search *search, int depth)
{
    search->has_flink_snapshots |= holds(&search->path, "_metadata");
    if (holds(&search->path, "CATALOG")) {
        note_store(search);
        return;
    }
    DIR *folder = depth < DEPTH_MAX ? opendir(text_string(&search->path)) : NULL;
    if (folder == NULL) {
        return;
    }
    const size_t size = search->path.size;
    for (const struct dirent *entry = NULL;
         search->names_left > 0 && (entry = readdir(folder)) != NULL;) {
        search->names_left--;
        if ((entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN) && entry->d_name[0] != '.') {
            text_printf(&search->path, "%s%s", search->path.data[size - 1] == '/' ? "" : "/",
                        entry->d_name);
            search_below(search, depth + 1);
            search->path.size = size;
        }
    }
    closedir(folder);
}

static void report_finds(struct search *search, const char *path)
{
    if (search->count > 0) {
        report("%s has %s%zu store%s below it; name %s:", path,
               search->names_left == 0 ? "at least " : "", search->count, plural(search->count),
               search->count == 1                  ? "it"
               : search->count <= STORES_SHOWN_MAX ? "one of them"
                                                   : "one, such as one of the largest");
    } else if (search->has_flink_snapshots) {
        report("%s holds Flink's own checkpoints or savepoints, which only Flink can read; name "
               "a store in a TaskManager's working folder, which its log gives",
               path);
    }
    for (size_t i = 0; i < search->count && i < STORES_SHOWN_MAX; i++) {
        struct find *find = &search->largest[i];
        report("%11s  %s", size_label(find->bytes).string, text_string(&find->path));
        text_free(&find->path);
    }
}

void folder_report_advice(const char *path)
{
    struct search search = {.names_left = NAMES_MAX};
    text_add(&search.path, slice_of(path));
    if (folder_is_flinks(path) && holds(&search.path, "CATALOG")) {
        report(FLINK_ADVICE);
    } else if (search.path.size > 0 && !holds(&search.path, "CATALOG")) {
        search_below(&search, 0);
        report_finds(&search, path);
    }
    text_free(&search.path);
}
