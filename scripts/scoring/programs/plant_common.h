/* The clock and the progress log of the plant programs. Times are in ms. */
#ifndef PLANT_COMMON_H
#define PLANT_COMMON_H

#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

static inline double now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1e3 + t.tv_nsec / 1e6;
}

static inline void sleep_until(double when)
{
    struct timespec t;
    t.tv_sec = (time_t)(when / 1e3);
    t.tv_nsec = (long)((when - t.tv_sec * 1e3) * 1e6);
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &t, NULL);
}

/* Stands in for arithmetic that takes this long. */
static inline void compute(double ms)
{
    volatile double sum = 0;
    for (double end = now() + ms; now() < end;)
        for (int i = 0; i < 1000; i++)
            sum = sum + i;
}

static inline void set_name(const char *name)
{
    prctl(PR_SET_NAME, name);
}

static inline int is_faulty(int argc, char **argv)
{
    return argc > 1 && !strcmp(argv[1], "faulty");
}

static inline void progress(long item, double due)
{
    printf("%ld %.1f\n", item, now() - due);
    fflush(stdout);
}

#endif
