#include "power/recorder.h"

#include <ctype.h>
#include <errno.h>
#include <pthread.h>

struct label {
    char text[128];
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static uint64_t random_state;
static struct {
    struct journal *journal; /* NULL unless it is recording. */
    const char *root;
    const char *removed_sync;
    const char *activity;
    const char *const *failing_syncs;
    uint64_t calls_until_fault[FAULT_KINDS];
    unsigned fault_count;
} recording;
static struct label descriptors[DESCRIPTORS_MAX]; /* Empty unless it is followed. */
static _Thread_local struct label last_step;

void recorder_enter(void)
{
    pthread_mutex_lock(&mutex);
}

long recorder_leave(long result)
{
    const int failure = errno;
    pthread_mutex_unlock(&mutex);
    errno = failure;
    return result;
}

void recorder_start(struct journal *journal, const char *root, const char *removed_sync,
                    uint64_t seed)
{
    recorder_enter();
    memset(&recording, 0, sizeof recording);
    recording.journal = journal;
    recording.root = root;
    recording.removed_sync = removed_sync != NULL ? removed_sync : "";
    recording.activity = "";
    random_state = seed;
    recorder_leave(0);
}

void recorder_stop(void)
{
    recorder_enter();
    recording.journal = NULL;
    recorder_leave(0);
}

static void note_if_recording(struct operation operation)
{
    recorder_enter();
    if (recording.journal != NULL) {
        recorder_note(operation);
    }
    recorder_leave(0);
}

void recorder_promise(const void *promise, size_t size)
{
    note_if_recording((struct operation){OPERATION_PROMISE, .bytes = {promise, size}});
}

void recorder_set_activity(const char *prefix)
{
    recorder_enter();
    recording.activity = prefix;
    recorder_leave(0);
}

void recorder_settle(void)
{
    note_if_recording((struct operation){.kind = OPERATION_SYNC_ALL});
}

void recorder_plan_fault(enum fault fault, uint64_t spared)
{
    recorder_enter();
    recording.calls_until_fault[fault] = spared + 1;
    recorder_leave(0);
}

void recorder_plan_sync_failures(const char *const *kinds)
{
    recorder_enter();
    recording.failing_syncs = kinds;
    recorder_leave(0);
}

void recorder_cancel_faults(void)
{
    recorder_enter();
    memset(recording.calls_until_fault, 0, sizeof recording.calls_until_fault);
    recorder_leave(0);
}

unsigned recorder_fault_count(void)
{
    recorder_enter();
    return (unsigned)recorder_leave(recording.fault_count);
}

bool recorder_fault_is_due(enum fault fault)
{
    uint64_t *calls = &recording.calls_until_fault[fault];
    const bool is_due = *calls > 0 && --*calls == 0;
    if (is_due) {
        recording.fault_count++;
        last_step.text[0] = '\0';
    }
    return is_due;
}

uint64_t recorder_random(void)
{
    return test_random(&random_state);
}

const char *recorder_relative(const char *path)
{
    if (recording.journal == NULL) {
        return NULL;
    }
    const size_t size = strlen(recording.root);
    const bool is_inside =
        strncmp(path, recording.root, size) == 0 && (path[size] == '/' || path[size] == '\0');
    return is_inside ? path + size : NULL;
}

bool recorder_follows(int descriptor)
{
    return recording.journal != NULL && descriptor >= 0 && descriptor < DESCRIPTORS_MAX &&
           descriptors[descriptor].text[0] != '\0';
}

/* The last part of a path, with one * for each of its numbers. */
static struct label label_of(const char *prefix, const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash != NULL ? slash + 1 : ".";
    struct label label = {{0}};
    size_t size = (size_t)snprintf(label.text, sizeof label.text, "%s", prefix);
    while (*name != '\0' && size + 1 < sizeof label.text) {
        const size_t digits = strspn(name, "0123456789abcdef-");
        const bool is_number = digits >= 16 || isdigit((unsigned char)*name);
        label.text[size++] = (char)(is_number ? '*' : *name);
        name += is_number ? digits : 1;
    }
    return label;
}

void recorder_note(struct operation operation)
{
    journal_add(recording.journal, operation);
    if (operation.kind == OPERATION_OPEN || operation.kind == OPERATION_CREATE) {
        REQUIRE(operation.descriptor < DESCRIPTORS_MAX, "too many files are open");
        descriptors[operation.descriptor] = label_of("", operation.path);
    }
    if (operation.kind == OPERATION_RENAME) {
        last_step = label_of(" after rename ", operation.path);
    } else if (operation.kind == OPERATION_LINK) {
        last_step = label_of(" after link ", operation.path);
    } else if (operation.kind != OPERATION_OPEN) {
        last_step.text[0] = '\0';
    }
}

void recorder_note_close(int descriptor)
{
    if (descriptor >= 0 && descriptor < DESCRIPTORS_MAX) {
        descriptors[descriptor].text[0] = '\0';
    }
}

bool recorder_sync(int descriptor)
{
    const char *name = descriptors[descriptor].text;
    const bool tells_step =
        strcmp(name, "store*") == 0 || strstr(last_step.text, "after link") != NULL;
    char kind[3 * sizeof(struct label)];
    (void)snprintf(kind, sizeof kind, "%s%s%s", recording.activity, name,
                   tells_step ? last_step.text : "");
    const char *failing = recording.failing_syncs != NULL ? *recording.failing_syncs : NULL;
    if (failing != NULL && strstr(kind, failing) != NULL) {
        recording.failing_syncs++;
        recording.calls_until_fault[FAULT_SYNC] = 1;
    }
    const bool fails = recorder_fault_is_due(FAULT_SYNC);
    if (fails || strcmp(kind, recording.removed_sync) != 0) {
        recorder_note((struct operation){fails ? OPERATION_SYNC_FAILED : OPERATION_SYNC, descriptor,
                                         .path = kind});
    }
    if (!fails) {
        (void)snprintf(last_step.text, sizeof last_step.text, " after sync %.100s", name);
    }
    return !fails;
}
