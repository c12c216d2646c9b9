#include "output/columns/columns.h"

#include "base/text.h"

#define MAY_BE_MORE .floor_flag = offsetof(ROW, is_lower_bound)

#define ROW struct tracker_row
static const struct column tracker_columns[] = {
    {COLUMN("name", "TRACKER", TEXT, name, 11, 0, "what the stage measures"), .widest = 48,
     .identity = true},
    {COLUMN("current", "CUR", NUMBER, current, 7, 0, "its newest sample"), .spark = true},
    {COLUMN("unit", "UNIT", TEXT, unit, 4, 0, "of its figures"), .widest = 8},
    {COLUMN("avg", "AVG", NUMBER, avg, 7, 1, "the mean of the samples that the source keeps")},
    {COLUMN("std", "STD", NUMBER, std, 7, 2, "their standard deviation")},
    {COLUMN("min", "MIN", NUMBER, min, 7, 2, "the least")},
    {COLUMN("max", "MAX", NUMBER, max, 7, 1, "the greatest")},
    {COLUMN("p50", "P50", NUMBER, p50, 7, 4, "the median over the window")},
    {COLUMN("p95", "P95", NUMBER, p95, 7, 5, "the 95th percentile")},
    {COLUMN("p99", "P99", NUMBER, p99, 7, 4, "the 99th percentile")},
    {COLUMN("sampledAt", "SAMPLED", TIME, sampled_at, 8, 3, "when the newest sample was taken")},
    {COLUMN("oldMs", "OLD", SPAN, old_ms, 6, 1, "its age, once the next sample is overdue")},
};

const struct table tracker_table = {TABLE("trackers", "Trackers", tracker_columns)};
#undef ROW

#define ROW struct stage_row
static const struct column stage_columns[] = {
    {COLUMN("name", "STAGE", PATH, name, 17, 0, "the stage"), .widest = 48, .identity = true},
    {COLUMN("source", "SOURCE", TEXT, source, 9, 5, "the node that runs it"), .widest = 24,
     .identity = true},
    {COLUMN("state", "STATE", TEXT, state, 5, 3,
            "hung, bottleneck, dropping, starved, blocked or stale"),
     .widest = 10},
    {COLUMN("cpuUserPercent", "USR%", FIXED, cpu_user_percent, 4, 0,
            "its threads' user time, of one core"),
     .spark = true},
    {COLUMN("cpuSystemPercent", "SYS%", FIXED, cpu_system_percent, 4, 1, "their system time")},
    {COLUMN("inputFull", "INPUT", FIXED, input_full, 5, 1,
            "frames waiting for it at its fullest input")},
    {COLUMN("inputFrames", "OF", FIXED, input_frames, 3, 1, "frames that this input holds")},
    {COLUMN("dropsPerSecond", "DROPS/s", NUMBER, drops_per_second, 7, 3,
            "frames or packets that it drops a second"),
     .counts_mishaps = true},
    {COLUMN("pid", "PID", INT, pid, 7, 6, "its process")},
    {DATA_COLUMN("tid", INT, tid, "its thread, if it is one")},
    {COLUMN("busyPercent", "BUSY%", FIXED, busy_percent, 5, 2,
            "its own time: running, waiting for a core, asleep or in I/O")},
    {COLUMN("blockedPercent", "BLK%", FIXED, blocked_percent, 4, 2,
            "time spent waiting for room in an output")},
    {COLUMN("starvedPercent", "STV%", FIXED, starved_percent, 4, 2,
            "time spent waiting for input")},
    {COLUMN("rateHz", "HZ", NUMBER, rate_hz, 5, 3, "items a second"), MAY_BE_MORE},
    {COLUMN("bytesPerSecond", "BYTES/s", BYTES, bytes_per_second, 7, 3,
            "bytes that it writes a second, or else reads"),
     MAY_BE_MORE},
    {DATA_COLUMN("inputState", TEXT, input_state, "empty, flowing, filling or full")},
    {COLUMN("activity", "DOING", TEXT, activity, 8, 4, "what takes most of its own time"),
     .widest = 40},
    {DATA_COLUMN("rateIsLowerBound", FLAG, is_lower_bound, "whole laps may have gone unseen")},
    {COLUMN("class", "CLASS", TEXT, class_name, 8, 7, "its class, as configured"), .widest = 24},
    {COLUMN("cores", "CORES", TEXT, cores, 5, 8, "the cores that it is set to run on"),
     .widest = 16},
    {COLUMN("threads", "THR", INT, threads, 3, 8, "its threads, workers included")},
    {DATA_COLUMN("cpuUserMeanPercent", FIXED, cpu_user_mean_percent, "user time, over the window")},
    {DATA_COLUMN("cpuSystemMeanPercent", FIXED, cpu_system_mean_percent, "system time, likewise")},
    {COLUMN("oldMs", "OLD", SPAN, old_ms, 6, 0, "the age of its figures, once they are overdue")},
    {DATA_COLUMN("trackers", LIST, trackers, "its trackers"), .table = &tracker_table},
    {DATA_COLUMN("worstCycles", LIST, late_cycles, "its worst cycles of the last minute"),
     .table = &late_cycle_table},
};

