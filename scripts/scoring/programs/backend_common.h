/* The clock and the progress log of the backend topic's C and C++ programs. */
#pragma once
#include <stdio.h>
#include <time.h>

static inline double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static inline void sleep_until(double ms)
{
    struct timespec due;
    due.tv_sec = (time_t)(ms / 1e3);
    due.tv_nsec = (long)((ms - due.tv_sec * 1e3) * 1e6);
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
}

static inline void report(long item, double due)
{
    printf("%ld %.1f\n", item, now_ms() - due);
    fflush(stdout);
}
