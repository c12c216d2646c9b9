/* Signals as events of the loop. A handler only sets a flag and wakes the wait. */
#pragma once

#include <signal.h>
#include <stdbool.h>

#include "base/waitset.h"

/* A caught signal also interrupts a blocked write, with EINTR. */
void signals_catch(int number);
void signals_wait(struct waitset *set);
/* Whether the signal has come since it was last taken. */
bool signals_take(int number);
/* Whether SIGINT or SIGTERM has ever come. */
bool signals_want_exit(void);
