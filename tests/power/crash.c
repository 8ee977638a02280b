#include "power/crash.h"

enum {
    CERTAIN = 8 /* Odds are in eighths. */
};

const char *crash_name(enum crash crash)
{
    static const char *const names[] = {
        [CRASH_PROCESS] = "the process dies",
        [CRASH_ALL_LOST] = "all that is unsynced is lost",
        [CRASH_DATA_LOST] = "unsynced data is lost",
        [CRASH_LAST_NAMES] = "only the newest names stay",
        [CRASH_SECTORS] = "some names and sectors are lost",
        [CRASH_BYTES] = "sectors tear",
    };
    return names[crash];
}

/* With even odds for every change, a file would hardly ever be whole or nearly so. */
static uint64_t pick_odds(uint64_t *random)
{
    static const uint64_t odds[] = {0, 1, 4, 4, 7, CERTAIN};
    return odds[test_random_below(random, LENGTH_OF(odds))];
}

static bool stays(const struct change *change, uint64_t odds, uint64_t *random)
{
    return change->fate == FATE_SETTLED || test_random_below(random, CERTAIN) < odds;
}

static uint64_t least(uint64_t left, uint64_t right)
{
    return left < right ? left : right;
}

static uint64_t sector_start(uint64_t offset)
{
    return offset - offset % SECTOR_SIZE;
}

static uint64_t length_after(uint64_t length, const struct change *change)
{
    const uint64_t end = change->offset + change->bytes.size;
    return change->kind == CHANGE_RESIZE || end > length ? end : length;
}

/* With the settled changes, the first `whole` of the rest, and `part` bytes of the next write. */
static uint64_t length_with(const struct node *file, size_t whole, uint64_t part)
{
    uint64_t length = 0;
    for (size_t i = 0; i < file->count; i++) {
        struct change change = file->changes[i];
        if (i < whole || change.fate == FATE_SETTLED) {
            length = length_after(length, &change);
        } else if (i == whole && part > 0) {
            change.bytes.size = part;
            length = length_after(length, &change);
        }
    }
    return length;
}

static uint64_t pick_length(const struct node *file, enum crash crash, uint64_t *random)
{
    if (file->count == 0 || one_in(random, 2)) {
        return length_with(file, file->count, 0);
    }
    const size_t whole = test_random_below(random, file->count);
    const struct change *next = &file->changes[whole];
    uint64_t end = next->offset + test_random_below(random, next->bytes.size + 1);
    end = crash == CRASH_SECTORS ? sector_start(end) : end;
    return length_with(file, whole, end > next->offset ? end - next->offset : 0);
}

/* A file while it is being put together. */
struct wreck {
    const struct node *file;
    uint8_t *bytes;
    uint64_t length;
    uint64_t settled_length; /* After the changes so far. */
    uint64_t odds;
    bool has_garbage;
    bool tears_sectors;
    uint64_t *random;
};

static void put(struct wreck *wreck, uint64_t start, uint64_t end, const void *data)
{
    if (start < end && start < wreck->length) {
        memcpy(wreck->bytes + start, data, least(end, wreck->length) - start);
    }
}

static void put_garbage(struct wreck *wreck, uint64_t start, uint64_t end)
{
    put(wreck, start, end, test_noise(test_random(wreck->random), SECTOR_SIZE).data);
}

/* Sectors are written whole, so a later write that was synced mends what a torn one had ruined of
 * its neighbours' bytes. */
static bool is_written_again(const struct wreck *wreck, const struct change *write, uint64_t sector)
{
    for (const struct change *later = write + 1; later < wreck->file->changes + wreck->file->count;
         later++) {
        if (later->kind == CHANGE_WRITE && later->fate == FATE_SETTLED &&
            later->offset < sector + SECTOR_SIZE && later->offset + later->bytes.size > sector) {
            return true;
        }
    }
    return false;
}

