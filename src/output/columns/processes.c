#include "output/columns/columns.h"

#include "base/text.h"

#define ROW struct thread_row
static const struct column thread_columns[] = {
    {COLUMN("tid", "TID", INT, tid, 7, 0, "thread id"), .identity = true},
    {COLUMN("name", "THREAD", TEXT, name, 15, 0, "the thread's name")},
    {COLUMN("state", "S", TEXT, state, 1, 1, "the kernel's state letter")},
    {COLUMN("cpuPercent", "CPU%", FIXED, cpu_percent, 5, 0, "time running"), .decimals = 1,
     .spark = true},
    {COLUMN("waitPercent", "WAIT%", FIXED, wait_percent, 6, 1, "time waiting for a core"),
     .decimals = 1},
    {COLUMN("blockedPercent", "BLK%", FIXED, blocked_percent, 5, 2, "time blocked in the kernel"),
     .decimals = 1},
    {COLUMN("cpuUserPercent", "USR%", FIXED, user_percent, 5, 6, "time running its own code"),
     .decimals = 1},
    {COLUMN("cpuSystemPercent", "SYS%", FIXED, system_percent, 5, 6, "time running in the kernel"),
     .decimals = 1},
    {COLUMN("core", "CORE", INT, core, 4, 2, "the core it last ran on")},
    {COLUMN("affinity", "ALLOWED", TEXT, affinity, 7, 3, "the cores it may run on"), .widest = 16},
    {COLUMN("policy", "POLICY", TEXT, policy, 6, 4, "scheduling policy"), .widest = 8},
    {COLUMN("priority", "PRIO", FIXED, priority, 4, 4, "real-time priority, or else niceness")},
    {COLUMN("wchan", "WCHAN", TEXT, wchan, 8, 5, "the kernel function it was last blocked in"),
     .widest = 32},
};

const struct table thread_table = {TABLE("threads", "Threads", thread_columns),
                                   .sort_key = "cpuPercent"};
#undef ROW

#define ROW struct process_detail
static const struct column detail_columns[] = {
    {COLUMN("anonymousMiB", "ANON", MIB, anonymous_mib, 5, 0, "resident memory of its own")},
    {COLUMN("fileMiB", "FILE", MIB, file_mib, 5, 0, "resident memory backed by files")},
    {COLUMN("sharedMiB", "SHARED", MIB, shared_mib, 6, 0, "resident shared memory")},
    {COLUMN("growthMiBPerMinute", "MiB/min", FIXED, growth_mib_per_minute, 7, 1,
            "steady growth of its memory"),
     .decimals = 2},
    {COLUMN("blockedPercent", "BLK%", FIXED, blocked_percent, 5, 1, "time blocked in the kernel"),
     .decimals = 1},
    {COLUMN("stoppedPercent", "STOP%", FIXED, stopped_percent, 5, 3, "time stopped or frozen")},
    {COLUMN("descriptors", "FDS", FIXED, descriptors, 4, 3, "descriptors that it has open")},
    {COLUMN("descriptorLimit", "OF", FIXED, descriptor_limit, 5, 4, "the most that it may have")},
    {COLUMN("majorFaultsPerSecond", "FAULTS/s", FIXED, major_faults_per_second, 8, 2,
            "page faults that needed the disk")},
    {COLUMN("writeBytesPerSecond", "WRITE/s", BYTES, write_bytes_per_second, 7, 2,
            "bytes sent towards a disk")},
    {COLUMN("udpDrops", "DROPS", FIXED, udp_drops, 5, 2, "datagrams dropped at its sockets")},
    {DATA_COLUMN("threads", LIST, threads, "each thread"), .table = &thread_table},
};

const struct table process_detail_table = {TABLE("detail", "Detail", detail_columns)};
#undef ROW

#define ROW struct process_row
static const struct column process_columns[] = {
    {COLUMN("pid", "PID", INT, pid, 7, 0, "process id"), .identity = true},
    {COLUMN("name", "NAME", TEXT, name, 15, 0, "its manager's name for it, or else its own"),
     .widest = 20},
    {COLUMN("user", "USER", TEXT, user, 6, 4, "who runs it"), .widest = 10},
    {COLUMN("state", "S", TEXT, state, 1, 1, "the kernel's state letter, or down"), .widest = 4},
    {COLUMN("cpuPercent", "CPU%", FIXED, cpu_percent, 5, 0, "time running, of one core"),
     .decimals = 1, .spark = true},
    {COLUMN("waitPercent", "WAIT%", FIXED, wait_percent, 6, 2,
            "time runnable but waiting for a core"),
     .decimals = 1},
    {COLUMN("rssMiB", "RSS", MIB, rss_mib, 5, 0, "resident memory")},
    {COLUMN("threads", "THR", INT, thread_count, 3, 6, "number of threads")},
    {COLUMN("core", "CORE", INT, core, 4, 5, "the core it last ran on")},
    {COLUMN("memoryPercent", "MEM%", FIXED, memory_percent, 4, 1, "its share of the memory"),
     .decimals = 1, .optional = true},
    {COLUMN("readBytesPerSecond", "READ/s", BYTES, read_bytes_per_second, 6, 1,
            "bytes fetched from a disk"),
     .optional = true},
    {COLUMN("writeBytesPerSecond", "WRITE/s", BYTES, write_bytes_per_second, 7, 1,
            "bytes sent towards a disk"),
     .optional = true},
    {COLUMN("kernelPriority", "PRI", FIXED, kernel_priority, 4, 1,
            "priority: lower runs first, and below 0 is real-time"),
     .optional = true},
    {COLUMN("nice", "NI", FIXED, nice, 3, 1, "niceness"), .optional = true},
    {COLUMN("cpuSeconds", "TIME+", CLOCK, cpu_seconds, 8, 1, "CPU time since it started"),
     .optional = true},
    {COLUMN("unit", "UNIT", TEXT, unit, 12, 1, "its systemd unit or container"), .widest = 24,
     .optional = true},
    {COLUMN("command", "COMMAND", TEXT, command, 16, 3, "its command line"), .widest = 255},
    {DATA_COLUMN("waitPerRunMs", FIXED, wait_per_run_ms,
                 "mean wait for a core each time that it became runnable")},
    {DATA_COLUMN("kernelThread", FLAG, is_kernel_thread, "whether it is a thread of the kernel")},
    {DATA_COLUMN("childrenCpuPercent", FIXED, children_cpu_percent,
                 "time run by children that ended before it could be shown as theirs")},
    {DATA_COLUMN("group", PATH, group, "its cgroup")},
    {DATA_COLUMN("parentPid", INT, parent_pid, "its parent")},
    {DATA_COLUMN("startSeconds", FIXED, start_seconds, "when it started, since boot"),
     .identity = true},
    {DATA_COLUMN("awaited", TEXT, awaited, "its name, if it should run and does not"),
     .identity = true},
    {DATA_COLUMN("watched", FLAG, watched, "whether it is watched closely")},
    {DATA_COLUMN("detail", OBJECT, detail, "more, if it is"), .table = &process_detail_table},
};

static int trouble(const void *row)
{
    return text_equal(((const ROW *)row)->state, "down");
}

const struct table process_table = {TABLE("processes", "Processes", process_columns),
                                    .sort_key = "cpuPercent", .trouble = trouble};
