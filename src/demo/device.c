#include "demo/device.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

enum {
    DEVICE_TYPE_PC = 5,
    STAT_IDLE_FIELD = 3,
    STAT_IOWAIT_FIELD = 4,
    STAT_FIELDS = 8, /* the two after these count guest time a second time */
};

static uint8_t percent_of(double part, double whole)
{
    return whole > 0 && part >= 0 && part <= whole ? (uint8_t)(100 * part / whole) : 0;
}

static uint8_t memory_percent(void)
{
    FILE *file = fopen("/proc/meminfo", "r");
    double total = 0, available = 0;
    char line[128];

    if (!file)
        return 0;
    while (fgets(line, sizeof line, file)) {
        if (text_starts_with(line, "MemTotal:"))
            total = strtod(line + strlen("MemTotal:"), NULL);
        else if (text_starts_with(line, "MemAvailable:"))
            available = strtod(line + strlen("MemAvailable:"), NULL);
    }
    fclose(file);
    return percent_of(total - available, total);
}

static uint8_t core_percent(struct device *device, size_t core, char *fields)
{
    double busy = 0, total = 0;

    for (int i = 0; i < STAT_FIELDS; i++) {
        const double ticks = strtod(fields, &fields);

        total += ticks;
        busy += i == STAT_IDLE_FIELD || i == STAT_IOWAIT_FIELD ? 0 : ticks;
    }
    const uint8_t percent =
        percent_of(busy - device->cores[core].busy, total - device->cores[core].total);
    device->cores[core].busy = busy;
    device->cores[core].total = total;
    return percent;
}

static size_t core_percents(struct device *device, uint8_t percents[DEVICE_CORE_LIMIT])
{
    FILE *file = fopen("/proc/stat", "r");
    size_t count = 0;
    char line[256];

    if (!file)
        return 0;
    while (count < DEVICE_CORE_LIMIT && fgets(line, sizeof line, file) &&
           text_starts_with(line, "cpu")) {
        if (isdigit((unsigned char)line[3])) {
            percents[count] = core_percent(device, count, line + strcspn(line, " "));
            count++;
        }
    }
    fclose(file);
    return count;
}

void device_describe(struct device *device, nanos started, struct message *message)
{
    uint8_t percents[DEVICE_CORE_LIMIT];
    const size_t cores = core_percents(device, percents);
    const struct record body = message_begin(message, TOPIC_DEVICE);

    record_set_bit(body, DEVICE_STARTED_BIT, true);
    record_set(body, DEVICE_STARTED_STAMP, (uint64_t)started, 8);
    record_set(body, DEVICE_MEMORY_PERCENT, memory_percent(), 1);
    record_set(body, DEVICE_TYPE, DEVICE_TYPE_PC, 2);
    message_add_bytes(message, &body.pointers[DEVICE_CPU_PERCENTS_POINTER], percents, cores);
}