/* The part of an unsettled write from `start` to `end`, within one sector. */
static void land_sector(struct wreck *wreck, const struct change *write, uint64_t start,
                        uint64_t end)
{
    const uint8_t *data = (const uint8_t *)write->bytes.data + (start - write->offset);
    if (stays(write, wreck->odds, wreck->random)) {
        put(wreck, start, end, data);
    } else if (wreck->tears_sectors && wreck->has_garbage) {
        const uint64_t sector = sector_start(start);
        const bool is_mended = is_written_again(wreck, write, sector);
        put_garbage(wreck, is_mended ? start : sector, is_mended ? end : sector + SECTOR_SIZE);
    } else if (wreck->tears_sectors) {
        put(wreck, start, start + test_random_below(wreck->random, end - start), data);
    } else if (wreck->has_garbage) {
        put_garbage(wreck, start > wreck->settled_length ? start : wreck->settled_length, end);
    }
}

static void land(struct wreck *wreck, const struct change *change)
{
    const uint64_t end = change->offset + change->bytes.size;
    if (change->kind == CHANGE_RESIZE) {
        if (end < wreck->length && stays(change, wreck->odds, wreck->random)) {
            memset(wreck->bytes + end, 0, wreck->length - end);
        }
    } else if (change->fate == FATE_SETTLED || wreck->odds == CERTAIN) {
        put(wreck, change->offset, end, change->bytes.data);
    } else {
        for (uint64_t at = change->offset; at < end; at = sector_start(at) + SECTOR_SIZE) {
            land_sector(wreck, change, at, least(end, sector_start(at) + SECTOR_SIZE));
        }
    }
    if (change->fate == FATE_SETTLED) {
        wreck->settled_length = length_after(wreck->settled_length, change);
    }
}

sill_bytes crash_file(const struct node *file, enum crash crash, uint64_t *random)
{
    struct wreck wreck = {.file = file, .random = random, .tears_sectors = crash == CRASH_BYTES};
    if (crash == CRASH_SECTORS || crash == CRASH_BYTES) {
        wreck.length = pick_length(file, crash, random);
        wreck.odds = pick_odds(random);
        wreck.has_garbage = one_in(random, 2);
    } else if (crash == CRASH_PROCESS || crash == CRASH_LAST_NAMES) {
        wreck.length = length_with(file, file->count, 0);
        wreck.odds = CERTAIN;
    } else {
        wreck.length = length_with(file, 0, 0);
    }
    wreck.bytes = zeros(wreck.length);
    for (size_t i = 0; i < file->count; i++) {
        land(&wreck, &file->changes[i]);
    }
    return (sill_bytes){wreck.bytes, wreck.length};
}

static void drop_child(struct child *children, size_t *count, const char *name)
{
    for (size_t i = 0; i < *count; i++) {
        if (strcmp(children[i].name, name) == 0) {
            children[i] = children[--*count];
            return;
        }
    }
}

static int compare_children(const void *left, const void *right)
{
    return strcmp(((const struct child *)left)->name, ((const struct child *)right)->name);
}

struct child *crash_directory(const struct node *directory, enum crash crash, uint64_t *random,
                              size_t *count)
{
    uint64_t odds = crash == CRASH_PROCESS || crash == CRASH_DATA_LOST ? CERTAIN : 0;
    if (crash == CRASH_SECTORS || crash == CRASH_BYTES) {
        odds = pick_odds(random);
    }
    struct child *children = zeros(directory->count * sizeof *children);
    *count = 0;
    for (size_t i = 0; i < directory->count; i++) {
        const struct change *change = &directory->changes[i];
        if (stays(change, odds, random) ||
            (crash == CRASH_LAST_NAMES && i + 1 == directory->count)) {
            if (change->old_name != NULL) {
                drop_child(children, count, change->old_name);
            }
            drop_child(children, count, change->name);
            if (change->node != NO_NODE) {
                children[(*count)++] = (struct child){change->name, change->node};
            }
        }
    }
    qsort(children, *count, sizeof *children, compare_children);
    return children;
}
