#include "sill/common.h"

const char *sill_version(void)
{
    return SILL_VERSION;
}
