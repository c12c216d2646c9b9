/* Visual odometry. In the fault, the first loop closure takes two locks in the wrong order. */
#include "other_cycle.h"

enum {
    FIRST_CLOSURE = 11
};

static pthread_mutex_t pose_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t map_lock = PTHREAD_MUTEX_INITIALIZER;

static void *track(void *unused)
{
    for (struct pace pace = pace_at(40);; finish_cycle(&pace)) {
        compute_ms(4);
        pthread_mutex_lock(&pose_lock);
        pthread_mutex_lock(&map_lock);
        compute_ms(0.2);
        pthread_mutex_unlock(&map_lock);
        pthread_mutex_unlock(&pose_lock);
    }
    return unused;
}

static void close_loop_map_first(void)
{
    pthread_mutex_lock(&map_lock);
    compute_ms(40);
    pthread_mutex_lock(&pose_lock);
    pthread_mutex_unlock(&pose_lock);
    pthread_mutex_unlock(&map_lock);
}

static void *map(void *unused)
{
    struct pace pace = pace_at(6);

    for (int keyframe = 0;; keyframe++, await_tick(&pace)) {
        compute_ms(3);
        if (faulty && keyframe >= FIRST_CLOSURE)
            close_loop_map_first();
        pthread_mutex_lock(&map_lock);
        compute_ms(0.2);
        pthread_mutex_unlock(&map_lock);
    }
    return unused;
}

static void *announce(void *unused)
{
    for (struct pace pace = pace_at(4);; await_tick(&pace))
        dprintf(STDOUT_FILENO, "alive\n");
    return unused;
}

int main(int argc, char **argv)
{
    begin(argc, argv);
    spawn("tracking", track);
    spawn("local-mapping", map);
    spawn("discovery", announce);
    return report_at_end();
}
