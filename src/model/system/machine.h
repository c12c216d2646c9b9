/* The machine as a whole. */
#pragma once

#include <stdbool.h>

#include "base/array.h"
#include "base/clock.h"

struct core_row {
    int id;
    bool online;
    double busy_percent, iowait_percent, irq_percent, steal_percent;
};

struct temperature_row {
    const char *name;
    double celsius;
};

struct interrupt_row {
    int irq;
    const char *name;
    const char *affinity; /* as a list of cores */
};

struct interface_row {
    const char *name;
    double drops; /* packets, both ways, since it was first read */
    double drops_per_second, packets_per_second;
};

struct disk_row {
    const char *name;
    double latency_ms, requests_per_second;
};

struct system_row {
    double uptime_seconds;
    double cpu_percent; /* of all online cores together */
    double load1, load5, load15;
    double memory_total_mib, memory_available_mib, memory_percent, swap_used_mib, dirty_mib;
    double swap_total_mib;
    double cpu_pressure, memory_pressure, io_pressure; /* percent of the last 10 s */
    double temperature_c;                              /* the hottest sensor */
    double disk_latency_ms;                            /* per request, on the slowest disk */
    double end_to_end_ms;                              /* the chain's mean over the last second */
    double self_cpu_percent, self_rss_mib;
    double wake_delay_ms; /* how late pipetop itself woke, at worst, since the last frame */
    double missed_polls;
    const char *top_writer; /* known only while a watched process is blocked */
    double top_writer_bytes_per_second;
    ARRAY(struct core_row) cores; /* by number, offline ones included */
    ARRAY(struct disk_row) disks; /* those that finished a request in this frame */
    ARRAY(struct temperature_row) temperatures;
    ARRAY(struct interrupt_row) interrupts; /* these two only while a process is watched */
    ARRAY(struct interface_row) interfaces;
};

enum core_time {
    CORE_USER, /* includes the time of guests, as does the next */
    CORE_NICE,
    CORE_SYSTEM,
    CORE_IDLE,
    CORE_IOWAIT,
    CORE_IRQ,
    CORE_SOFTIRQ,
    CORE_STEAL,
    CORE_TIME_COUNT,
};

/* Running totals, in any one unit. */
struct core_times {
    int id;
    double spent[CORE_TIME_COUNT];
};

enum {
    MACHINE_CORE_LIMIT = 8192,
    CHANGE_TEXT_SIZE = 200
};

/* The latest change in where or how something runs. */
struct placement_change {
    nanos time; /* LONG_AGO if there was none */
    char text[CHANGE_TEXT_SIZE];
};

/* The sensor that is nearest to its limit, or furthest over it. */
struct heat {
    const char *sensor; /* borrowed from the row; NULL if there is none */
    double celsius, limit;
};

struct machine {
    struct system_row row;               /* owns its lists and their text */
    ARRAY(struct core_times) core_times; /* as last reported; parallel to the row's cores */
    struct heat heat;
    bool states_own_load; /* the system reports its CPU and memory, and is judged on that report */
    char slowest_disk[32];
    struct placement_change core_change, interrupt_change;
};

void machine_init(struct machine *machine);
/* Gives a row to every core up to that number, offline until it is reported. */
void machine_expect_core(struct machine *machine, int id);
/*
 * Takes the totals of the cores that are online, and sets the figures from the change since the
 * last report. Without `continuous` they are only a new baseline.
 */
void machine_report_cores(struct machine *machine, const struct core_times *cores, size_t count,
                          nanos now, bool continuous);
void machine_report_memory(struct machine *machine, double total_mib, double available_mib);

void machine_clear_temperatures(struct machine *machine);
void machine_add_temperature(struct machine *machine, const char *name, double celsius,
                             double limit);
void machine_clear_disks(struct machine *machine);
void machine_clear_interrupts(struct machine *machine);
void machine_clear_interfaces(struct machine *machine);
void machine_free(struct machine *machine);

PRINTF_LIKE(3)
void placement_change_set(struct placement_change *change, nanos now, const char *format, ...);

/* A change is over at once, so it is shown for a while. */
static inline bool placement_change_is_recent(const struct placement_change *change, nanos now)
{
    return now - change->time < 10 * SECOND;
}
