/* The input is all that Sill wrote of one of the sample's run files, which its mode picks: the
 * directory, and then the pack with its blocks, indexes, filters and segment tables. LMDB's own
 * pages stay as they are, and the trailer and the manifest always have the right hashes. */
#include "base/hash.h"
#include "fuzz.h"
#include "spill/block.h"
#include "spill/run_file.h"
#include "spill/segment.h"
#include "spill/skeleton.h"

enum {
    DIRECTORY_HEADER_SIZE = 16,
    DIRECTORY_ENTRY_SIZE = 40,
    SEGMENT_VARINTS = 6,
};

struct image {
    struct run_file named;
    sill_buffer file;
    uint8_t *directory;
    size_t directory_size;
    uint8_t *pack;
    size_t pack_size;
};

static struct image read_image(const sill_file_info *info)
{
    struct heap heap;
    heap_init(&heap, SIZE_MAX);
    struct path path;
    struct pack_list list = {0};
    OK(pack_file_list(path_join(&path, sample.folder.text, info->name), &heap, &list, &fuzz_error));
    REQUIRE(list.count == 2);
    struct image image = {.file = read_file(sample.folder.text, info->name)};
    REQUIRE(file_name_parse(info->name, &image.named.identity));
    image.pack = (uint8_t *)image.file.data + list.packs[0].file_offset;
    image.pack_size = list.packs[0].size;
    image.directory = (uint8_t *)image.file.data + list.packs[1].file_offset;
    image.directory_size =
        DIRECTORY_HEADER_SIZE + DIRECTORY_ENTRY_SIZE * (size_t)load_le32(image.directory + 12);
    pack_list_free(&list, &heap);
    heap_destroy(&heap);
    return image;
}

void fuzz_add_seeds(void)
{
    for (size_t i = 0; i < sample.file_count; i++) {
        struct image image = read_image(&sample.files[i]);
        while (image.pack[image.pack_size - 1] == 0) {
            image.pack_size--;
        }
        sill_buffer seed = {0};
        append(&seed, (sill_bytes){image.directory, image.directory_size});
        append(&seed, (sill_bytes){image.pack, image.pack_size});
        add_seed((uint8_t)i, bytes_of(seed));
        sill_buffer_free(&seed);
        sill_buffer_free(&image.file);
    }
}

static bool pack_holds(const struct image *image, uint64_t position, uint64_t size)
{
    return position <= image->pack_size && size <= image->pack_size - position;
}

static void repair_blocks(const struct image *image, const struct segment *segment)
{
    uint64_t position = segment->position;
    while (position < segment->position + segment->blocks_size &&
           pack_holds(image, position, BLOCK_HEADER_SIZE) &&
           pack_holds(image, position, block_size(image->pack + position))) {
        uint8_t *block = image->pack + position;
        store_le64(block, checksum(block + 8, block_size(block) - 8) ^
                              run_file_stamp(&image->named, position));
        position += block_size(block);
    }
}

static void repair_segments(const struct image *image, struct reader table)
{
    struct segment segment;
    for (struct reader start = table; segment_read(&table, &(struct run_format){0}, &segment);
         start = table) {
        const uint64_t size = (uint64_t)segment.index_size + segment.filter_size;
        if (pack_holds(image, segment.position, segment.blocks_size + size)) {
            repair_blocks(image, &segment);
            for (int i = 0; i < SEGMENT_VARINTS; i++) {
                read_varint(&start);
            }
            store_le64(image->pack + (start.at - image->pack),
                       checksum(image->pack + segment.position + segment.blocks_size, size));
        }
    }
}

static void repair_parts(const struct image *image)
{
    for (size_t at = DIRECTORY_HEADER_SIZE; at < image->directory_size;
         at += DIRECTORY_ENTRY_SIZE) {
        uint8_t *entry = image->directory + at;
        const uint64_t position = load_le64(entry + 16);
        const size_t size = load_le32(entry + 24);
        if (pack_holds(image, position, size)) {
            repair_segments(image, reader_of((sill_bytes){image->pack + position, size}));
            store_le64(entry + 32, checksum(image->pack + position, size));
        }
    }
}

static void repair_trailer(const struct image *image)
{
    uint8_t *bytes = image->file.data;
    uint8_t *trailer = bytes + image->file.size - SKELETON_TRAILER_SIZE;
    const uint64_t name[] = {image->named.identity.origin, image->named.identity.number};
    sill_buffer covered = {0};
    append(&covered, (sill_bytes){name, sizeof name});
    for (size_t i = 0; i < SKELETON_EXTENTS; i++) {
        const struct extent extent = skeleton_extent(trailer, i);
        append(&covered, (sill_bytes){bytes + extent.offset, extent.size});
    }
    append(&covered, (sill_bytes){trailer, SKELETON_HASH_OFFSET});
    store_le64(trailer + SKELETON_HASH_OFFSET, checksum(covered.data, covered.size));
    sill_buffer_free(&covered);
}

void fuzz_one(sill_pool *pool, uint8_t mode, sill_bytes input)
{
    const sill_file_info *info = &sample.files[mode % sample.file_count];
    struct image image = read_image(info);
    struct reader rest = reader_of(input);
    bytes_copy(image.directory, read_bytes(&rest, size_min(rest.left, image.directory_size)));
    bytes_copy(image.pack, read_bytes(&rest, size_min(rest.left, image.pack_size)));
    if (mode_repairs(mode)) {
        repair_parts(&image);
    }
    repair_trailer(&image);

    sill_buffer manifest = {0};
    append(&manifest, bytes_of(sample.manifest));
    void *hash = memmem(manifest.data, manifest.size, &info->hash, sizeof info->hash);
    REQUIRE(hash != NULL);
    store_le64(hash, checksum(image.file.data, image.file.size));
    repair_envelope(&manifest);

    struct path path;
    const char *folder = sample_copy(&path, bytes_of(manifest));
    replace_file(folder, info->name, bytes_of(image.file));
    sill_buffer_free(&manifest);
    sill_buffer_free(&image.file);
    use_store(pool, folder);
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

/* Everything here is found by its position, so a mutation that moved the bytes after it would only
 * ever meet the first check. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    (void)room;
    const uint64_t random = checksum(&seed, sizeof seed);
    const size_t start = size > 0 ? random % size : 0;
    const size_t length = size_min(size - start, 1 + (random >> 61));
    if (length > 0) {
        (void)LLVMFuzzerMutate(data + start, length, length);
    }
    return size;
}
