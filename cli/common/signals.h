/* Turns the signals that would end the process into errors and requests that it can act on. */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

#include <stdbool.h>

/* A closed pipe or a file size limit then fails the write, like any other I/O error. */
void signals_ignore_write_failures(void);

/* Ctrl-C, SIGTERM and SIGHUP then end the process at once, with a message and exit status 1. */
void signals_quit_on_stop_requests(void);

/* Ctrl-C, SIGTERM and SIGHUP then only ask for a stop. From that request on, a call that blocks
 * fails with EINTR every second, so that a stalled pipe cannot keep the process alive. */
void signals_catch_stop_requests(void);
bool signals_stop_requested(void);

#endif
