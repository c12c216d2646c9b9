/*
 * usage: chain SEED SECONDS [healthy]
 * Four threads hand an item on at 100 Hz. The seed chooses how they do so, how much each computes,
 * whether they share a core, and which cycles get which fault. It prints its shape, and at the end
 * a line for each fault: wall time, length, kind, and the thread that it struck. It needs root for
 * its intruder, and goes on as the user STAGE_UID if that is set.
 */
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    STAGES = 4,
    PERIOD = 10000, /* microseconds, as are all times here */
    QUIET_CYCLES = 400,
    CYCLE_LIMIT = 30000,
};

enum fault {
    NONE,
    SLEEP,
    COMPUTE,
    LOCK,
    INTRUDER
};
enum handoff {
    CONDITION,
    SEMAPHORE,
    PIPE
};

static const char *const stage_names[] = {"capture", "decode", "filter", "render"};
static const char *const fault_names[] = {"", "sleep", "computing", "lock", "core"};
static const char *const handoff_names[] = {"conditions", "semaphores", "pipes"};

static struct stage {
    long work, pause; /* with a pause, it waits twice in each cycle */
    int core;
    pthread_mutex_t mutex;
    pthread_cond_t condition;
    int items, pipe[2];
    sem_t semaphore;
} stages[STAGES];

static struct plan {
    enum fault fault;
    int stage;
    long length;
    double time; /* wall seconds, once it has struck */
} plans[CYCLE_LIMIT];

static enum handoff handoff;
static int cycles;
static pthread_mutex_t shared = PTHREAD_MUTEX_INITIALIZER;
static long origin;

static struct {
    sem_t start[CPU_SETSIZE];
    long length;
} * intrusion;

static long read_clock(clockid_t clock)
{
    struct timespec time;

    clock_gettime(clock, &time);
    return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

static void sleep_until(long time)
{
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
                    &(struct timespec){time / 1000000, time % 1000000 * 1000}, NULL);
}

static void burn(long time)
{
    for (time += read_clock(CLOCK_THREAD_CPUTIME_ID); read_clock(CLOCK_THREAD_CPUTIME_ID) < time;)
        continue;
}

static long between(long least, long most)
{
    return least + random() % (most - least + 1);
}

static void pin(int core)
{
    cpu_set_t set;

    CPU_ZERO(&set);
    CPU_SET(core, &set);
    sched_setaffinity(0, sizeof set, &set);
}

static void give(struct stage *to)
{
    if (handoff == SEMAPHORE) {
        sem_post(&to->semaphore);
    } else if (handoff == CONDITION) {
        pthread_mutex_lock(&to->mutex);
        to->items++;
        pthread_mutex_unlock(&to->mutex);
        pthread_cond_signal(&to->condition);
    } else if (write(to->pipe[1], "", 1) != 1) {
        abort();
    }
}

static void take(struct stage *stage)
{
    char byte;

    if (handoff == SEMAPHORE) {
        sem_wait(&stage->semaphore);
    } else if (handoff == CONDITION) {
        pthread_mutex_lock(&stage->mutex);
        while (stage->items == 0)
            pthread_cond_wait(&stage->condition, &stage->mutex);
        stage->items--;
        pthread_mutex_unlock(&stage->mutex);
    } else if (read(stage->pipe[0], &byte, 1) != 1) {
        abort();
    }
}

static void suffer(struct plan *plan, const struct stage *stage)
{
    plan->time = (double)read_clock(CLOCK_REALTIME) / 1e6;
    if (plan->fault == SLEEP) {
        usleep((useconds_t)plan->length);
    } else if (plan->fault == COMPUTE) {
        burn(plan->length);
    } else if (plan->fault == INTRUDER) {
        intrusion->length = plan->length;
        sem_post(&intrusion->start[stage->core]);
    } else {
        pthread_mutex_lock(&shared);
        pthread_mutex_unlock(&shared);
    }
}

static void *run_stage(void *argument)
{
    struct stage *stage = argument;
    const int index = (int)(stage - stages);

    prctl(PR_SET_NAME, stage_names[index]);
    pin(stage->core);
    for (int cycle = 0; cycle < cycles; cycle++) {
        if (index == 0)
            sleep_until(origin + (long)cycle * PERIOD);
        else
            take(stage);
        burn(stage->work / 2);
        if (stage->pause)
            usleep((useconds_t)stage->pause);
        if (plans[cycle].fault && plans[cycle].stage == index)
            suffer(&plans[cycle], stage);
        burn(stage->work / 2);
        if (index + 1 < STAGES)
            give(stage + 1);
    }
    return NULL;
}

