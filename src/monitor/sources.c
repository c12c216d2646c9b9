#include "monitor/sources.h"

#include "source/kotekan/kotekan.h"
#include "source/openpilot/bus.h"
#include "source/pipes/pipes.h"
#include "source/proc/proc.h"
#include "source/prometheus/prometheus.h"
#include "source/threads/thread_stages.h"

/* The bus goes first, because it says which processes to watch. */
const struct source_type *const source_types[] = {
    &bus_source,     &proc_source,       &pipes_source, &threads_source,
    &kotekan_source, &prometheus_source, NULL,
};

_Static_assert(COUNT_OF(source_types) <= SOURCE_TYPE_LIMIT, "each needs its list of addresses");
