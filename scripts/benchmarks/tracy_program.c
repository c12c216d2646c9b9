/*
 * A program with known zone times, to be linked to a real Tracy client of any release.
 *
 *   tracy_program frames COUNT          then prints what each zone took by its own clock, as JSON
 *   tracy_program flood RATE SECONDS    that many empty zones a second; then prints how many
 *
 * Both wait for a profiler first. A frame has `update` (2 ms) with `physics` (1 ms) inside it, and
 * `script` (1 ms). It then waits for a worker's `decode`: 3 ms, but 30 ms in each frame 5 of 50.
 */
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* The client's C interface, declared here because its header differs between releases. */
struct location {
    const char *name, *function, *file;
    uint32_t line, colour;
};

struct zone {
    uint32_t id;
    int active;
};

struct zone ___tracy_emit_zone_begin(const struct location *location, int active);
struct zone ___tracy_emit_zone_begin_callstack(const struct location *location, int depth,
                                               int active);
struct zone ___tracy_emit_zone_begin_alloc(uint64_t location, int active);
uint64_t ___tracy_alloc_srcloc_name(uint32_t line, const char *file, size_t file_length,
                                    const char *function, size_t function_length, const char *name,
                                    size_t name_length, uint32_t colour);
void ___tracy_emit_zone_end(struct zone zone);
void ___tracy_emit_zone_text(struct zone zone, const char *text, size_t length);
void ___tracy_emit_zone_value(struct zone zone, uint64_t value);
void ___tracy_emit_frame_mark(const char *name);
void ___tracy_emit_frame_mark_start(const char *name);
void ___tracy_emit_frame_mark_end(const char *name);
void ___tracy_emit_plot(const char *name, double value);
void ___tracy_emit_memory_alloc(const void *block, size_t size, int secure);
void ___tracy_emit_memory_free(const void *block, int secure);
void ___tracy_set_thread_name(const char *name);
int ___tracy_connected(void);

/* These exist only in some releases, or in some builds. */
#define OPTIONAL __attribute__((weak))
OPTIONAL void ___tracy_emit_message(const char *text, size_t length, int depth);
OPTIONAL void ___tracy_emit_messageL(const char *text, int depth);
OPTIONAL void ___tracy_emit_logString(int8_t severity, int32_t colour, int32_t depth, size_t length,
                                      const char *text);
OPTIONAL void ___tracy_emit_logStringL(int8_t severity, int32_t colour, int32_t depth,
                                       const char *text);
OPTIONAL void ___tracy_fiber_enter(const char *name);
OPTIONAL void ___tracy_fiber_leave(void);

enum {
    UPDATE,
    PHYSICS,
    SCRIPT,
    WAIT,
    DECODE,
    RESUME,
    ZONE_COUNT
};

static const struct location locations[ZONE_COUNT] = {
    {"update", "run_frame", "app.c", 1},   {NULL, "physics", "app.c", 2},
    {"script", "run_frame", "app.lua", 3}, {"[WAIT] decode", "run_frame", "app.c", 4},
    {"decode", "run_worker", "app.c", 5},  {"resume", "run_fiber", "app.c", 6},
};

static double totals_ms[ZONE_COUNT];
static sem_t job_given, job_done;
static int frame;

static double now_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void spin(double ms)
{
    for (const double end = now_ms() + ms; now_ms() < end;)
        continue;
}

static struct zone begin(int which)
{
    const struct zone zone =
        which == SCRIPT
            ? ___tracy_emit_zone_begin_alloc(
                  ___tracy_alloc_srcloc_name(3, "app.lua", 7, "run", 3, "script", 6, 0), 1)
        : which == PHYSICS ? ___tracy_emit_zone_begin_callstack(&locations[which], 2, 1)
                           : ___tracy_emit_zone_begin(&locations[which], 1);

    totals_ms[which] -= now_ms();
    return zone;
}

