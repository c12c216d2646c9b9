#include "demo/device.h"

#include "wire/proc/proc_files.h"
#include "wire/proc/proc_machine.h"
#include "wire/proc/proc_scan.h"

enum {
    DEVICE_TYPE_PC = 5,
    IDLE_TICKS = 3,
    IOWAIT_TICKS = 4,
};

static uint8_t percent_of(double part, double whole)
{
    return whole > 0 && part >= 0 && part <= whole ? (uint8_t)(100 * part / whole) : 0;
}

static uint8_t memory_percent(const char *meminfo)
{
    const double total = scan_value(meminfo, "MemTotal:");

    return percent_of(total - scan_value(meminfo, "MemAvailable:"), total);
}

static uint8_t core_percent(struct device *device, size_t core, const struct cpu_line *cpu)
{
    double total = 0;

    for (size_t i = 0; i < CPU_LINE_TIMES; i++)
        total += (double)cpu->ticks[i];
    const double busy = total - (double)(cpu->ticks[IDLE_TICKS] + cpu->ticks[IOWAIT_TICKS]);
    const uint8_t percent =
        percent_of(busy - device->cores[core].busy, total - device->cores[core].total);
    device->cores[core].busy = busy;
    device->cores[core].total = total;
    return percent;
}

static size_t core_percents(struct device *device, const char *stat,
                            uint8_t percents[DEVICE_CORE_LIMIT])
{
    size_t count = 0;

    for (const char *line = stat; line && count < DEVICE_CORE_LIMIT; line = scan_next_line(line)) {
        struct cpu_line cpu;

        if (cpu_line_parse(line, &cpu)) {
            percents[count] = core_percent(device, count, &cpu);
            count++;
        }
    }
    return count;
}

void device_describe(struct device *device, nanos started, struct message *message)
{
    uint8_t percents[DEVICE_CORE_LIMIT];
    struct proc_files files;

    proc_files_init(&files, "");
    const size_t cores = core_percents(device, proc_read(&files, "/proc/stat"), percents);
    const uint8_t memory = memory_percent(proc_read(&files, "/proc/meminfo"));
    proc_files_free(&files);

    const struct record body = message_begin(message, TOPIC_DEVICE);

    record_set_bit(body, DEVICE_STARTED_BIT, true);
    record_set(body, DEVICE_STARTED_STAMP, (uint64_t)started, 8);
    record_set(body, DEVICE_MEMORY_PERCENT, memory, 1);
    record_set(body, DEVICE_TYPE, DEVICE_TYPE_PC, 2);
    message_add_bytes(message, &body.pointers[DEVICE_CPU_PERCENTS_POINTER], percents, cores);
}
