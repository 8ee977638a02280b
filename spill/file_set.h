/* The run files of one directory, and who still needs each. Any thread may call these.
 *
 * Runs and kept checkpoints hold references. A file without any is dead, and file_set_reap()
 * unlinks it later, so that releasing is cheap under the store's lock. */
#ifndef SPILL_FILE_SET_H
#define SPILL_FILE_SET_H

#include "base/file.h"
#include "spill/file_cache.h"
#include "spill/pack_file.h"

/* What a manifest says of a file. Its name is made of two numbers, so it cannot leave the
 * directory; `origin` is drawn anew at each opening, so no name is ever used twice. */
struct file_identity {
    uint64_t origin;
    uint64_t number;
    uint64_t size;
    uint64_t hash;
};

static inline int file_names_compare(const struct file_identity *a, const struct file_identity *b)
{
    return a->origin != b->origin ? COMPARE(a->origin, b->origin) : COMPARE(a->number, b->number);
}

void file_name_format(const struct file_identity *identity, char name[FILE_NAME_SIZE_MAX]);
/* False unless `name` is a run file's. */
bool file_name_parse(const char *name, struct file_identity *identity);

struct run_file {
    struct file_set *set;
    struct file_identity identity; /* Size and hash are 0 until it is sealed. */
    uint64_t charged_bytes;
    struct cached_file cached;
    size_t references; /* Under the set's mutex. */
    struct run_file *next_dead;
    pthread_mutex_t mutex; /* For checking and syncing it. */
    atomic_bool checked;   /* Its skeleton is right, and `packs` is loaded. */
    atomic_bool sync_failed;
    atomic_uint unmapped_reads;
    bool durable;
    bool was_checkpointed; /* Under the store's lock. */
    struct pack_list packs;
    uint64_t mark; /* Scratch for the holder of the store's lock. */
};

struct file_set {
    const char *directory;
    struct heap *heap;
    struct heap *work_heap; /* For buffers that live only as long as a call. */
    struct file_cache *cache;
    uint64_t origin;
    bool charges_disk;         /* Its files count against the pool's cap. */
    atomic_bool keeps_files;   /* Dead files are forgotten, not unlinked. */
    atomic_bool expects_syncs; /* New files start on their way to the disk at once. */
    atomic_bool has_dead;
    pthread_mutex_t reap_mutex;
    pthread_mutex_t mutex; /* For the rest. */
    uint64_t next_number;
    struct run_file **files; /* Sorted by name. */
    size_t count;
    size_t capacity;
    struct run_file *dead;
};

void file_set_init(struct file_set *set, const char *directory, struct heap *heap,
                   struct heap *work_heap, struct file_cache *cache);
/* Every file must have been released. */
void file_set_destroy(struct file_set *set);

/* Each gives a reference: to a new name, or to a file that a checkpoint has made durable. Adopting
 * gives SILL_CORRUPT, without a message, if the set knows the name with another length or hash. */
sill_status file_set_add_new(struct file_set *set, struct run_file **file, sill_error *error);
sill_status file_set_adopt(struct file_set *set, const struct file_identity *identity,
                           struct run_file **file, sill_error *error);
void file_set_seal(struct run_file *file, uint64_t size, uint64_t hash);
/* Moves `charged_bytes` to `bytes`, in the pool's count too. */
void file_set_charge(struct file_set *set, uint64_t *charged_bytes, uint64_t bytes);

struct run_file *run_file_retain(struct run_file *file);
void run_file_release(struct run_file *file);

/* Returns once every file that was dead before the call is gone. */
void file_set_reap(struct file_set *set);
/* Returns false if there is none, or if another thread is at it. */
bool file_set_reap_one(struct file_set *set);

/* Whether `name` is a run file's, and nothing in the set needs it. */
bool file_set_is_orphan(struct file_set *set, const char *name);
void file_set_totals(struct file_set *set, uint64_t *files, uint64_t *bytes);

const char *run_file_path(const struct run_file *file, struct path *path);
const char *run_file_path_in(const struct run_file *file, const char *directory, struct path *path);
/* Closes and unmaps a file that nothing is reading. */
void run_file_close(struct run_file *file);

#endif
