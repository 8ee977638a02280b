/* State is as private as the data that it is made from, so only its owner may read a store. */
#include <sys/stat.h>

#include "faults/host.h"

static const step transfers[] = {step_export, step_import, step_import_half, step_dump_and_load};

static void expect_mode(const char *path, mode_t mode)
{
    struct stat info;
    REQUIRE(stat(path, &info) == 0, "cannot find %s", path);
    REQUIRE((info.st_mode & ALLPERMS) == mode, "%s has mode %o", path, info.st_mode & ALLPERMS);
}

static void expect_private(const char *directory)
{
    expect_mode(directory, S_IRWXU);
    struct listing listing = list_files(directory, "");
    ck_assert(listing_has(&listing, "CATALOG") && count_files(directory, ".run") > 0);
    for (size_t i = 0; i < listing.count; i++) {
        expect_mode(path_in(directory, listing.files[i].name).text, S_IRUSR | S_IWUSR);
    }
    listing_free(&listing);
}

static void open_to_all(const char *directory)
{
    struct listing listing = list_files(directory, "");
    for (size_t i = 0; i < listing.count; i++) {
        ck_assert_int_eq(chmod(path_in(directory, listing.files[i].name).text, DEFFILEMODE), 0);
    }
    listing_free(&listing);
}

START_TEST(stores_and_their_copies_are_private_whatever_the_umask)
{
    static const mode_t masks[] = {0, S_IWGRP | S_IWOTH, S_IRWXG | S_IRWXO};
    const mode_t mask_before = umask(masks[(size_t)_i % COUNT_OF(masks)]);
    struct host *host = host_new(test_directory(), 0, 1);
    host_run(host, STEPS(step_open, step_write, step_checkpoint, step_write, step_spill));
    expect_private(host->directory.text);

    host_run(host, STEPS(step_settle, step_checkpoint, step_settle));
    open_to_all(host->directory.text); /* As a careless copy of it would be. */
    OK(transfers[(size_t)_i / COUNT_OF(masks)](host));
    expect_private(host->copy.text);
    host_free(host);
    (void)umask(mask_before);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("permissions");
    tcase_add_loop_test(test_case(suite, "modes"),
                        stores_and_their_copies_are_private_whatever_the_umask, 0,
                        3 * COUNT_OF(transfers));
    return suite;
}
