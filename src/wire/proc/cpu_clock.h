/* A process's CPU time, by its clock. Reading one goes through no file. */
#pragma once

#include "base/clock.h"

/* Returns false if it cannot be read, and the caller falls back to ticks. */
struct cpu_clock {
    bool (*read)(const struct cpu_clock *clock, int pid, nanos *cpu_time);
};

extern const struct cpu_clock kernel_cpu_clock;
