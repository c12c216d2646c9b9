#include "output/columns/columns.h"

#include "base/text.h"

#define ROW struct group_row
static const struct column columns[] = {
    {COLUMN("unit", "UNIT", TEXT, unit, 16, 1, "its systemd unit or container"), .widest = 32},
    {COLUMN("state", "STATE", TEXT, state, 9, 2, "ok, throttled, full or frozen")},
    {COLUMN("cpuPercent", "CPU%", FIXED, cpu_percent, 5, 0, "time running, of one core"),
     .decimals = 1, .spark = true},
    {COLUMN("cpuLimitPercent", "QUOTA%", FIXED, cpu_limit_percent, 6, 2,
            "the tightest CPU quota, its own or a parent's")},
    {COLUMN("throttledPercent", "CUT%", FIXED, throttled_percent, 4, 2,
            "periods that a quota cut short")},
    {COLUMN("memoryMiB", "MEM", MIB, memory_mib, 5, 0, "memory charged to it, with cached files")},
    {COLUMN("memoryLimitMiB", "LIMIT", MIB, memory_limit_mib, 5, 2, "the tightest limit on that")},
    {COLUMN("cpuPressurePercent", "CPU PSI", FIXED, cpu_pressure, 7, 3,
            "time that something in it waited for a core")},
    {COLUMN("memoryPressurePercent", "MEM PSI", FIXED, memory_pressure, 7, 4,
            "time that something in it waited for memory")},
    {COLUMN("ioPressurePercent", "IO PSI", FIXED, io_pressure, 6, 4,
            "time that something in it waited for I/O")},
    {COLUMN("tasks", "TASKS", FIXED, tasks, 5, 5, "its processes and threads")},
    {COLUMN("taskLimit", "OF", FIXED, task_limit, 5, 5, "the tightest limit on those")},
    {COLUMN("name", "GROUP", PATH, name, 16, 0, "the cgroup's path"), .widest = 100,
     .identity = true},
};

static int trouble(const void *row)
{
    const char *state = ((const ROW *)row)->state;

    return state && !text_equal(state, "ok") ? 2 : 0;
}

const struct table group_table = {TABLE("groups", "Groups", columns), .sort_key = "cpuPercent",
                                  .trouble = trouble};
