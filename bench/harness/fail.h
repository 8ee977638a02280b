/* A benchmark that has gone wrong has no figure worth keeping, so every failure ends its process.
 */
#ifndef BENCH_FAIL_H
#define BENCH_FAIL_H

/* Prints the message as one line on standard error and exits with status 1. */
__attribute__((noreturn, format(printf, 1, 2))) void bench_fail(const char *format, ...);

#endif
