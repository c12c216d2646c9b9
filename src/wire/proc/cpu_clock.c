#include "wire/proc/cpu_clock.h"

#include <time.h>

/* The clock's id is made as clock_getcpuclockid makes it, less the system call that checks it. */
static bool read_kernel_cpu_clock(const struct cpu_clock *clock, int pid, nanos *cpu_time)
{
    const unsigned scheduler_clock = 2, highest_pid = 1 << 22;
    struct timespec time;

    (void)clock;
    if (pid <= 0 || (unsigned)pid > highest_pid ||
        clock_gettime((clockid_t)(~(unsigned)pid << 3 | scheduler_clock), &time) != 0)
        return false;
    *cpu_time = time.tv_sec * SECOND + time.tv_nsec;
    return true;
}

const struct cpu_clock kernel_cpu_clock = {read_kernel_cpu_clock};
