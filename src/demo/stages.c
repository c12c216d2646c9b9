#include "demo/stages.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "demo/role.h"
#include "demo/work.h"

#define FRAME_PERIOD (50 * MILLISECOND)
#define ACCELERATOR_STALL (90 * MILLISECOND)

enum {
    TRACKER_SAMPLES = 100,
    THREAD_NAME_LENGTH = 15,
};

enum {
    RAW = 1 << 0,
    SPECTRA = 1 << 1,
    BEAMS = 1 << 2,
    FLAGS = 1 << 3,
};

static struct stages pipeline = {
    .lock = PTHREAD_MUTEX_INITIALIZER,
    .changed = PTHREAD_COND_INITIALIZER,
    .stages =
        {
            {"/acquire", 0, RAW, 200 * MICROSECOND},
            {"/channelize", RAW, SPECTRA, 600 * MICROSECOND},
            {"/science/beamform", SPECTRA, BEAMS, 1000 * MICROSECOND, .falls_behind = true},
            {"/science/flag_rfi", SPECTRA, FLAGS, 300 * MICROSECOND},
            {"/output", BEAMS | FLAGS, 0, 200 * MICROSECOND},
        },
    .buffers = {{"raw_buf"}, {"spectra_buf"}, {"beam_buf"}, {"flag_buf"}},
};

int64_t stages_freed(const struct stages *stages, size_t buffer)
{
    int64_t freed = stages->buffers[buffer].written;

    for (size_t i = 0; i < STAGE_COUNT; i++)
        if (stages->stages[i].inputs >> buffer & 1 && stages->stages[i].released < freed)
            freed = stages->stages[i].released;
    return freed;
}

static bool can_proceed(const struct stage *stage)
{
    for (size_t i = 0; i < BUFFER_COUNT; i++) {
        if (stage->inputs >> i & 1 && stage->stages->buffers[i].written <= stage->acquired)
            return false;
        if (stage->outputs >> i & 1 &&
            stage->acquired - stages_freed(stage->stages, i) >= BUFFER_FRAMES)
            return false;
    }
    return true;
}

static void acquire(struct stage *stage)
{
    pthread_mutex_lock(&stage->stages->lock);
    while (!can_proceed(stage))
        pthread_cond_wait(&stage->stages->changed, &stage->stages->lock);
    stage->acquired++;
    pthread_mutex_unlock(&stage->stages->lock);
}

static void process_frame(struct stage *stage)
{
    struct buffer *buffers = stage->stages->buffers;
    const int64_t slot = stage->released % BUFFER_FRAMES;
    unsigned char frame[FRAME_BYTES];

    memset(frame, (int)(stage->released & 0xff), sizeof frame);
    for (size_t i = 0; i < BUFFER_COUNT; i++)
        if (stage->inputs >> i & 1)
            memcpy(frame, buffers[i].frames[slot], sizeof frame);
    work_compute(stage->work);
    if (stage->falls_behind && demo_in_trouble(stage->stages->demo, 5 * SECOND, 12 * SECOND))
        work_rest(ACCELERATOR_STALL);
    for (size_t i = 0; i < BUFFER_COUNT; i++)
        if (stage->outputs >> i & 1)
            memcpy(buffers[i].frames[slot], frame, sizeof frame);
}

static nanos wall_time(void)
{
    return system_clock.read(&system_clock, TIME_WALL);
}

static void release(struct stage *stage)
{
    pthread_mutex_lock(&stage->stages->lock);
    stage->released++;
    for (size_t i = 0; i < BUFFER_COUNT; i++) {
        if (stage->outputs >> i & 1) {
            stage->stages->buffers[i].written++;
            stage->stages->buffers[i].last_arrival = wall_time();
        }
    }
    pthread_cond_broadcast(&stage->stages->changed);
    pthread_mutex_unlock(&stage->stages->lock);
}

static void track(struct stage *stage, enum tracker_kind kind, double value)
{
    pthread_mutex_lock(&stage->stages->lock);
    *(struct reading *)ring_push(&stage->trackers[kind]) = (struct reading){wall_time(), value};
    pthread_mutex_unlock(&stage->stages->lock);
}

struct cpu_use {
    nanos time, user, system;
};

static struct cpu_use read_cpu_use(void)
{
    struct rusage usage;

    getrusage(RUSAGE_THREAD, &usage);
    return (struct cpu_use){demo_now(),
                            usage.ru_utime.tv_sec * SECOND + usage.ru_utime.tv_usec * MICROSECOND,
                            usage.ru_stime.tv_sec * SECOND + usage.ru_stime.tv_usec * MICROSECOND};
}

/* Once a second and in whole percent, as kotekan's CPU monitor has it. */
static void track_cpu(struct stage *stage, struct cpu_use *last)
{
    if (demo_now() - last->time < SECOND)
        return;
    const struct cpu_use now = read_cpu_use();
    const nanos user = 100 * (now.user - last->user) / (now.time - last->time);
    const nanos system = 100 * (now.system - last->system) / (now.time - last->time);

    track(stage, TRACKER_CPU_USER, (double)user);
    track(stage, TRACKER_CPU_SYSTEM, (double)system);
    *last = now;
}

static void *run_stage(void *argument)
{
    struct stage *stage = argument;
    const size_t length = strlen(stage->name);
    struct pace pace = {.period = FRAME_PERIOD};
    struct cpu_use cpu = read_cpu_use();

    stage->tid = (pid_t)syscall(SYS_gettid);
    pthread_setname_np(pthread_self(),
                       stage->name +
                           (length > THREAD_NAME_LENGTH ? length - THREAD_NAME_LENGTH : 0));
    for (;;) {
        const nanos idle_since = demo_now();
        if (!stage->inputs)
            pace_wait(&pace);
        acquire(stage);
        const nanos start = demo_now();
        process_frame(stage);
        track(stage, TRACKER_WAIT, to_ms(start - idle_since));
        track(stage, TRACKER_WORK, to_ms(demo_now() - start));
        track_cpu(stage, &cpu);
        release(stage);
    }
    return NULL;
}

struct stages *stages_start(const struct demo *demo)
{
    pipeline.demo = demo;
    for (size_t i = 0; i < STAGE_COUNT; i++) {
        struct stage *stage = &pipeline.stages[i];
        pthread_t thread;

        stage->stages = &pipeline;
        for (size_t kind = 0; kind < TRACKER_COUNT; kind++)
            stage->trackers[kind] = RING_OF(struct reading, TRACKER_SAMPLES);
        errno = pthread_create(&thread, NULL, run_stage, stage);
        if (errno != 0)
            demo_fail("cannot start a thread");
    }
    pthread_mutex_lock(&pipeline.lock);
    while (pipeline.stages[STAGE_COUNT - 1].released == 0)
        pthread_cond_wait(&pipeline.changed, &pipeline.lock);
    pthread_mutex_unlock(&pipeline.lock);
    return &pipeline;
}
