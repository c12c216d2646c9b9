/*
 * Made-up threads, each on a core of its own. A test scripts what each does; the script is then
 * played to the model as the kernel would show it at one of the three levels.
 */
#pragma once

#include "frames.h"
#include "model/threads/thread_log.h"
#include "wire/perf/sched_record.h"

#define SCRIPT_START (1000 * SECOND)

enum {
    SCRIPT_PID = 500,
    SCRIPT_THREAD_LIMIT = 8,
    SCRIPT_INTRUDER = 77, /* a stranger of that name */
};

struct actor {
    struct thread_log *log;
    nanos time;       /* up to which it is scripted */
    uint64_t address; /* of the waits that are scripted next */
    ARRAY(struct act {
        struct sched_record record;
        enum posture posture; /* from then on */
        uint64_t address;
        bool is_stolen; /* the kernel does not count this run */
    })
    acts;

    /* While it is played. */
    size_t played;
    struct glance totals;
    nanos read_waited, latency;
    sched_records unread;
};

struct script {
    struct manual_clock clock;
    struct model model;
    struct pipeline *pipeline;
    struct actor actors[SCRIPT_THREAD_LIMIT];
    size_t count;
    uint64_t random;
    unsigned drop_one_in; /* of the tracepoints' records that give a thread a core; 0 for none */
    struct frame *frame;  /* of all that has been played */
};

struct script *script_create(uint64_t seed);
void script_free(struct script *script);

/* The first is the main thread. Each starts out running. */
struct actor *script_thread(struct script *script, const char *name);

void actor_compute(struct actor *actor, nanos length);
void actor_lose_core(struct actor *actor, nanos length);
void actor_be_stolen_from(struct actor *actor, nanos length);
/* Nothing happens if that time has passed. `waker` is NULL for a timer. */
void actor_wait_until(struct actor *actor, nanos time, enum posture posture,
                      const struct actor *waker);
/* A sleep that overshoots by a little, as real ones do. */
void script_sleep_until(struct script *script, struct actor *actor, nanos time);

void script_play(struct script *script, enum vantage vantage, nanos length);

/* Fails the test if there is none. */
const struct finding_row *script_first_finding(const struct script *script);
