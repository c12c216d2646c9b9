#include "model/system/machine.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const struct system_row unknown_system = {
    .uptime_seconds = NAN,
    .cpu_percent = NAN,
    .load1 = NAN,
    .load5 = NAN,
    .load15 = NAN,
    .memory_total_mib = NAN,
    .memory_available_mib = NAN,
    .memory_percent = NAN,
    .swap_used_mib = NAN,
    .swap_total_mib = NAN,
    .dirty_mib = NAN,
    .cpu_pressure = NAN,
    .memory_pressure = NAN,
    .io_pressure = NAN,
    .temperature_c = NAN,
    .disk_latency_ms = NAN,
    .end_to_end_ms = NAN,
    .self_cpu_percent = NAN,
    .self_rss_mib = NAN,
    .wake_delay_ms = NAN,
    .missed_polls = NAN,
    .top_writer_bytes_per_second = NAN,
};

void machine_init(struct machine *machine)
{
    *machine = (struct machine){
        .row = unknown_system,
        .core_change.time = LONG_AGO,
        .interrupt_change.time = LONG_AGO,
    };
}

static struct core_row unmeasured_core(int id, bool online)
{
    return (struct core_row){id, online, NAN, NAN, NAN, NAN};
}

void machine_expect_core(struct machine *machine, int id)
{
    for (int next = (int)machine->row.cores.count; next <= id && id < MACHINE_CORE_LIMIT; next++) {
        *array_push(&machine->row.cores) = unmeasured_core(next, false);
        *array_push(&machine->core_times) = (struct core_times){.id = next};
    }
}

struct core_usage {
    double busy, total;
};

static void measure_core(struct core_row *row, const struct core_times *before,
                         const struct core_times *after, struct core_usage *sum)
{
    double spent[CORE_TIME_COUNT], total = 0;

    /* The kernel's counters do step back, iowait above all. */
    for (size_t i = 0; i < CORE_TIME_COUNT; i++) {
        spent[i] = fmax(0, after->spent[i] - before->spent[i]);
        total += spent[i];
    }
    if (total == 0)
        return;
    const double busy = fmax(0, total - spent[CORE_IDLE] - spent[CORE_IOWAIT]);

    row->busy_percent = 100 * busy / total;
    row->iowait_percent = 100 * spent[CORE_IOWAIT] / total;
    row->irq_percent = 100 * (spent[CORE_IRQ] + spent[CORE_SOFTIRQ]) / total;
    row->steal_percent = 100 * spent[CORE_STEAL] / total;
    sum->busy += busy;
    sum->total += total;
}

static void note_hotplug(struct machine *machine, const bool *was_online, nanos now)
{
    size_t before = 0, after = 0;
    const struct core_row *changed = NULL;

    for (size_t i = 0; i < machine->row.cores.count; i++) {
        const struct core_row *core = &machine->row.cores.items[i];

        before += was_online[i];
        after += core->online;
        if (!changed && core->online != was_online[i])
            changed = core;
    }
    if (changed && before > 0 && after > 0)
        placement_change_set(&machine->core_change, now,
                             "core %d went %s; online cores changed from %zu to %zu", changed->id,
                             changed->online ? "online" : "offline", before, after);
}

void machine_report_cores(struct machine *machine, const struct core_times *cores, size_t count,
                          nanos now, bool continuous)
{
    struct core_usage sum = {0};

    for (size_t i = 0; i < count; i++)
        machine_expect_core(machine, cores[i].id);

    struct core_row *rows = machine->row.cores.items;
    bool *was_online = xcalloc(machine->row.cores.count, sizeof *was_online);

    for (size_t i = 0; i < machine->row.cores.count; i++) {
        was_online[i] = rows[i].online;
        rows[i] = unmeasured_core(rows[i].id, false);
    }
    for (size_t i = 0; i < count; i++) {
        const int id = cores[i].id;

        if (id < 0 || id >= MACHINE_CORE_LIMIT)
            continue;
        rows[id].online = true;
        if (continuous && was_online[id])
            measure_core(&rows[id], &machine->core_times.items[id], &cores[i], &sum);
        machine->core_times.items[id] = cores[i];
    }
    machine->row.cpu_percent = sum.total > 0 ? 100 * sum.busy / sum.total : NAN;
    note_hotplug(machine, was_online, now);
    free(was_online);
}

void machine_report_memory(struct machine *machine, double total_mib, double available_mib)
{
    const bool known = total_mib > 0;

    machine->row.memory_total_mib = known ? total_mib : NAN;
    machine->row.memory_available_mib = known ? available_mib : NAN;
    machine->row.memory_percent =
        known && available_mib <= total_mib ? 100 * (1 - available_mib / total_mib) : NAN;
}

void machine_clear_temperatures(struct machine *machine)
{
    for (size_t i = 0; i < machine->row.temperatures.count; i++)
        free((char *)machine->row.temperatures.items[i].name);
    array_free(&machine->row.temperatures);
    machine->row.temperature_c = NAN;
    machine->heat = (struct heat){0};
}

void machine_add_temperature(struct machine *machine, const char *name, double celsius,
                             double limit)
{
    const struct temperature_row row = {xstrdup(name), celsius};
    struct heat *heat = &machine->heat;

    *array_push(&machine->row.temperatures) = row;
    machine->row.temperature_c = fmax(machine->row.temperature_c, celsius);
    if (!heat->sensor || celsius - limit > heat->celsius - heat->limit)
        *heat = (struct heat){row.name, celsius, limit};
}

void machine_clear_disks(struct machine *machine)
{
    for (size_t i = 0; i < machine->row.disks.count; i++)
        free((char *)machine->row.disks.items[i].name);
    array_free(&machine->row.disks);
}

void machine_clear_interrupts(struct machine *machine)
{
    for (size_t i = 0; i < machine->row.interrupts.count; i++) {
        free((char *)machine->row.interrupts.items[i].name);
        free((char *)machine->row.interrupts.items[i].affinity);
    }
    array_free(&machine->row.interrupts);
}

void machine_clear_interfaces(struct machine *machine)
{
    for (size_t i = 0; i < machine->row.interfaces.count; i++)
        free((char *)machine->row.interfaces.items[i].name);
    array_free(&machine->row.interfaces);
}

void machine_free(struct machine *machine)
{
    machine_clear_temperatures(machine);
    machine_clear_disks(machine);
    machine_clear_interrupts(machine);
    machine_clear_interfaces(machine);
    free((char *)machine->row.top_writer);
    array_free(&machine->row.cores);
    array_free(&machine->core_times);
}

void placement_change_set(struct placement_change *change, nanos now, const char *format, ...)
{
    va_list args;

    change->time = now;
    va_start(args, format);
    vsnprintf(change->text, sizeof change->text, format, args);
    va_end(args);
}
