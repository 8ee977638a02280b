#include "signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <unistd.h>

#include "report.h"

static atomic_bool stop_requested;

static void request_stop(int number)
{
    (void)number;
    stop_requested = true;
    alarm(1);
}

static void handle(int number, void (*handler)(int))
{
    const struct sigaction action = {.sa_handler = handler};
    sigaction(number, &action, NULL);
}

void signals_ignore_write_failures(void)
{
    handle(SIGPIPE, SIG_IGN);
    handle(SIGXFSZ, SIG_IGN);
}

static void quit(int number)
{
    (void)number;
    static const char message[] = "sill: stopped\n";
    const ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    (void)written;
    _exit(FAILURE);
}

void signals_quit_on_stop_requests(void)
{
    static const int requests[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        if (signal(requests[i], quit) == SIG_IGN) {
            (void)signal(requests[i], SIG_IGN);
        }
    }
}

void signals_catch_stop_requests(void)
{
    handle(SIGALRM, request_stop);
    handle(SIGINT, request_stop);
    handle(SIGTERM, request_stop);

    struct sigaction hangup;
    const bool under_nohup = sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler == SIG_IGN;
    if (!under_nohup) {
        handle(SIGHUP, request_stop);
    }
}

bool signals_stop_requested(void)
{
    return stop_requested;
}