/* It takes the lock just before the cycle that is to want it. */
static void *run_holder(void *unused)
{
    prctl(PR_SET_NAME, "gui");
    for (int cycle = 0; cycle < cycles; cycle++) {
        long until = origin + (long)cycle * PERIOD + plans[cycle].length;

        if (plans[cycle].fault != LOCK)
            continue;
        for (int i = 0; i <= plans[cycle].stage; i++)
            until += stages[i].work + stages[i].pause;
        sleep_until(origin + (long)cycle * PERIOD - PERIOD / 4);
        pthread_mutex_lock(&shared);
        sleep_until(until);
        pthread_mutex_unlock(&shared);
    }
    return unused;
}

/* A grandchild that is orphaned at once, so that it is no part of the program. */
static void start_intruder(int core)
{
    sem_init(&intrusion->start[core], true, 0);
    if (fork() != 0) {
        wait(NULL);
        return;
    }
    if (fork() != 0)
        _exit(0);
    close(STDOUT_FILENO);
    alarm((unsigned)cycles / 100 + 5);
    prctl(PR_SET_NAME, "intruder");
    pin(core);
    sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){20});
    for (;;) {
        sem_wait(&intrusion->start[core]);
        burn(intrusion->length);
    }
}

static void choose_shape(void)
{
    const int last = (int)sysconf(_SC_NPROCESSORS_ONLN) - 1;
    const bool is_spread = last > 0 && between(0, 1);
    const long pausing = between(0, 2 * STAGES - 1);

    handoff = (enum handoff)between(CONDITION, PIPE);
    printf("%s, on %s", handoff_names[handoff], is_spread ? "two cores" : "one core");
    for (int i = 0; i < STAGES; i++) {
        stages[i] = (struct stage){between(100, 900), i == pausing ? between(300, 1200) : 0,
                                   last - (is_spread ? (int)between(0, 1) : 0),
                                   PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
        if (pipe(stages[i].pipe) != 0 || sem_init(&stages[i].semaphore, 0, 0) != 0)
            exit(1);
        if (stages[i].pause)
            printf(", and %s waits twice", stage_names[i]);
    }
    printf("\n");
    fflush(stdout);
}

static void become(const char *user)
{
    if (user && atoi(user) && (setgid((gid_t)atoi(user)) != 0 || setuid((uid_t)atoi(user)) != 0))
        exit(1);
    prctl(PR_SET_DUMPABLE, 1);
}

int main(int count, char **arguments)
{
    const int last_core = (int)sysconf(_SC_NPROCESSORS_ONLN) - 1;
    pthread_t threads[STAGES + 1];

    if (count < 3 || (cycles = 100 * atoi(arguments[2])) > CYCLE_LIMIT)
        return 2;
    srandom((unsigned)atoi(arguments[1]));
    intrusion =
        mmap(NULL, sizeof *intrusion, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    for (int core = last_core; core >= 0 && core >= last_core - 1; core--)
        start_intruder(core);
    become(getenv("STAGE_UID"));
    choose_shape();
    for (long cycle = QUIET_CYCLES; count == 3 && cycle < cycles - 100; cycle += between(12, 30))
        plans[cycle] = (struct plan){(enum fault)between(SLEEP, INTRUDER),
                                     (int)between(0, STAGES - 1), between(6000, 18000)};
    origin = read_clock(CLOCK_MONOTONIC);
    for (int i = 0; i <= STAGES; i++)
        pthread_create(&threads[i], NULL, i < STAGES ? run_stage : run_holder, &stages[i]);
    for (int i = 0; i <= STAGES; i++)
        pthread_join(threads[i], NULL);
    for (const struct plan *plan = plans; plan < plans + cycles; plan++)
        if (plan->fault)
            printf("%.6f %.6f %s %s\n", plan->time, (double)plan->length / 1e6,
                   fault_names[plan->fault], stage_names[plan->stage]);
    return 0;
}
