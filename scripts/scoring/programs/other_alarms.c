/*
 * An alarm panel that starts a thread to deliver each notice. In the fault nothing acknowledges
 * them, so the threads pile up until no more can be made.
 */
#include "other_cycle.h"

#include <semaphore.h>

enum {
    CYCLES_PER_NOTICE = 5
};

static sem_t acknowledged;

static void *deliver(void *unused)
{
    pthread_setname_np(pthread_self(), "notice");
    compute_ms(0.2);
    sem_wait(&acknowledged);
    return unused;
}

static void *watch_zones(void *unused)
{
    for (struct pace pace = pace_at(50);; finish_cycle(&pace)) {
        pthread_t thread;

        compute_ms(1);
        if (cycles_done % CYCLES_PER_NOTICE != 0)
            continue;
        if (pthread_create(&thread, NULL, deliver, NULL) != 0) {
            cycles_missed++;
            continue;
        }
        pthread_detach(thread);
        if (!faulty)
            sem_post(&acknowledged);
    }
    return unused;
}

int main(int argc, char **argv)
{
    begin(argc, argv);
    sem_init(&acknowledged, 0, 0);
    spawn("zones", watch_zones);
    return report_at_end();
}
