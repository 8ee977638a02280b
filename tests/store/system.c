#include "store/system.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct path path_in(const char *directory, const char *name)
{
    struct path path;
    (void)snprintf(path.text, sizeof path.text, "%s/%s", directory, name);
    return path;
}

static bool ends_with(const char *string, const char *suffix)
{
    return strlen(string) >= strlen(suffix) &&
           strcmp(string + strlen(string) - strlen(suffix), suffix) == 0;
}

struct listing list_files(const char *directory, const char *suffix)
{
    struct dirent **entries = NULL;
    const int count = scandir(directory, &entries, NULL, alphasort);
    REQUIRE(count > 0, "cannot list %s", directory);
    struct listing listing = {.files = calloc((size_t)count, sizeof *listing.files)};
    REQUIRE(listing.files != NULL, "out of memory");
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        struct stat info;
        if (ends_with(name, suffix) && stat(path_in(directory, name).text, &info) == 0 &&
            !S_ISDIR(info.st_mode)) {
            struct listed_file *file = &listing.files[listing.count++];
            (void)snprintf(file->name, sizeof file->name, "%s", name);
            file->size = (uint64_t)info.st_size;
            listing.bytes += file->size;
        }
        free(entries[i]);
    }
    free(entries);
    return listing;
}

void listing_free(struct listing *listing)
{
    free(listing->files);
    listing->files = NULL;
}

bool listing_has(const struct listing *listing, const char *name)
{
    for (size_t i = 0; i < listing->count; i++) {
        if (strcmp(listing->files[i].name, name) == 0) {
            return true;
        }
    }
    return false;
}

size_t count_files(const char *directory, const char *suffix)
{
    struct listing listing = list_files(directory, suffix);
    listing_free(&listing);
    return listing.count;
}

uint64_t directory_bytes(const char *directory)
{
    struct listing listing = list_files(directory, "");
    listing_free(&listing);
    return listing.bytes;
}

static FILE *open_file(const char *directory, const char *name, const char *mode)
{
    FILE *file = fopen(path_in(directory, name).text, mode);
    REQUIRE(file != NULL, "cannot open %s in %s", name, directory);
    return file;
}

sill_buffer read_file(const char *directory, const char *name)
{
    FILE *file = open_file(directory, name, "rb");
    sill_buffer contents = {0};
    while (contents.size == contents.capacity) {
        OK(sill_buffer_reserve(&contents, 2 * contents.size + 4096, &test_error));
        contents.size += fread((char *)contents.data + contents.size, 1,
                               contents.capacity - contents.size, file);
    }
    REQUIRE(!ferror(file) && fclose(file) == 0, "cannot read %s", name);
    return contents;
}

void write_file(const char *directory, const char *name, sill_bytes contents)
{
    FILE *file = open_file(directory, name, "wb");
    REQUIRE(fwrite(contents.data, 1, contents.size, file) == contents.size && fclose(file) == 0,
            "cannot write %s", name);
}

void limit_open_files(uint64_t count)
{
    struct rlimit limit;
    REQUIRE(getrlimit(RLIMIT_NOFILE, &limit) == 0, "cannot read RLIMIT_NOFILE");
    limit.rlim_cur = count;
    REQUIRE(setrlimit(RLIMIT_NOFILE, &limit) == 0, "cannot set RLIMIT_NOFILE");
}

size_t count_open_files(void)
{
    return count_files("/proc/self/fd", "");
}

uint64_t anonymous_bytes(void)
{
    static const char label[] = "RssAnon:";
    FILE *file = open_file("/proc/self", "status", "r");
    uint64_t bytes = 0;
    for (char line[256]; fgets(line, sizeof line, file) != NULL;) {
        if (strncmp(line, label, strlen(label)) == 0) {
            bytes = strtoull(line + strlen(label), NULL, 10) * KIB;
        }
    }
    (void)fclose(file);
    REQUIRE(bytes > 0, "/proc/self/status has no %s", label);
    return bytes;
}

uint64_t mapped_run_bytes(void)
{
    FILE *file = open_file("/proc/self", "maps", "r");
    uint64_t bytes = 0;
    for (char line[2048]; fgets(line, sizeof line, file) != NULL;) {
        if (strstr(line, ".run") != NULL) {
            char *dash = NULL;
            const uint64_t start = strtoull(line, &dash, 16);
            bytes += strtoull(dash + 1, NULL, 16) - start;
        }
    }
    (void)fclose(file);
    return bytes;
}

pid_t start_doomed_process(void (*work)(void *argument), void *argument)
{
    const pid_t process = fork();
    REQUIRE(process >= 0, "cannot fork");
    if (process == 0) {
        (void)prctl(PR_SET_PDEATHSIG, SIGKILL); /* A failed test must leave nothing running. */
        work(argument);
        (void)raise(SIGKILL);
    }
    return process;
}

void await_death(pid_t process)
{
    int status = 0;
    REQUIRE(waitpid(process, &status, 0) == process && WIFSIGNALED(status) &&
                WTERMSIG(status) == SIGKILL,
            "a process ended with the status 0x%x before it could be killed", status);
}
