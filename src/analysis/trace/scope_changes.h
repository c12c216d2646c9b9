/* What became of each scope between two traces. */
#pragma once

#include "analysis/trace/scopes.h"

enum scope_fate {
    SCOPE_SAME, /* by its mean */
    SCOPE_SLOWER,
    SCOPE_FASTER,
    SCOPE_NEW,
    SCOPE_VANISHED,
};

extern const char *const scope_fate_names[]; /* NULL-terminated */

/* A delta is after less before; a percentage is of before. */
struct scope_change {
    const char *name;
    bool async;
    enum scope_fate fate;
    bool within_noise;                      /* the means differ by less than two standard errors */
    const struct scope_row *before, *after; /* one may be NULL */
    double count_before, count_after;
    double mean_before_ms, mean_after_ms, mean_delta_ms, mean_percent;
    double p50_delta_ms, p50_percent, p95_delta_ms, p95_percent;
    double total_delta_ms, total_percent, self_delta_ms;
    double weight_ms; /* how much time the change accounts for, either way */
};

typedef ARRAY(struct scope_change) scope_changes;

/*
 * Borrows the rows. A name such as "work (job.py:12)" that is left over on each side is taken for
 * the same scope if only its line number moved.
 */
scope_changes scopes_compare(const struct scopes *before, const struct scopes *after);
