#include "harness.h"

#include <dirent.h>
#include <fcntl.h>
#include <iconv.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

enum {
    LINE_SIZE = 1024,
    WORDS_MAX = 64
};

static void enter_new_folder(void)
{
    REQUIRE(chdir(test_directory()) == 0, "cannot enter the test's folder");
    REQUIRE(symlink(FLIGHTS_PATH, "flights.csv.gz") == 0, "cannot link to the flights");
    /* A child that refuses its command line does not read its input. */
    (void)signal(SIGPIPE, SIG_IGN);
}

TCase *cli_case(Suite *suite, const char *name)
{
    TCase *result = test_case(suite, name);
    tcase_add_checked_fixture(result, enter_new_folder, NULL);
    return result;
}

/* Each child has its own files, since two may run at once. */
static const char *capture_path(pid_t pid, int fd)
{
    static char path[32];
    (void)snprintf(path, sizeof path, ".captured-%d-%d", (int)pid, fd);
    return path;
}

static int message_fd = -1;

void child_redirect_messages(int fd)
{
    message_fd = fd;
}

static pid_t spawn(char *const *words, int input_fd, int output_fd)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input_fd, STDIN_FILENO);
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
        posix_spawn_file_actions_addopen(&actions, fd, capture_path(0, fd), O_WRONLY | O_CREAT,
                                         0600);
    }
    if (output_fd >= 0) {
        posix_spawn_file_actions_adddup2(&actions, output_fd, STDOUT_FILENO);
    }
    if (message_fd >= 0) {
        posix_spawn_file_actions_adddup2(&actions, message_fd, STDERR_FILENO);
    }
    sigset_t inherited;
    sigemptyset(&inherited);
    sigaddset(&inherited, SIGPIPE);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &inherited);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

    pid_t pid = 0;
    REQUIRE(posix_spawn(&pid, SILL_COMMAND, &actions, &attributes, words, environ) == 0,
            "cannot start " SILL_COMMAND);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
        char unnamed[32];
        (void)snprintf(unnamed, sizeof unnamed, "%s", capture_path(0, fd));
        REQUIRE(rename(unnamed, capture_path(pid, fd)) == 0, "cannot rename %s", unnamed);
    }
    return pid;
}

static struct child start(int output_fd, const char *format, va_list arguments)
{
    char line[LINE_SIZE] = "sill ";
    const size_t used = strlen(line);
    (void)vsnprintf(line + used, sizeof line - used, format, arguments);
    char *words[WORDS_MAX + 1] = {0};
    char *rest = line;
    for (int i = 0; i < WORDS_MAX; i++) {
        words[i] = strtok_r(rest, " ", &rest);
    }
    int ends[2];
    REQUIRE(pipe2(ends, O_CLOEXEC) == 0, "cannot make a pipe");
    const struct child child = {spawn(words, ends[0], output_fd), fdopen(ends[1], "w")};
    close(ends[0]);
    return child;
}

struct child child_start(int output_fd, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const struct child child = start(output_fd, format, arguments);
    va_end(arguments);
    return child;
}

void child_send(struct child *child, const char *input)
{
    (void)fputs(input, child->input);
    (void)fflush(child->input);
}

bool child_has_ended(const struct child *child)
{
    siginfo_t info = {0};
    REQUIRE(waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0, "no child");
    return info.si_pid != 0;
}

static void close_input(struct child *child)
{
    if (child->input != NULL) {
        (void)fclose(child->input);
        child->input = NULL;
    }
}

struct ending child_wait(struct child *child)
{
    static char *captured[STDERR_FILENO + 1];
    int status = 0;
    struct rusage usage = {0};
    REQUIRE(wait4(child->pid, &status, 0, &usage) == child->pid, "no child");
    close_input(child);
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
        free(captured[fd]);
        captured[fd] = file_read(capture_path(child->pid, fd));
        unlink(capture_path(child->pid, fd));
    }
    const char *err = captured[STDERR_FILENO];
    REQUIRE(WIFEXITED(status) || WTERMSIG(status) == SIGKILL, "ended by signal %d: %.2000s",
            WTERMSIG(status), err);
    /* A sanitizer's exit status can be the one that the test expects. */
    REQUIRE(strstr(err, "Sanitizer") == NULL && strstr(err, "runtime error") == NULL, "%.3000s",
            err);
    return (struct ending){WIFEXITED(status) ? WEXITSTATUS(status) : KILLED,
                           captured[STDOUT_FILENO], err, (uint64_t)usage.ru_maxrss * 1024};
}

struct ending child_finish(struct child *child)
{
    close_input(child);
    return child_wait(child);
}

struct ending sill(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct child child = start(-1, format, arguments);
    va_end(arguments);
    return child_finish(&child);
}

struct ending sill_piped(const char *input, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct child child = start(-1, format, arguments);
    va_end(arguments);
    child_send(&child, input);
    return child_finish(&child);
}

struct ending require_ending(int status, const char *message, struct ending ending, int line)
{
    REQUIRE(ending.status == status && strstr(ending.err, message) != NULL,
            "line %d: expected status %d and \"%s\", but got %d and: %.2000s", line, status,
            message, ending.status, ending.err);
    return ending;
}

void require_shown(struct ending ending, const char *part, int line)
{
    REQUIRE(strstr(ending.out, part) != NULL, "line %d: no \"%s\" in: %.2000s", line, part,
            ending.out);
}

