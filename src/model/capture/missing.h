/*
 * An unknown number is a NaN, so that it spreads through arithmetic by itself. Its payload says
 * why it is unknown, which lets a sample carry a reason at no cost in memory.
 */
#pragma once

#include <math.h>

enum missing_reason {
    MISSING_NONFINITE, /* also any NaN or infinity that came from elsewhere */
    MISSING_FIELD,
    MISSING_NEGATIVE,
    MISSING_EMPTY_CPU_LIST,
    MISSING_INVALID_CPU_LIST,
    MISSING_TIMESTAMP,
    MISSING_FUTURE_TIMESTAMP,
    MISSING_BASELINE,
    MISSING_PID_REUSED,
    MISSING_INTERVAL,
    MISSING_COUNTER_REGRESSED,
    MISSING_PROC_UNAVAILABLE,
    MISSING_PROCESS_GONE,
    MISSING_PERMISSION,
    MISSING_MALFORMED_STAT,
    MISSING_REASON_COUNT,
};

/* As captures spell them. */
extern const char *const missing_reason_names[MISSING_REASON_COUNT];

double missing(enum missing_reason reason);
/* For a value that is not finite. */
enum missing_reason missing_reason_of(double value);