static void end(int which, struct zone zone)
{
    totals_ms[which] += now_ms();
    ___tracy_emit_zone_end(zone);
}

static void work(int which, double ms)
{
    const struct zone zone = begin(which);

    spin(ms);
    end(which, zone);
}

static void *run_worker(void *unused)
{
    ___tracy_set_thread_name("worker");
    while (sem_wait(&job_given) == 0) {
        work(DECODE, frame % 50 == 5 ? 30 : 3);
        sem_post(&job_done);
    }
    return unused;
}

static void say_something(void)
{
    char text[300];

    snprintf(text, sizeof text, "loaded %-*d.", frame == 2 ? 280 : 1, frame);
    if (___tracy_emit_message) {
        ___tracy_emit_message(text, strlen(text), 0);
        ___tracy_emit_messageL("tick", 0);
    } else {
        ___tracy_emit_logString(2, 0, 0, strlen(text), text);
        ___tracy_emit_logStringL(2, 0, 0, "tick");
    }
}

static void run_frame(void)
{
    struct zone zone = begin(UPDATE);

    ___tracy_emit_zone_text(zone, "level", 5);
    ___tracy_emit_zone_value(zone, (uint64_t)frame);
    ___tracy_emit_plot("queue", frame * 0.5);
    ___tracy_emit_memory_alloc(&frame, 4, 0);
    ___tracy_emit_memory_free(&frame, 0);
    say_something();
    spin(1);
    work(PHYSICS, 1);
    end(UPDATE, zone);
    ___tracy_emit_frame_mark_start("audio");
    work(SCRIPT, 1);
    ___tracy_emit_frame_mark_end("audio");
    if (___tracy_fiber_enter) {
        ___tracy_fiber_enter("loader");
        work(RESUME, 0.5);
        ___tracy_fiber_leave();
    }
    zone = begin(WAIT);
    sem_post(&job_given);
    sem_wait(&job_done);
    end(WAIT, zone);
    usleep(4000);
    ___tracy_emit_frame_mark(NULL);
}

static void run_frames(int count)
{
    pthread_t worker;

    sem_init(&job_given, 0, 0);
    sem_init(&job_done, 0, 0);
    pthread_create(&worker, NULL, run_worker, NULL);
    ___tracy_emit_frame_mark(NULL);
    for (frame = 1; frame <= count; frame++)
        run_frame();
    for (int i = 0; i < (___tracy_fiber_enter ? ZONE_COUNT : RESUME); i++)
        printf("%s\"%s\": %.4f", i ? ", " : "{",
               locations[i].name ? locations[i].name : locations[i].function, totals_ms[i]);
    puts("}");
}

/* A hundred frames a second, in each of which half of the zones hold the other half. */
static void flood(long rate, long seconds)
{
    const double start = now_ms();

    for (long i = 1; i <= 100 * seconds; i++) {
        for (long j = 0; j < rate / 200; j++) {
            const struct zone outer = ___tracy_emit_zone_begin(&locations[UPDATE], 1);

            ___tracy_emit_zone_end(___tracy_emit_zone_begin(&locations[PHYSICS], 1));
            ___tracy_emit_zone_end(outer);
        }
        const double spare_ms = start + 10.0 * (double)i - now_ms();
        if (spare_ms > 0)
            usleep((useconds_t)(spare_ms * 1e3));
        ___tracy_emit_frame_mark(NULL);
    }
    printf("%ld\n", rate / 200 * 200 * seconds);
}

int main(int argc, char **argv)
{
    if (argc < 3 || argc != (strcmp(argv[1], "flood") == 0 ? 4 : 3))
        return 2;
    while (!___tracy_connected())
        usleep(1000);
    if (argc == 4)
        flood(strtol(argv[2], NULL, 10), strtol(argv[3], NULL, 10));
    else
        run_frames((int)strtol(argv[2], NULL, 10));
    fflush(stdout);
    return 0;
}
