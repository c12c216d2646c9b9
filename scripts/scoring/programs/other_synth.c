/* A synthesizer: 512 frames at 48 kHz off a timerfd. The fault autosaves under the patch lock. */
#include "other_cycle.h"

#include <stdint.h>
#include <sys/timerfd.h>

static pthread_mutex_t patch_lock = PTHREAD_MUTEX_INITIALIZER;

static void *render(void *unused)
{
    struct timespec period = as_timespec(512 / 48.0);
    int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    uint64_t ticks;

    timerfd_settime(timer, 0, &(struct itimerspec){period, period}, NULL);
    while (read(timer, &ticks, sizeof ticks) == sizeof ticks) {
        pthread_mutex_lock(&patch_lock);
        compute_ms(0.1);
        pthread_mutex_unlock(&patch_lock);
        compute_ms(1.4);
        cycles_done++;
        cycles_missed += ticks - 1;
    }
    return unused;
}

static void write_to_slow_card(void)
{
    compute_ms(1);
    sleep_ms(110 + rand() % 50);
}

static void *autosave(void *unused)
{
    for (struct pace pace = pace_at(1.3);; await_tick(&pace)) {
        pthread_mutex_lock(&patch_lock);
        if (faulty)
            write_to_slow_card();
        pthread_mutex_unlock(&patch_lock);
        if (!faulty)
            write_to_slow_card();
    }
    return unused;
}

static void *poll_midi(void *unused)
{
    for (;;)
        sleep_ms(20);
    return unused;
}

int main(int argc, char **argv)
{
    begin(argc, argv);
    spawn("voice-render", render);
    spawn("autosave", autosave);
    spawn("midi-poll", poll_midi);
    return report_at_end();
}
