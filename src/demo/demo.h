/*
 * A small real pipeline for pipetop to watch. A manager and its daemons pass messages through
 * queue files as openpilot does, and one more process runs threaded stages as kotekan does.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/types.h>

#include "base/alloc.h"
#include "base/clock.h"

enum fault_kind {
    FAULT_SLOW,
    FAULT_FSYNC,
    FAULT_LEAK,
    FAULT_UDP,
};

/* The manager's daemons come first, in flow order. */
enum role {
    ROLE_CAMERA,
    ROLE_MODEL,
    ROLE_PLANNER,
    ROLE_CONTROLS,
    ROLE_CAR,
    ROLE_MANAGER,
    ROLE_SERVER,
    ROLE_COUNT,
    DAEMON_COUNT = ROLE_MANAGER,
};

/* In memory that all of the demo's processes share. */
struct demo {
    bool steady; /* no planned trouble */
    enum fault_kind fault;
    nanos model_work;
    nanos started;
    pid_t owner; /* the first process, whose end is the end of all */
    char folder[256];

    _Atomic pid_t pids[ROLE_COUNT];
    atomic_bool up[ROLE_COUNT];
    _Atomic uint16_t http_port, udp_port; /* on loopback; 0 while nothing listens */
};

static inline nanos demo_now(void)
{
    return clock_now(&system_clock);
}

/* Planned trouble: whether now is between `from` and `to` in the half minute that repeats. */
static inline bool demo_in_trouble(const struct demo *demo, nanos from, nanos to)
{
    const nanos phase = (demo_now() - demo->started) % (30 * SECOND);

    return !demo->steady && phase >= from && phase < to;
}
