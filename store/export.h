/* Handing a checkpoint out: as a list of pinned files, or as a copy in another directory. */
#ifndef STORE_EXPORT_H
#define STORE_EXPORT_H

#include "sill/transfer.h"
#include "store/store.h"

/* One with an empty manifest for the caller to fill, or NULL if there is no memory. */
sill_export *export_new(sill_store *store);
struct manifest *export_manifest(sill_export *handle);

/* When the store closes. */
void exports_free_all(sill_store *store);

#endif
