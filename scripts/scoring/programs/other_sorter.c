/*
 * A belt sorter: a scanner queues 70 items a second for three threads that each wait for an
 * accelerator. In the fault the accelerator is slow, so the queue fills and holds the scanner up.
 */
#include "other_cycle.h"

#include <semaphore.h>

enum {
    QUEUE_SLOTS = 6
};

static sem_t free_slots, items, verdicts;

static void *scan(void *unused)
{
    for (struct pace pace = pace_at(70);; finish_cycle(&pace)) {
        compute_ms(0.6);
        sem_wait(&free_slots);
        sem_post(&items);
    }
    return unused;
}

static void *classify(void *unused)
{
    unsigned seed = (unsigned)gettid();

    while (sem_wait(&items) == 0) {
        sem_post(&free_slots);
        compute_ms(0.8);
        sleep_ms((faulty ? 70 : 9) + rand_r(&seed) % 4);
        sem_post(&verdicts);
    }
    return unused;
}

static void *eject(void *unused)
{
    while (sem_wait(&verdicts) == 0)
        dprintf(STDOUT_FILENO, "pass\n");
    return unused;
}

int main(int argc, char **argv)
{
    begin(argc, argv);
    sem_init(&free_slots, 0, QUEUE_SLOTS);
    sem_init(&items, 0, 0);
    sem_init(&verdicts, 0, 0);
    spawn("ejector", eject);
    spawn("classify-0", classify);
    spawn("classify-1", classify);
    spawn("classify-2", classify);
    spawn("scanner", scan);
    return report_at_end();
}
