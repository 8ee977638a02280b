/* Who wrote a store, and so how the addresses of its tables are best shown. To the library they are
 * only bytes and numbers. Nothing here is trusted: a wrong guess costs a label, never a figure. */
#ifndef CLI_HOST_H
#define CLI_HOST_H

#include "lens.h"

/* For people and for JSON. NULL if it is unknown. */
const char *host_name(enum host host);

/* The value of an option such as --key in the metadata of `sill run`. `data` is NULL without it. */
struct slice run_option(struct slice metadata, const char *option);

/* `metadata` is the checkpoint's. */
struct lens host_lens_for(sill_table *table, struct slice metadata);

/* Adds what a checkpoint's metadata says, as escaped and indented lines under a heading. Returns
 * false, and adds nothing, unless its form is known. */
bool host_describe_metadata(struct slice metadata, struct text *out);

#endif
