#include "output/columns/columns.h"

#define ROW struct stint_row
static const struct column stint_columns[] = {
    {COLUMN("thread", "THREAD", TEXT, thread, 10, 0, "whose time it was"), .widest = 32,
     .identity = true},
    {COLUMN("startMs", "FROM ms", FIXED, start_ms, 7, 1,
            "when it began, from the start of the cycle"),
     .decimals = 2, .identity = true},
    {COLUMN("lengthMs", "FOR ms", FIXED, length_ms, 7, 0, "how long it lasted"), .decimals = 2},
    {COLUMN("kind", "SPENT ON", ENUM, kind, 9, 0,
            "computing, core, lock, stage, io, sleep or stopped"),
     .names = delay_kind_names},
    {COLUMN("other", "OTHER", TEXT, other, 10, 0, "the thread that it waited for or behind"),
     .widest = 32},
};

const struct table stint_table = {TABLE("timeline", "Timeline", stint_columns)};
#undef ROW

#define ROW struct late_cycle_row
#define PART(key, title, kind, priority, help)                                                     \
    COLUMN(key, title, FIXED, part_ms[DELAY_##kind], 5, priority, help), .decimals = 1
static const struct column late_cycle_columns[] = {
    {COLUMN("time", "TIME", TIME, time, 8, 0, "when it began, or should have"), .identity = true},
    {COLUMN("delayMs", "LATE ms", FIXED, delay_ms, 7, 0,
            "how much later than usual it was: the sum of the next seven"),
     .decimals = 1},
    {PART("computingMs", "CPU", COMPUTING, 2, "the part of that in which it computed")},
    {PART("coreMs", "CORE", CORE, 2, "in which it waited for a core")},
    {PART("lockMs", "LOCK", LOCK, 2, "in which it waited for a lock")},
    {PART("stageMs", "STAGE", STAGE, 2, "in which it waited for another stage")},
    {PART("ioMs", "I/O", IO, 3, "in which it waited for a disk or a device")},
    {PART("sleepMs", "SLEEP", SLEEP, 3, "in which it slept")},
    {PART("stoppedMs", "STOP", STOPPED, 4, "in which it was stopped")},
    {COLUMN("text", "CAUSE", TEXT, text, 56, 0, "what took most of it, in words"), .widest = 160},
    {DATA_COLUMN("cause", ENUM, cause, "the kind of that"), .names = delay_kind_names},
    {DATA_COLUMN("culprit", TEXT, culprit, "the thread whose time that was")},
    {DATA_COLUMN("periodMs", FIXED, period_ms, "the usual period"), .decimals = 3},
    {DATA_COLUMN("estimate", FLAG, estimate, "it is from samples, and has no timeline")},
    {DATA_COLUMN("timeline", LIST, stints, "its longest stints, across threads"),
     .table = &stint_table},
};

const struct table late_cycle_table = {TABLE("worstCycles", "Worst cycles", late_cycle_columns)};
