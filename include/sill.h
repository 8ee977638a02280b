/* Sill: an embedded state store for stream engines. Start with sill/common.h for the conventions,
 * then sill/store.h. */
#ifndef SILL_H
#define SILL_H

#include "sill/aggregate.h"
#include "sill/checkpoint.h"
#include "sill/collection.h"
#include "sill/common.h"
#include "sill/dump.h"
#include "sill/scan.h"
#include "sill/storage.h"
#include "sill/store.h"
#include "sill/table.h"
#include "sill/timers.h"
#include "sill/transfer.h"
#include "sill/verify.h"
#include "sill/windows.h"

#endif
