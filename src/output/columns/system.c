#include "output/columns/columns.h"

#define ROW struct core_row
static const struct column core_columns[] = {
    {COLUMN("id", "CORE", INT, id, 4, 0, "the core's number"), .identity = true},
    {COLUMN("online", "ONLINE", FLAG, online, 6, 1, "whether the core can run anything")},
    {COLUMN("busyPercent", "BUSY%", FIXED, busy_percent, 5, 0, "time not idle"), .decimals = 1,
     .spark = true},
    {COLUMN("iowaitPercent", "IOWAIT%", FIXED, iowait_percent, 7, 2,
            "time idle with I/O outstanding"),
     .decimals = 1},
    {COLUMN("irqPercent", "IRQ%", FIXED, irq_percent, 5, 2, "time in hard and soft interrupts"),
     .decimals = 1},
    {COLUMN("stealPercent", "STEAL%", FIXED, steal_percent, 6, 2, "time taken by a hypervisor"),
     .decimals = 1},
};

const struct table core_table = {TABLE("cores", "Cores", core_columns)};
#undef ROW

#define ROW struct temperature_row
static const struct column temperature_columns[] = {
    {COLUMN("name", "SENSOR", TEXT, name, 12, 0, "the sensor"), .widest = 32, .identity = true},
    {COLUMN("celsius", "TEMP C", FIXED, celsius, 6, 0, "its temperature"), .decimals = 1},
};

static const struct table temperature_table = {
    TABLE("temperatures", "Temperatures", temperature_columns)};
#undef ROW

#define ROW struct interrupt_row
static const struct column interrupt_columns[] = {
    {COLUMN("irq", "IRQ", INT, irq, 4, 0, "the interrupt's number"), .identity = true},
    {COLUMN("name", "HANDLER", TEXT, name, 12, 0, "what handles it"), .widest = 32},
    {COLUMN("affinity", "ALLOWED", TEXT, affinity, 7, 0, "the cores it may be sent to"),
     .widest = 16},
};

static const struct table interrupt_table = {TABLE("interrupts", "Interrupts", interrupt_columns)};
#undef ROW

#define ROW struct interface_row
static const struct column interface_columns[] = {
    {COLUMN("name", "INTERFACE", TEXT, name, 9, 0, "the network interface"), .widest = 16,
     .identity = true},
    {COLUMN("packetsPerSecond", "PACKETS/s", FIXED, packets_per_second, 9, 1,
            "packets received and sent")},
    {COLUMN("dropsPerSecond", "DROPS/s", FIXED, drops_per_second, 7, 0, "packets dropped")},
    {COLUMN("drops", "DROPS", FIXED, drops, 5, 1, "packets dropped since it was first read")},
};

static const struct table interface_table = {TABLE("interfaces", "Interfaces", interface_columns)};
#undef ROW

#define ROW struct disk_row
static const struct column disk_columns[] = {
    {DATA_COLUMN("name", TEXT, name, "the disk"), .identity = true},
    {DATA_COLUMN("latencyMs", FIXED, latency_ms, "mean time per request")},
    {DATA_COLUMN("requestsPerSecond", FIXED, requests_per_second, "reads and writes finished")},
};

const struct table disk_table = {TABLE("disks", "Disks", disk_columns)};
#undef ROW

#define ROW struct system_row
static const struct column system_columns[] = {
    {DATA_COLUMN("uptimeSeconds", FIXED, uptime_seconds, "time since boot")},
    {DATA_COLUMN("cpuPercent", FIXED, cpu_percent, "CPU use of all online cores together")},
    {DATA_COLUMN("load1", FIXED, load1, "load average over 1 minute")},
    {DATA_COLUMN("load5", FIXED, load5, "load average over 5 minutes")},
    {DATA_COLUMN("load15", FIXED, load15, "load average over 15 minutes")},
    {DATA_COLUMN("memoryTotalMiB", MIB, memory_total_mib, "memory installed")},
    {DATA_COLUMN("memoryAvailableMiB", MIB, memory_available_mib, "memory that can still be had")},
    {DATA_COLUMN("memoryPercent", FIXED, memory_percent, "memory that cannot")},
    {DATA_COLUMN("swapUsedMiB", MIB, swap_used_mib, "swap in use")},
    {DATA_COLUMN("swapTotalMiB", MIB, swap_total_mib, "swap in all")},
    {DATA_COLUMN("dirtyMiB", MIB, dirty_mib, "data not yet written to disk")},
    {DATA_COLUMN("cpuPressurePercent", FIXED, cpu_pressure,
                 "time that something waited for a core")},
    {DATA_COLUMN("memoryPressurePercent", FIXED, memory_pressure,
                 "time that something waited for memory")},
    {DATA_COLUMN("ioPressurePercent", FIXED, io_pressure, "time that something waited for I/O")},
    {DATA_COLUMN("temperatureC", FIXED, temperature_c, "the hottest sensor")},
    {DATA_COLUMN("diskLatencyMs", FIXED, disk_latency_ms, "time per request on the slowest disk")},
    {DATA_COLUMN("topWriter", TEXT, top_writer,
                 "who writes most, while a watched process is blocked")},
    {DATA_COLUMN("topWriterBytesPerSecond", BYTES, top_writer_bytes_per_second,
                 "how fast it writes")},
    {DATA_COLUMN("endToEndMs", FIXED, end_to_end_ms, "the chain's mean over the last second")},
    {DATA_COLUMN("selfCpuPercent", FIXED, self_cpu_percent, "pipetop's own CPU, of one core")},
    {DATA_COLUMN("selfRssMiB", MIB, self_rss_mib, "pipetop's own resident memory")},
    {DATA_COLUMN("wakeDelayMs", FIXED, wake_delay_ms, "how late pipetop itself woke, at worst")},
    {DATA_COLUMN("missedPolls", FIXED, missed_polls, "polls skipped since pipetop started")},
    {DATA_COLUMN("cores", LIST, cores, "each core"), .table = &core_table},
    {DATA_COLUMN("disks", LIST, disks, "each disk that finished a request"), .table = &disk_table},
    {DATA_COLUMN("temperatures", LIST, temperatures, "each sensor"), .table = &temperature_table},
    {DATA_COLUMN("interrupts", LIST, interrupts, "each interrupt that has fired"),
     .table = &interrupt_table},
    {DATA_COLUMN("interfaces", LIST, interfaces, "each network interface that has dropped packets"),
     .table = &interface_table},
};

const struct table system_table = {TABLE("system", "Machine", system_columns)};
