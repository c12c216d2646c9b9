#include "cli/signals.h"

#include <errno.h>
#include <sys/eventfd.h>

static volatile sig_atomic_t pending[NSIG];
static volatile sig_atomic_t woken, exit_wanted;
static int wake_fd = -1;

static void note(int number)
{
    const int code = errno;

    pending[number] = 1;
    if (number == SIGINT || number == SIGTERM)
        exit_wanted = 1;
    eventfd_write(wake_fd, 1);
    woken = 1;
    errno = code;
}

void signals_catch(int number)
{
    const struct sigaction action = {.sa_handler = note};

    if (wake_fd < 0)
        wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    sigaction(number, &action, NULL);
}

void signals_catch_exit(void)
{
    signals_catch(SIGINT);
    signals_catch(SIGTERM);
}

void signals_sleep(struct waitset *set)
{
    eventfd_t ignored;

    if (woken) {
        woken = 0;
        eventfd_read(wake_fd, &ignored);
        waitset_wake_by(set, LONG_AGO); /* it may have come after the flags were looked at */
    }
    waitset_add(set, wake_fd, POLLIN);
    waitset_wait(set, clock_now(&system_clock));
}

bool signals_take(int number)
{
    if (!pending[number])
        return false;
    pending[number] = 0;
    return true;
}

bool signals_want_exit(void)
{
    return exit_wanted;
}
