#include "model/finding_kind.h"

#include <string.h>

// clang-format off
const struct finding_type finding_types[] = {
    [FINDING_SYSTEM_STALL] = {"system-stall", TIER_MACHINE,
        .advice = "look in the kernel's log at that time, for a driver or the hypervisor"},

    [FINDING_AT_LIMIT] = {"limit", TIER_CAUSE, .advice = "raise the limit, or use less"},
    [FINDING_PROCESS_DOWN] = {"process-down", TIER_CAUSE, .stops_output = true,
        .advice = "read the process's last log lines, and the kernel's"},
    [FINDING_SOURCE_LOST] = {"source-lost", TIER_CAUSE, .stops_output = true,
        .advice = "see whether it still runs; read its last log lines, and the kernel's"},
    [FINDING_RESTARTED] = {"restarted", TIER_CAUSE,
        .advice = "read the last log lines of the process that ended"},
    [FINDING_PLACEMENT] = {"placement", TIER_CAUSE, .only_delays = true,
        .advice = "find what changed the affinity or the priority, and put it back"},
    [FINDING_THROTTLED] = {"throttled", TIER_CAUSE, .only_delays = true,
        .advice = "raise the quota (CPUQuota=, docker --cpus), or use a cpuset in its place"},
    [FINDING_BLOCKED] = {"blocked", TIER_CAUSE, .only_delays = true,
        .advice = "move the I/O off this thread, or the other writers off its disk"},
    [FINDING_LOCK_WAIT] = {"lock-wait", TIER_CAUSE,
        .advice = "hold that lock for less time, and never while waiting for something else"},
    [FINDING_CPU_CONTENTION] = {"cpu-contention", TIER_CAUSE, .only_delays = true,
        .advice = "give the two different cores (taskset), or the victim a higher priority (chrt)"},
    [FINDING_HUNG] = {"hung", TIER_CAUSE, .stops_output = true, .is_worse_next = true,
        .advice = "take a stack trace of it, to see what it waits for"},
    [FINDING_BOTTLENECK] = {"bottleneck", TIER_CAUSE, .stops_output = true,
        .advice = "speed this stage up, or send it less; a larger buffer only delays the jam"},
    [FINDING_CPU_BOUND] = {"cpu-bound", TIER_CAUSE, .stops_output = true,
        .advice = "profile that thread (perf top -t TID); give it less to do, or split its work"},
    [FINDING_PACKET_DROPS] = {"packet-drops", TIER_CAUSE,
        .advice = "read sooner, or enlarge the receive buffer"},
    [FINDING_SLOTS] = {"slots", TIER_CAUSE,
        .advice = "stop tools that subscribe; a slot is freed only by a new publisher"},

    [FINDING_LATE] = {"late", TIER_SYMPTOM, .advice = "open the stage, to see its worst cycles"},
    [FINDING_STARVED] = {"starved", TIER_SYMPTOM, .advice = "look at what feeds it"},
    [FINDING_SILENT] = {"silent", TIER_SYMPTOM,
        .advice = "see what its publisher was doing, in its log or a stack trace"},
    [FINDING_SLOW] = {"slow", TIER_SYMPTOM, .advice = "profile one cycle of that process"},
    [FINDING_DROPPING] = {"dropping", TIER_SYMPTOM,
        .advice = "find what takes longer than a frame at that stage, or after it"},
    [FINDING_INVALID] = {"invalid", TIER_SYMPTOM, .advice = "check the inputs of its publisher"},
    [FINDING_HIGH_LATENCY] = {"high-latency", TIER_SYMPTOM, .advice = "start with the longest hop"},
    [FINDING_ALERT] = {"alert", TIER_SYMPTOM,
        .advice = "read the system's own log lines from just before the alert"},

    [FINDING_LEAK] = {"leak", TIER_BACKGROUND, .advice = "run it under a heap profiler"},
    [FINDING_MEMORY] = {"memory", TIER_BACKGROUND, .advice = "sort the processes by RSS"},
    [FINDING_THERMAL] = {"thermal", TIER_BACKGROUND, .advice = "cool it, or lower the load"},
    [FINDING_BUDGET] = {"budget", TIER_BACKGROUND,
        .advice = "compare with a capture that kept the budget"},
    [FINDING_KIND_COUNT] = {NULL},
};
// clang-format on

int finding_kind_named(const char *name)
{
    for (int kind = 0; kind < FINDING_KIND_COUNT; kind++)
        if (strcmp(finding_types[kind].name, name) == 0)
            return kind;
    return -1;
}
