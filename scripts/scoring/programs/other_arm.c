/*
 * A robot arm's controller, started at real-time priority on one core. In the fault the planner is
 * real-time too, and preempts the thread that wakes it while that holds the servo's lock.
 */
#include "other_cycle.h"

#include <semaphore.h>

static pthread_mutex_t state_lock;
static sem_t goal_changed;

static void lower_to(int policy, int priority)
{
    if (pthread_setschedparam(pthread_self(), policy, &(struct sched_param){priority}) != 0)
        abort();
}

static void *servo(void *unused)
{
    for (struct pace pace = pace_at(125);; finish_cycle(&pace)) {
        pthread_mutex_lock(&state_lock);
        compute_ms(0.5);
        pthread_mutex_unlock(&state_lock);
    }
    return unused;
}

static void *take_goals(void *unused)
{
    lower_to(SCHED_OTHER, 0);
    for (struct pace pace = pace_at(1.7);; await_tick(&pace)) {
        pthread_mutex_lock(&state_lock);
        sem_post(&goal_changed);
        compute_ms(0.3);
        pthread_mutex_unlock(&state_lock);
    }
    return unused;
}

static void *plan(void *unused)
{
    lower_to(faulty ? SCHED_FIFO : SCHED_BATCH, faulty ? 20 : 0);
    while (sem_wait(&goal_changed) == 0)
        compute_ms(120);
    return unused;
}

int main(int argc, char **argv)
{
    pthread_mutexattr_t kind;

    begin(argc, argv);
    pthread_mutexattr_init(&kind);
    pthread_mutexattr_setprotocol(&kind, faulty ? PTHREAD_PRIO_NONE : PTHREAD_PRIO_INHERIT);
    pthread_mutex_init(&state_lock, &kind);
    sem_init(&goal_changed, 0, 0);
    spawn("planner", plan);
    spawn("goal-server", take_goals);
    spawn("servo", servo);
    return report_at_end();
}