static int stage_trouble(const void *row)
{
    const char *state = ((const ROW *)row)->state;

    return !state ? 0 : text_equal(state, "blocked") || text_equal(state, "stale") ? 1 : 2;
}

const struct table stage_table = {TABLE("stages", "Stages", stage_columns), .sort_key = "name",
                                  .trouble = stage_trouble};
#undef ROW

#define ROW struct backlog_row
static const struct column backlog_columns[] = {
    {COLUMN("name", "CONSUMER", PATH, name, 17, 0, "a stage that empties the buffer"), .widest = 48,
     .identity = true},
    {COLUMN("frames", "BACKLOG", FIXED, frames, 7, 0, "full frames that it has not released"),
     .spark = true},
    {COLUMN("heldFrames", "HELD", FIXED, held_frames, 5, 0,
            "of those, the ones that it has taken besides the latest")},
};

const struct table backlog_table = {TABLE("backlogs", "Consumers", backlog_columns)};
#undef ROW

#define ROW struct buffer_row
static const struct column buffer_columns[] = {
    {COLUMN("name", "BUFFER", PATH, name, 12, 0, "the buffer"), .widest = 40, .identity = true},
    {COLUMN("source", "SOURCE", TEXT, source, 9, 5, "the node that holds it"), .widest = 24,
     .identity = true},
    {COLUMN("type", "TYPE", TEXT, type, 8, 4, "as the source names it")},
    {COLUMN("fullFrames", "FULL", FIXED, full_frames, 4, 0, "frames in use; unknown for a ring"),
     .spark = true},
    {COLUMN("frames", "OF", FIXED, frames, 3, 0, "frames in all")},
    {COLUMN("ageMs", "AGE ms", FIXED, age_ms, 6, 2, "time since a frame last arrived")},
    {DATA_COLUMN("snapshot", FLAG, snapshot, "the fill is a recording's one snapshot, at its end")},
    {COLUMN("producers", "PRODUCERS", TEXTS, producers, 12, 3, "the stages that fill it"),
     .widest = 48},
    {COLUMN("consumers", "CONSUMERS", TEXTS, consumers, 12, 1, "the stages that empty it"),
     .widest = 96},
    {COLUMN("state", "STATE", TEXT, state, 7, 1, "empty, flowing, filling or full")},
    {COLUMN("rateHz", "HZ", NUMBER, rate_hz, 6, 1, "items that come in a second"), MAY_BE_MORE},
    {COLUMN("outHz", "OUT", NUMBER, out_hz, 6, 2, "items that leave a second"), MAY_BE_MORE},
    {COLUMN("bytesPerSecond", "BYTES/s", BYTES, bytes_per_second, 7, 3,
            "bytes that come in a second"),
     MAY_BE_MORE},
    {COLUMN("queuedBytes", "QUEUED", BYTES, queued_bytes, 6, 3, "bytes that wait in a socket")},
    {COLUMN("outBytesPerSecond", "OUT B/s", BYTES, out_bytes_per_second, 7, 7,
            "bytes that leave a second"),
     MAY_BE_MORE},
    {DATA_COLUMN("rateIsLowerBound", FLAG, is_lower_bound, "whole laps may have gone unseen")},
    {COLUMN("fullFramesMin", "MIN", FIXED, fill_min, 4, 6, "the fewest in use, over the window")},
    {COLUMN("fullFramesMean", "MEAN", FIXED, fill_mean, 5, 4, "the mean"), .decimals = 1},
    {COLUMN("fullFramesMax", "MAX", FIXED, fill_max, 4, 3, "the most")},
    {COLUMN("fullInMs", "FULL IN", SPAN, full_in_ms, 7, 2, "time until it is full, if it fills")},
    {COLUMN("oldMs", "OLD", SPAN, old_ms, 6, 0, "the age of its figures, once they are overdue")},
    {DATA_COLUMN("backlogs", LIST, backlogs, "each consumer's"), .table = &backlog_table},
};

const struct table buffer_table = {TABLE("buffers", "Buffers", buffer_columns), .sort_key = "name"};
