/* Signals as events of the loop. A handler only sets a flag and wakes the wait. */
#pragma once

#include <signal.h>
#include <stdbool.h>

#include "base/waitset.h"

/* A caught signal also interrupts a blocked write, with EINTR. */
void signals_catch(int number);
/* SIGINT and SIGTERM. */
void signals_catch_exit(void);
/* Waits for what is in the set, or for a caught signal. */
void signals_sleep(struct waitset *set);
/* Whether the signal has come since it was last taken. */
bool signals_take(int number);
/* Whether SIGINT or SIGTERM has ever come. */
bool signals_want_exit(void);
