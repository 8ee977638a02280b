/* For the targets that fuzz the command's parsers. */
#ifndef TESTS_FUZZ_CLI_REQUIRE_H
#define TESTS_FUZZ_CLI_REQUIRE_H

#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition)                                                                        \
    ((condition) ? (void)0                                                                        \
                 : ((void)fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition), \
                    abort()))

#endif
