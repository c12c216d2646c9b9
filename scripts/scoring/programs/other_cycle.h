/* What the C programs share: pacing, stand-ins for work, and a count of missed cycles. */
#ifndef OTHER_CYCLE_H
#define OTHER_CYCLE_H

#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    LIFETIME_S = 20
};

struct pace {
    double period_ms;
    double due_ms;
};

static atomic_long cycles_done, cycles_missed;
static bool faulty;

static inline double clock_ms(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static inline double now_ms(void)
{
    return clock_ms(CLOCK_MONOTONIC);
}

static inline struct timespec as_timespec(double ms)
{
    long long ns = (long long)(ms * 1e6);

    return (struct timespec){ns / 1000000000, ns % 1000000000};
}

static inline void sleep_ms(double ms)
{
    struct timespec span = as_timespec(ms);

    nanosleep(&span, NULL);
}

/* Uses this much CPU time, however long that takes. */
static inline void compute_ms(double ms)
{
    double end = clock_ms(CLOCK_THREAD_CPUTIME_ID) + ms;
    volatile double state = 1;

    while (clock_ms(CLOCK_THREAD_CPUTIME_ID) < end)
        for (int i = 0; i < 4000; i++)
            state = state * 0.999 + i;
}

static inline struct pace pace_at(double hz)
{
    return (struct pace){1e3 / hz, now_ms()};
}

/* Sleeps until the next tick, and returns how many had already gone by. */
static inline int await_tick(struct pace *pace)
{
    int missed = 0;

    for (pace->due_ms += pace->period_ms; pace->due_ms < now_ms(); missed++)
        pace->due_ms += pace->period_ms;
    struct timespec due = as_timespec(pace->due_ms);
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
    return missed;
}

static inline void finish_cycle(struct pace *pace)
{
    cycles_done++;
    cycles_missed += await_tick(pace);
}

static inline void spawn(const char *name, void *(*body)(void *))
{
    pthread_t thread;

    if (pthread_create(&thread, NULL, body, NULL) != 0)
        abort();
    pthread_setname_np(thread, name);
}

/* Takes "faulty" or "healthy", and keeps SIGTERM for report_at_end(). */
static inline void begin(int argc, char **argv)
{
    sigset_t term;

    faulty = argc > 1 && strcmp(argv[1], "faulty") == 0;
    sigemptyset(&term);
    sigaddset(&term, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &term, NULL);
}

static inline int report_at_end(void)
{
    struct timespec lifetime = {LIFETIME_S, 0};
    sigset_t term;

    sigemptyset(&term);
    sigaddset(&term, SIGTERM);
    sigtimedwait(&term, NULL, &lifetime);
    fprintf(stderr, "%ld cycles, %ld missed\n", (long)cycles_done, (long)cycles_missed);
    return 0;
}

#endif
