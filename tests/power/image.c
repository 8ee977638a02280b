#include "power/image.h"

#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

#include "power/bytes.h"

static void add_children(struct image *image, const struct disk *disk, struct image_entry parent,
                         enum crash crash, uint64_t *random)
{
    size_t count = 0;
    struct child *children = crash_directory(&disk->nodes[parent.node], crash, random, &count);
    for (size_t i = 0; i < count; i++) {
        const struct node *node = &disk->nodes[children[i].node];
        struct image_entry entry = {location_of(parent.path.text, children[i].name),
                                    children[i].node, .is_directory = node->is_directory};
        while (entry.first_link < image->count &&
               image->entries[entry.first_link].node != entry.node) {
            entry.first_link++;
        }
        if (!entry.is_directory && entry.first_link == image->count) {
            entry.bytes = crash_file(node, crash, random);
        }
        PUSH(image->entries, image->count, entry);
    }
    free(children);
}

struct image image_after(const struct disk *disk, enum crash crash, uint64_t *random)
{
    struct image image = {0};
    add_children(&image, disk, (struct image_entry){.node = ROOT_NODE}, crash, random);
    for (size_t i = 0; i < image.count; i++) {
        if (image.entries[i].is_directory) {
            add_children(&image, disk, image.entries[i], crash, random);
        }
    }
    return image;
}

void image_free(struct image *image)
{
    for (size_t i = 0; i < image->count; i++) {
        bytes_free(image->entries[i].bytes);
    }
    free(image->entries);
}

uint64_t image_hash(const struct image *image)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < image->count; i++) {
        const struct image_entry *entry = &image->entries[i];
        hash = bytes_hash(text(entry->path.text), hash + entry->first_link);
        /* It holds the id of a process, which would make every run's images new ones. */
        if (strcmp(strrchr(entry->path.text, '/'), "/LOCK") != 0) {
            hash = bytes_hash(entry->bytes, hash);
        }
    }
    return hash;
}

struct disk image_to_disk(const struct image *image)
{
    struct disk disk = disk_empty();
    for (size_t i = 0; i < image->count; i++) {
        const struct image_entry *entry = &image->entries[i];
        const char *path = entry->path.text;
        if (entry->is_directory) {
            disk_apply(&disk, &(struct operation){OPERATION_MKDIR, .path = path});
        } else if (entry->first_link != i) {
            const char *first = image->entries[entry->first_link].path.text;
            disk_apply(&disk, &(struct operation){OPERATION_LINK, .path = path, .old_path = first});
        } else {
            disk_apply(&disk, &(struct operation){OPERATION_CREATE, .path = path});
            disk_apply(&disk, &(struct operation){OPERATION_WRITE, .bytes = entry->bytes});
        }
    }
    disk_apply(&disk, &(struct operation){.kind = OPERATION_SYNC_ALL});
    return disk;
}

static int remove_below_root(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
    (void)info;
    if (walk->level == 0) {
        return 0;
    }
    return kind == FTW_DP ? rmdir(path) : unlink(path);
}

static struct location place_of(const struct image *image, size_t index, const char *root)
{
    return location_of(root, image->entries[index].path.text + 1);
}

void image_install(const struct image *image, const char *root)
{
    REQUIRE(nftw(root, remove_below_root, 8, FTW_DEPTH | FTW_PHYS) == 0, "cannot empty %s", root);
    for (size_t i = 0; i < image->count; i++) {
        const struct image_entry *entry = &image->entries[i];
        const struct location path = place_of(image, i, root);
        if (entry->is_directory) {
            REQUIRE(mkdir(path.text, S_IRWXU) == 0, "cannot make %s", path.text);
        } else if (entry->first_link != i) {
            REQUIRE(link(place_of(image, entry->first_link, root).text, path.text) == 0,
                    "cannot link %s", path.text);
        } else {
            bytes_to_file(path.text, entry->bytes);
        }
    }
}

static size_t entries_seen; /* nftw() passes no context. */

static int count_entry(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
    (void)path;
    (void)info;
    (void)kind;
    entries_seen += walk->level > 0;
    return 0;
}

bool image_is_in(const struct image *image, const char *root)
{
    entries_seen = 0;
    bool same = nftw(root, count_entry, 8, FTW_PHYS) == 0 && entries_seen == image->count;
    for (size_t i = 0; same && i < image->count; i++) {
        const struct image_entry *entry = &image->entries[i];
        const struct location path = place_of(image, i, root);
        same = entry->is_directory
                   ? access(path.text, X_OK) == 0
                   : bytes_are_in_file(path.text, image->entries[entry->first_link].bytes);
    }
    return same;
}