void require_shell(const char *script)
{
    REQUIRE(setenv("SILL", SILL_COMMAND, 1) == 0, "cannot set SILL");
    char *const words[] = {"sh", "-ec", (char *)script, NULL};
    pid_t pid = 0;
    int status = 0;
    REQUIRE(posix_spawnp(&pid, "sh", NULL, NULL, words, environ) == 0 &&
                waitpid(pid, &status, 0) == pid && status == 0,
            "this failed: %s", script);
}

FILE *file_create(const char *path)
{
    FILE *file = fopen(path, "we");
    REQUIRE(file != NULL, "cannot make %s", path);
    return file;
}

void file_close(FILE *file)
{
    REQUIRE(ferror(file) == 0 && fclose(file) == 0, "cannot write a file");
}

void file_write(const char *path, const char *contents)
{
    FILE *file = file_create(path);
    (void)fputs(contents, file);
    file_close(file);
}

void file_append_gzip(const char *path, const char *contents)
{
    gzFile file = gzopen(path, "ab");
    REQUIRE(file != NULL && gzputs(file, contents) >= 0 && gzclose(file) == Z_OK, "cannot write %s",
            path);
}

void file_write_encoded(const char *path, const char *contents, const char *encoding)
{
    iconv_t converter = iconv_open(encoding, "UTF-8");
    FILE *file = file_create(path);
    char *from = (char *)contents;
    for (size_t left = strlen(contents); left > 0;) {
        char bytes[4096];
        char *to = bytes;
        size_t room = sizeof bytes;
        (void)iconv(converter, &from, &left, &to, &room);
        REQUIRE(to > bytes, "cannot convert to %s", encoding);
        (void)fwrite(bytes, 1, (size_t)(to - bytes), file);
    }
    file_close(file);
    iconv_close(converter);
}

uint64_t file_size(const char *path)
{
    struct stat info = {0};
    REQUIRE(stat(path, &info) == 0, "%s is missing", path);
    return (uint64_t)info.st_size;
}

char *file_read(const char *path)
{
    const size_t size = file_size(path);
    char *contents = calloc(size + 1, 1);
    FILE *file = fopen(path, "re");
    REQUIRE(contents != NULL && file != NULL && fread(contents, 1, size, file) == size,
            "cannot read %s", path);
    file_close(file);
    return contents;
}

void require_file_holds(const char *path, const char *contents)
{
    char *found = file_read(path);
    ck_assert_str_eq(found, contents);
    free(found);
}

void require_same_files(const char *path, const char *other_path)
{
    char *contents = file_read(path);
    char *other = file_read(other_path);
    const size_t size = file_size(path);
    REQUIRE(size == file_size(other_path) && memcmp(contents, other, size) == 0,
            "%s differs from %s", path, other_path);
    free(contents);
    free(other);
}

uint64_t folder_size(const char *path)
{
    DIR *folder = opendir(path);
    REQUIRE(folder != NULL, "cannot list %s", path);
    uint64_t size = 0;
    for (const struct dirent *entry = readdir(folder); entry != NULL; entry = readdir(folder)) {
        struct stat info;
        if (fstatat(dirfd(folder), entry->d_name, &info, 0) == 0 && S_ISREG(info.st_mode)) {
            size += (uint64_t)info.st_size;
        }
    }
    closedir(folder);
    return size;
}

void write_events(const char *path, uint64_t seed, int rows, int keys)
{
    FILE *file = file_create(path);
    (void)fputs("at,user,amount\n", file);
    for (int i = 0; i < rows; i++) {
        const int time = 1600000000 + i - (int)test_random_below(&seed, 60);
        const int user = (int)test_random_below(&seed, (uint64_t)keys);
        const double amount = (double)test_random_below(&seed, 2000000) / 1000 - 1000;
        (void)fprintf(file, "%d,user-%d,%.3f\n", time, user, amount);
    }
    file_close(file);
}

int64_t current_checkpoint(const char *folder)
{
    sill_pool_options pool_options = SILL_POOL_OPTIONS_INIT;
    pool_options.flags = SILL_POOL_NO_WORKERS;
    sill_pool *pool = NULL;
    OK(sill_pool_open(&pool_options, &pool, &test_error));
    sill_store_options options = SILL_STORE_OPTIONS_INIT;
    options.flags = SILL_STORE_READ_ONLY;
    sill_store *store = NULL;
    sill_checkpoint_info info = SILL_CHECKPOINT_INFO_INIT;
    sill_status status = sill_store_open(pool, folder, &options, &store, &test_error);
    if (status == SILL_OK) {
        status =
            sill_store_find_checkpoint(store, SILL_CHECKPOINT_CURRENT, 0, &info, NULL, &test_error);
        sill_store_close(store);
    }
    sill_pool_close(pool);
    REQUIRE(status >= SILL_OK || status == SILL_GONE || status == SILL_MISSING, "%s",
            test_error.message);
    return status == SILL_OK ? info.id : 0;
}

void await_checkpoint(const struct child *child, const char *folder, int64_t id)
{
    while (current_checkpoint(folder) < id && !child_has_ended(child)) {
        sleep_us(500);
    }
}

struct child start_hasty_writer(void)
{
    write_events("in.csv", test_seed(0), 100000, 1000);
    const struct child writer =
        child_start(-1, "run in.csv --time at --key user --window tumbling:1h "
                        "--delay 1m --state state --checkpoint-every 50 --keep 1");
    await_checkpoint(&writer, "state", 1);
    return writer;
}

void sleep_us(uint64_t duration_us)
{
    usleep((useconds_t)duration_us);
}

void use_zone(const char *name)
{
    REQUIRE(setenv("TZ", name, 1) == 0, "cannot set TZ");
    tzset();
}
