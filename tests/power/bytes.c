#include "power/bytes.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

sill_bytes bytes_of_file(const char *path)
{
    const int file = open(path, O_RDONLY);
    if (file < 0) {
        return (sill_bytes){NULL, 0};
    }
    struct stat info;
    REQUIRE(fstat(file, &info) == 0, "cannot measure %s", path);
    const size_t size = (size_t)info.st_size;
    void *data = zeros(size);
    REQUIRE(read(file, data, size) == info.st_size && close(file) == 0, "cannot read %s", path);
    return (sill_bytes){data, size};
}

void bytes_free(sill_bytes bytes)
{
    free((void *)bytes.data);
}

void bytes_to_file(const char *path, sill_bytes bytes)
{
    const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
    REQUIRE(file >= 0 && write(file, bytes.data, bytes.size) == (ssize_t)bytes.size &&
                close(file) == 0,
            "cannot write %s", path);
}

bool bytes_are_in_file(const char *path, sill_bytes bytes)
{
    const sill_bytes found = bytes_of_file(path);
    const bool same = found.data != NULL && found.size == bytes.size &&
                      (bytes.size == 0 || memcmp(found.data, bytes.data, bytes.size) == 0);
    bytes_free(found);
    return same;
}

uint64_t bytes_hash(sill_bytes bytes, uint64_t seed)
{
    return bytes.size > 0 ? XXH3_64bits_withSeed(bytes.data, bytes.size, seed) : seed;
}
