#include "faults/damage.h"

#include <lmdb.h>
#include <stdlib.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "faults/sweep.h"

enum {
    SECTOR_SIZE = 512,
    HEADER_SIZE = 160, /* It covers LMDB's first meta record. */
    ENVELOPE_VERSION_OFFSET = 8,
    LMDB_VERSION_OFFSET = 20,
};

const char *damage_name(enum damage_kind kind)
{
    static const char *const names[DAMAGE_KINDS] = {
        [FLIP] = "a flipped bit",
        [FLIP_IN_HEADER] = "a flipped bit in its header",
        [ZEROED_SECTOR] = "a zeroed sector",
        [CUT] = "a cut",
        [CUT_LAST_BYTE] = "no last byte",
        [GROWN] = "bytes added",
        [EMPTIED] = "no bytes",
        [MISSING] = "no file",
        [SWAPPED] = "a swap",
        [FOREIGN_LMDB] = "a foreign LMDB file",
        [NEWER_VERSION] = "a newer version",
    };
    return names[kind];
}

struct image image_read(const char *directory)
{
    struct image image = {.listing = list_files(directory, "")};
    image.contents = calloc(image.listing.count, sizeof *image.contents);
    REQUIRE(image.contents != NULL, "out of memory");
    for (size_t i = 0; i < image.listing.count; i++) {
        image.contents[i] = read_file(directory, image.listing.files[i].name);
    }
    return image;
}

void image_free(struct image *image)
{
    for (size_t i = 0; i < image->listing.count; i++) {
        sill_buffer_free(&image->contents[i]);
    }
    free(image->contents);
    listing_free(&image->listing);
}

bool is_enveloped(const char *name)
{
    return strcmp(name, "CATALOG") == 0 || strstr(name, ".manifest") != NULL;
}

static bool holds_state(const char *name)
{
    return is_enveloped(name) || strstr(name, ".run") != NULL;
}

static void resize(sill_buffer *contents, size_t size)
{
    OK(sill_buffer_reserve(contents, size, &test_error));
    if (size > contents->size) {
        memset((char *)contents->data + contents->size, 0, size - contents->size);
    }
    contents->size = size;
}

/* Another program's database, padded if that makes it pass for the victim by its length. */
static void become_foreign(sill_buffer *contents, const char *directory)
{
    const struct path path = path_in(directory, "foreign");
    MDB_env *environment = NULL;
    MDB_txn *transaction = NULL;
    MDB_dbi database = 0;
    char word[] = "stranger";
    MDB_val entry = {sizeof word - 1, word};
    REQUIRE(mdb_env_create(&environment) == 0 &&
                mdb_env_open(environment, path.text, MDB_NOSUBDIR | MDB_NOLOCK, 0600) == 0 &&
                mdb_txn_begin(environment, NULL, 0, &transaction) == 0 &&
                mdb_dbi_open(transaction, NULL, 0, &database) == 0 &&
                mdb_put(transaction, database, &entry, &entry, 0) == 0 &&
                mdb_txn_commit(transaction) == 0,
            "cannot make %s", path.text);
    mdb_env_close(environment);
    const size_t size = contents->size;
    sill_buffer_free(contents);
    *contents = read_file(directory, "foreign");
    REQUIRE(unlink(path.text) == 0, "cannot remove %s", path.text);
    resize(contents, size > contents->size ? size : contents->size);
}

static void raise_version(sill_buffer *contents, const char *name)
{
    uint8_t *bytes = contents->data;
    if (is_enveloped(name)) {
        bytes[ENVELOPE_VERSION_OFFSET]++;
        const uint64_t checksum = XXH3_64bits(bytes, contents->size - sizeof checksum);
        memcpy(bytes + contents->size - sizeof checksum, &checksum, sizeof checksum);
    } else if (contents->size > LMDB_VERSION_OFFSET) {
        bytes[LMDB_VERSION_OFFSET]++;
    }
}

static void spoil(sill_buffer *contents, enum damage_kind kind, uint64_t *random)
{
    uint8_t *bytes = contents->data;
    const size_t size = contents->size;
    const size_t offset = test_random_below(random, size);
    const size_t sector = offset - offset % SECTOR_SIZE;
    const uint8_t bit = (uint8_t)(1U << test_random_below(random, 8));
    if (kind == FLIP || kind == FLIP_IN_HEADER) {
        bytes[kind == FLIP ? offset : offset % HEADER_SIZE] ^= bit;
    } else if (kind == ZEROED_SECTOR) {
        memset(bytes + sector, 0, size - sector < SECTOR_SIZE ? size - sector : SECTOR_SIZE);
    } else if (kind == GROWN) {
        resize(contents, size + 1 + offset);
    } else {
        contents->size = kind == CUT ? offset : kind == CUT_LAST_BYTE ? size - 1 : 0;
    }
}

/* Mostly one of its own kind, which is the harder to tell. */
static size_t choose_partner(const struct listing *listing, size_t victim, uint64_t *random)
{
    size_t partner = victim;
    for (int attempt = 0; attempt < 4; attempt++) {
        partner = (victim + 1 + test_random_below(random, listing->count - 1)) % listing->count;
        if (strlen(listing->files[partner].name) == strlen(listing->files[victim].name)) {
            break;
        }
    }
    return partner;
}

struct damage image_write_damaged(const struct image *image, const char *directory, size_t victim,
                                  enum damage_kind kind, uint64_t *random)
{
    const struct listed_file *files = image->listing.files;
    const size_t partner =
        kind == SWAPPED ? choose_partner(&image->listing, victim, random) : victim;
    struct damage damage = {kind, files[victim].name, files[partner].name, false};
    empty_directory(directory);
    sill_buffer spoiled = {0};
    buffer_assign(&spoiled, bytes_of(image->contents[partner]));
    if (kind == FOREIGN_LMDB) {
        become_foreign(&spoiled, directory);
    } else if (kind == NEWER_VERSION) {
        raise_version(&spoiled, damage.victim);
    } else if (kind != SWAPPED && spoiled.size > 0) {
        spoil(&spoiled, kind, random);
    }
    for (size_t i = 0; i < image->listing.count; i++) {
        const sill_bytes contents =
            bytes_of(i == victim ? spoiled : image->contents[i == partner ? victim : i]);
        damage.changes_state |=
            holds_state(files[i].name) && !bytes_equal(contents, bytes_of(image->contents[i]));
        if (i != victim || kind != MISSING) {
            write_file(directory, files[i].name, contents.size > 0 ? contents : text(""));
        }
    }
    sill_buffer_free(&spoiled);
    return damage;
}
