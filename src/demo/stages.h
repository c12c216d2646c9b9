/* Threads that pass frames through buffers by kotekan's rules, and measure themselves. */
#pragma once

#include <pthread.h>

#include "base/ring.h"
#include "demo/demo.h"

enum {
    STAGE_COUNT = 5,
    BUFFER_COUNT = 4,
    BUFFER_FRAMES = 4,
    FRAME_BYTES = 8192,
};

enum tracker_kind {
    TRACKER_WORK,
    TRACKER_WAIT,
    TRACKER_CPU_USER,
    TRACKER_CPU_SYSTEM,
    TRACKER_COUNT,
};

struct reading {
    nanos time; /* wall */
    double value;
};

/* Frame n of the stream uses slot n % BUFFER_FRAMES of every buffer. */
struct stage {
    const char *name;
    unsigned inputs, outputs; /* a bit for each buffer */
    nanos work;
    bool falls_behind;

    struct stages *stages;
    pid_t tid;
    int64_t acquired, released;          /* frames so far */
    struct ring trackers[TRACKER_COUNT]; /* of struct reading */
};

struct buffer {
    const char *name;
    int64_t written;
    nanos last_arrival; /* wall */
    unsigned char frames[BUFFER_FRAMES][FRAME_BYTES];
};

struct stages {
    const struct demo *demo;
    pthread_mutex_t lock; /* guards every count and tracker */
    pthread_cond_t changed;
    struct stage stages[STAGE_COUNT];
    struct buffer buffers[BUFFER_COUNT];
};

/* Returns once a frame has passed through them all. They run until the process ends. */
struct stages *stages_start(const struct demo *demo);
/* How many frames all consumers of the buffer have released. Needs the lock. */
int64_t stages_freed(const struct stages *stages, size_t buffer);
