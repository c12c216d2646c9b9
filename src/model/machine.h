/* The machine as a whole. */
#pragma once

#include <stdbool.h>

#include "base/array.h"

struct core_row {
    int id;
    bool online;
    double busy_percent, iowait_percent, irq_percent, steal_percent;
};

struct temperature_row {
    const char *name;
    double celsius;
};

struct system_row {
    double uptime_seconds;
    double cpu_percent; /* of all online cores together */
    double load1, load5, load15;
    double memory_total_mib, memory_available_mib, memory_percent, swap_used_mib, dirty_mib;
    double cpu_pressure, memory_pressure, io_pressure; /* percent of the last 10 s */
    double temperature_c;                              /* the hottest sensor */
    double disk_latency_ms;                            /* per request, on the slowest disk */
    double end_to_end_ms;                              /* the chain's mean over the last second */
    double self_cpu_percent, self_rss_mib;
    double wake_delay_ms; /* how late pipetop itself woke, at worst, since the last frame */
    double missed_polls;
    ARRAY(struct core_row) cores;
    ARRAY(struct temperature_row) temperatures;
};

struct machine {
    struct system_row row; /* owns its lists and their text */
};

void machine_init(struct machine *machine);
void machine_free(struct machine *machine);
