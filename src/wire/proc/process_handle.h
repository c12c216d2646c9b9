/* How a process ended, even if its parent has already collected it. Needs Linux 6.15. */
#pragma once

#include <stdbool.h>

/* A descriptor that does nothing to the process; -1 on failure. */
int process_handle_open(int pid);
/* As wait(2) gives it. False if it has not been collected yet, or the kernel does not tell. */
bool process_handle_status(int handle, int *status);
