/* What a folder holds, by the names of its files: for advice when it is not what was wanted. */
#ifndef CLI_FOLDER_H
#define CLI_FOLDER_H

#include "common/report.h"

/* Of the files right in it. A writer may change them while they are counted. */
struct folder_size {
    uint64_t bytes;
    uint64_t run_files;
};
struct folder_size folder_measure(const char *path);

/* What to do about a store that has no checkpoint. */
const char *folder_advice_without_checkpoint(const char *path);
bool folder_is_flinks(const char *path);

/* For a folder in which no store or checkpoint was found: reports the stores below it, or what else
 * it seems to be, if anything. */
void folder_report_advice(const char *path);

#endif
