/* Handing a kept checkpoint out: as a list of pinned files, or as a copy in another directory. */
#ifndef STORE_EXPORT_H
#define STORE_EXPORT_H

#include "store/store.h"

/* When the store closes. */
void exports_free_all(sill_store *store);

#endif
