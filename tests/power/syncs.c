#include "power/syncs.h"

#include "power/workloads.h"

const struct sync all_syncs[] = {
    /* Making a store, and opening one. */
    {"..", .witness = &abandoned_future},
    {"store*", .witness = &abandoned_future, .takes_two_crashes = true},
    {"store* after sync store*", .witness = NULL}, /* The same, just after making it. */

    /* Checkpoints, commits and restores. */
    {"*.run", .witness = &finishes_out_of_order},
    {"*.manifest", .witness = &abandoned_future},
    {"store* after sync *.manifest", .witness = &abandoned_future},
    {"CATALOG.new", .witness = &abandoned_future},
    {"RESERVE", .witness = &full_disk},
    {"store* after rename CATALOG", .witness = &abandoned_future},

    /* Exports, imports and loads. */
    {"transfer: ..", .witness = &exports},
    {"transfer: RUN.new", .witness = &exports},
    {"transfer: RUN.new after link RUN.new", .witness = &imports_with_faults},
    {"transfer: *.run", .witness = &loads},
    {"transfer: *.manifest", .witness = &exports},
    {"transfer: store* after sync *.manifest", .witness = &exports},
    {"transfer: CATALOG.new", .witness = &exports},
    {"transfer: RESERVE", .witness = &full_disk},
    {"transfer: store* after rename CATALOG", .witness = &exports},
    {"transfer: store*", .witness = &transfers_with_failed_syncs},
    {"transfer: store* after sync store*", .witness = NULL}, /* An opening's, in the sweep. */

    /* The output files of `sill run`, and their folders. */
    {"results.csv", .witness = &command_run},
    {"results", .witness = &command_run},
    {"late.csv", .witness = &command_run},
    {"late", .witness = &command_run},

    /* The file that `sill dump` writes, and its folder. */
    {"copy.part-*", .witness = &command_dump},
    {"dumps", .witness = &command_dump},
};
const size_t all_syncs_count = LENGTH_OF(all_syncs);

bool sync_is_listed(const char *kind)
{
    bool is_listed = false;
    for (size_t i = 0; i < all_syncs_count; i++) {
        is_listed |= strcmp(all_syncs[i].kind, kind) == 0;
    }
    return is_listed;
}
