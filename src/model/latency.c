#include "model/latency.h"

struct latency_row latency_row_of(const char *name, const char *source,
                                  const struct distribution *distribution)
{
    return (struct latency_row){
        .name = name,
        .source = source,
        .count = (double)distribution->count,
        .min_ms = distribution->min,
        .mean_ms = distribution->mean,
        .std_ms = distribution->std,
        .p50_ms = distribution->p50,
        .p90_ms = distribution->p90,
        .p95_ms = distribution->p95,
        .p99_ms = distribution->p99,
        .max_ms = distribution->max,
        .age_ms = NAN,
        .estimate = distribution->estimate,
    };
}
