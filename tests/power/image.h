/* A crash image: all that a crash leaves of a disk. */
#ifndef TESTS_POWER_IMAGE_H
#define TESTS_POWER_IMAGE_H

#include "power/crash.h"

struct image_entry {
    struct location path; /* With a leading slash. */
    int node;
    bool is_directory;
    size_t first_link; /* The index of the first entry for the same node. */
    sill_bytes bytes;  /* In that entry. */
};

struct image {
    struct image_entry *entries; /* Each after its directory. */
    size_t count;
};

struct image image_after(const struct disk *disk, enum crash crash, uint64_t *random);
void image_free(struct image *image);

/* Of its names, links and bytes. */
uint64_t image_hash(const struct image *image);
/* A disk on which it is settled. The image must outlive it. */
struct disk image_to_disk(const struct image *image);

/* Makes it all that the real folder `root` holds. */
void image_install(const struct image *image, const char *root);
/* Whether it is all that `root` holds. */
bool image_is_in(const struct image *image, const char *root);

#endif
