#include "demo/work.h"

#include <errno.h>
#include <time.h>

#include "demo/demo.h"

#define CATCH_UP_LIMIT (100 * MILLISECOND)

enum {
    SIGNAL_LENGTH = 4096
};

void work_compute(nanos cpu_time)
{
    static _Thread_local volatile float signal[SIGNAL_LENGTH];
    const nanos end = thread_cpu_time() + cpu_time;

    while (thread_cpu_time() < end)
        for (size_t i = 1; i < SIGNAL_LENGTH; i++)
            signal[i] = (signal[i - 1] + signal[i] + (float)(i % 7)) / 3;
}

static void sleep_until(nanos time)
{
    const struct timespec end = {time / SECOND, time % SECOND};

    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL) == EINTR)
        continue;
}

void work_rest(nanos time)
{
    sleep_until(demo_now() + time);
}

uint32_t pace_wait(struct pace *pace)
{
    if (pace->next == 0)
        pace->next = demo_now();
    sleep_until(pace->next);

    const nanos late = demo_now() - pace->next;
    const nanos beats = 1 + (late > CATCH_UP_LIMIT ? late / pace->period : 0);
    pace->next += beats * pace->period;
    pace->beat += (uint32_t)beats;
    return pace->beat;
}
