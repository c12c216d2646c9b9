#include "model/capture/missing.h"

#include <stdint.h>
#include <string.h>

/* A quiet NaN with low bits set, which no NaN widened from a float can have. */
#define MARK UINT64_C(0x7ff8000000517000)
#define REASON_BITS UINT64_C(0xff)

const char *const missing_reason_names[MISSING_REASON_COUNT] = {
    [MISSING_NONFINITE] = "nonfinite_or_nonnumeric",
    [MISSING_FIELD] = "missing_field",
    [MISSING_NEGATIVE] = "negative_reported_value",
    [MISSING_EMPTY_CPU_LIST] = "missing_or_empty_cpu_list",
    [MISSING_INVALID_CPU_LIST] = "invalid_cpu_list",
    [MISSING_TIMESTAMP] = "missing_or_zero_timestamp",
    [MISSING_FUTURE_TIMESTAMP] = "future_timestamp_clock_mismatch",
    [MISSING_BASELINE] = "baseline_required",
    [MISSING_PID_REUSED] = "pid_reused_or_restarted",
    [MISSING_INTERVAL] = "nonpositive_sample_interval",
    [MISSING_COUNTER_REGRESSED] = "cpu_counter_regressed",
    [MISSING_PROC_UNAVAILABLE] = "proc_unavailable",
    [MISSING_PROCESS_GONE] = "process_gone",
    [MISSING_PERMISSION] = "permission_denied",
    [MISSING_MALFORMED_STAT] = "unreadable_or_malformed_stat",
};

double missing(enum missing_reason reason)
{
    const uint64_t bits = MARK | (uint64_t)reason;
    double value;

    memcpy(&value, &bits, sizeof value);
    return value;
}

enum missing_reason missing_reason_of(double value)
{
    uint64_t bits;

    memcpy(&bits, &value, sizeof bits);
    if ((bits & ~REASON_BITS) != MARK || (bits & REASON_BITS) >= MISSING_REASON_COUNT)
        return MISSING_NONFINITE;
    return (enum missing_reason)(bits & REASON_BITS);
}
