/*
 * usage: ping_pong SWITCHES_A_SECOND. Two threads on one core pass a byte to and fro, 100 times a
 * second. It prints the nanoseconds of CPU time that each of those rounds took.
 */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static int there[2], back[2];

static void *answer(void *unused)
{
    char byte;

    while (read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1)
        continue;
    return unused;
}

static long cpu_time(void)
{
    struct timespec time;

    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static void await_round(struct timespec *due)
{
    due->tv_nsec += 10000000;
    due->tv_sec += due->tv_nsec / 1000000000;
    due->tv_nsec %= 1000000000;
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, due, NULL);
}

int main(int count, char **arguments)
{
    pthread_t thread;
    cpu_set_t core;
    struct timespec due;
    char byte = 0;

    CPU_ZERO(&core);
    CPU_SET(0, &core);
    if (count != 2 || sched_setaffinity(0, sizeof core, &core) != 0 || pipe(there) != 0 ||
        pipe(back) != 0 || pthread_create(&thread, NULL, answer, NULL) != 0)
        return 1;
    setlinebuf(stdout);
    clock_gettime(CLOCK_MONOTONIC, &due);
    for (long before = cpu_time(), now;; before = now) {
        await_round(&due);
        for (long i = strtol(arguments[1], NULL, 10) / 200; i > 0; i--)
            if (write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1)
                return 1;
        now = cpu_time();
        printf("%ld\n", now - before);
    }
}
