#include "spill/pack_file.h"

#include <errno.h>
#include <fcntl.h>
#include <lmdb.h>
#include <sys/statvfs.h>

#include "base/file.h"

#define LMDB_MAGIC 0xBEEFC0DEU /* It follows the header of the first page. */

/* Address space only. It holds a full file and then the largest value, so it never has to grow. */
#define MAP_SIZE (2 * SILL_VALUE_SIZE_MAX)

sill_status pack_file_check_library(sill_error *error)
{
    int major = 0;
    int minor = 0;
    const char *version = mdb_version(&major, &minor, NULL);
    if ((major << 8 | minor) != PACK_FILE_FORMAT) {
        return error_set(error, SILL_FOREIGN, "Sill's files need LMDB 0.9, but it is linked to %s",
                         version);
    }
    return SILL_OK;
}

static sill_status lmdb_failure(int code, const char *action, const char *path, sill_error *error)
{
    if (code == ENOMEM) {
        return error_no_memory(error);
    }
    if (code > 0) {
        return error_system(error, code, action, path);
    }
    if (code == MDB_INVALID || code == MDB_VERSION_MISMATCH) {
        return error_set(error, SILL_FOREIGN, "%s: not in the format of LMDB 0.9", path);
    }
    return error_set(error, SILL_IO, "%s: cannot %s: %s", path, action, mdb_strerror(code));
}

/* LMDB reports a short write as EIO, whatever cut it short. */
static int name_full_disk(int code, const char *path, size_t size)
{
    struct statvfs disk;
    const bool full = code == EIO && statvfs(path, &disk) == 0 &&
                      (uint64_t)disk.f_bavail * disk.f_frsize < size + MIB;
    return full ? ENOSPC : code;
}

/* Writable if it is given `holes`, and else read-only. */
static int open_environment(const char *path, struct malloc_holes *holes, MDB_env **result)
{
    int code = mdb_env_create(result);
    if (code != 0) {
        *result = NULL;
        return code;
    }
    /* A map size of 1 is rounded up to the file, where the default would adopt the writer's. */
    code = mdb_env_set_mapsize(*result, holes != NULL ? MAP_SIZE : 1);
    if (holes != NULL) {
        malloc_holes_release(holes);
    }
    const unsigned flags = holes != NULL ? MDB_NOSYNC : MDB_RDONLY;
    if (code == 0) {
        code = mdb_env_open(*result, path, flags | MDB_NOSUBDIR | MDB_NOLOCK | MDB_NORDAHEAD, 0600);
    }
    /* A child process would otherwise keep the file's space after a purge. */
    mdb_filehandle_t descriptor = -1;
    if (code == 0 && mdb_env_get_fd(*result, &descriptor) == 0) {
        (void)fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    }
    if (code != 0) {
        mdb_env_close(*result);
        *result = NULL;
    }
    if (code != 0 && holes != NULL) {
        malloc_holes_hold(holes);
    }
    return code;
}

static size_t page_size_of(MDB_env *environment)
{
    MDB_stat info = {0};
    (void)mdb_env_stat(environment, &info);
    return info.ms_psize;
}

sill_status pack_writer_open(struct pack_writer *writer, const char *path,
                             struct malloc_holes *holes, sill_error *error)
{
    writer->path = path;
    writer->holes = holes;
    const int code = open_environment(path, holes, &writer->environment);
    if (code != 0) {
        return lmdb_failure(name_full_disk(code, path, 0), "write", path, error);
    }
    writer->page_size = page_size_of(writer->environment);
    return SILL_OK;
}

/* One transaction for each pack, because LMDB holds a copy of all that a transaction writes. */
static int put_pack(const struct pack_writer *writer, uint64_t position, sill_bytes pack)
{
    uint8_t key_bytes[sizeof position];
    store_be64(key_bytes, position);
    MDB_val key = {sizeof key_bytes, key_bytes};
    MDB_val value = {
        size_round_up(PAGE_HEADER_SIZE + pack.size, writer->page_size) - PAGE_HEADER_SIZE, NULL};
    MDB_txn *transaction = NULL;
    int code = mdb_txn_begin(writer->environment, NULL, 0, &transaction);
    if (code != 0) {
        return code;
    }
    MDB_dbi database = 0;
    code = mdb_dbi_open(transaction, NULL, 0, &database);
    if (code == 0) {
        code = mdb_put(transaction, database, &key, &value, MDB_APPEND | MDB_RESERVE);
    }
    if (code != 0) {
        mdb_txn_abort(transaction);
        return code;
    }
    memset(bytes_copy(value.mv_data, pack), 0, value.mv_size - pack.size);
    return mdb_txn_commit(transaction);
}

