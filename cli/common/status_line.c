#include "status_line.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define ERASE_TO_END "\x1b[K"

enum {
    USUAL_COLUMNS = 80
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static bool is_drawn;

bool status_line_is_possible(void)
{
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && (terminal == NULL || strcmp(terminal, "dumb") != 0);
}

void status_line_draw(struct slice line)
{
    const pid_t foreground = tcgetpgrp(STDERR_FILENO);
    if (foreground > 0 && foreground != getpgrp()) {
        return;
    }
    struct winsize window = {0};
    (void)ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    /* A line that reached the last column would wrap, and could not be drawn over. */
    const size_t room = (size_t)(window.ws_col > 0 ? window.ws_col : USUAL_COLUMNS) - 1;
    pthread_mutex_lock(&mutex);
    (void)fprintf(stderr, "\r%.*s" ERASE_TO_END, (int)(line.size < room ? line.size : room),
                  line.data);
    is_drawn = true;
    pthread_mutex_unlock(&mutex);
}

void status_line_replace(struct slice lines)
{
    pthread_mutex_lock(&mutex);
    if (is_drawn) {
        (void)fputs("\r" ERASE_TO_END, stderr);
        is_drawn = false;
    }
    (void)fwrite(lines.data, 1, lines.size, stderr);
    pthread_mutex_unlock(&mutex);
}

void status_line_erase(void)
{
    status_line_replace(slice_of(""));
}