sill_status pack_writer_put(struct pack_writer *writer, uint64_t position, sill_bytes pack,
                            sill_error *error)
{
    const int code = put_pack(writer, position, pack);
    return code == 0 ? SILL_OK
                     : lmdb_failure(name_full_disk(code, writer->path, pack.size), "write",
                                    writer->path, error);
}

static int walk_packs(MDB_cursor *cursor, size_t page_size, struct heap *heap,
                      struct pack_list *list)
{
    const uint8_t *map = NULL;
    MDB_val key;
    MDB_val value;
    int code;
    while ((code = mdb_cursor_get(cursor, &key, &value, MDB_NEXT)) == 0) {
        if (key.mv_size != sizeof(uint64_t) ||
            (value.mv_size + PAGE_HEADER_SIZE) % page_size != 0) {
            return MDB_INVALID;
        }
        const uint8_t *data = value.mv_data;
        if (map == NULL) {
            /* LMDB does not tell where its map starts. Asking one page keeps the rest out of RSS.
             */
            map = data - PAGE_HEADER_SIZE - load_le64(data - PAGE_HEADER_SIZE) * page_size;
        }
        if (!ARRAY_RESERVE(heap, list->packs, list->capacity, list->count + 1)) {
            return ENOMEM;
        }
        list->packs[list->count++] =
            (struct pack){load_be64(key.mv_data), (uint32_t)(data - map), (uint32_t)value.mv_size};
    }
    return code == MDB_NOTFOUND ? 0 : code;
}

static int list_packs(MDB_env *environment, struct heap *heap, struct pack_list *list)
{
    MDB_txn *transaction = NULL;
    int code = mdb_txn_begin(environment, NULL, MDB_RDONLY, &transaction);
    if (code != 0) {
        return code;
    }
    MDB_dbi database = 0;
    MDB_cursor *cursor = NULL;
    code = mdb_dbi_open(transaction, NULL, 0, &database);
    if (code == 0) {
        code = mdb_cursor_open(transaction, database, &cursor);
    }
    if (code == 0) {
        code = walk_packs(cursor, page_size_of(environment), heap, list);
        mdb_cursor_close(cursor);
    }
    mdb_txn_abort(transaction);
    if (code != 0) {
        pack_list_free(list, heap);
    }
    return code;
}

sill_status pack_writer_list(struct pack_writer *writer, struct heap *heap, struct pack_list *list,
                             sill_error *error)
{
    const int code = list_packs(writer->environment, heap, list);
    return code == 0 ? SILL_OK : lmdb_failure(code, "read", writer->path, error);
}

void pack_writer_close(struct pack_writer *writer)
{
    if (writer->environment != NULL) {
        mdb_env_close(writer->environment);
        writer->environment = NULL;
        malloc_holes_hold(writer->holes);
    }
}

/* LMDB takes a short read of a file's header for another format. So this looks again, and does not
 * blame a file that it cannot read either. */
static bool may_be_lmdb(const char *path)
{
    uint8_t magic[sizeof(uint32_t)] = {0};
    const int descriptor = file_open(path, O_RDONLY);
    const int failure =
        descriptor >= 0 ? file_read_at(descriptor, magic, sizeof magic, PAGE_HEADER_SIZE) : errno;
    file_close(descriptor);
    return failure == 0 ? load_le32(magic) == LMDB_MAGIC : failure != FILE_ENDED;
}

sill_status pack_file_list(const char *path, struct heap *heap, struct pack_list *list,
                           sill_error *error)
{
    MDB_env *environment = NULL;
    int code = open_environment(path, NULL, &environment);
    if (code == MDB_INVALID && may_be_lmdb(path)) {
        code = EIO;
    }
    if (code == 0) {
        code = list_packs(environment, heap, list);
        mdb_env_close(environment);
    }
    if (code == ENOENT) {
        return error_damaged(error, path, "the file is missing");
    }
    return code == 0 ? SILL_OK : lmdb_failure(code, "read", path, error);
}

bool pack_list_locate(const struct pack_list *list, uint64_t position, uint64_t size,
                      uint64_t *file_offset)
{
    size_t after = 0;
    PARTITION_POINT(after, list->count, list->packs[after].position <= position);
    if (after == 0) {
        return false;
    }
    const struct pack *pack = &list->packs[after - 1];
    const uint64_t skipped = position - pack->position;
    *file_offset = pack->file_offset + skipped;
    return skipped <= pack->size && size <= pack->size - skipped;
}

void pack_list_free(struct pack_list *list, struct heap *heap)
{
    ARRAY_FREE(heap, list->packs, list->capacity);
    *list = (struct pack_list){0};
}
