#include "wire/perf/switch_records.h"

#include <string.h>

enum {
    RING_SIZE = 32 << 10, /* 1,000 waits */
    /* Linux sets it since 4.17, and older headers lack its name. */
    MISC_SWITCH_OUT_PREEMPT = 1 << 14,
};

bool switch_records_suffice(const char *kernel_release)
{
    return strverscmp(kernel_release, "4.17") >= 0;
}

bool switch_records_open(struct perf_ring *ring, int tid)
{
    const struct perf_event_attr attributes = {
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_DUMMY,
        .sample_type = PERF_SAMPLE_TIME,
        .sample_id_all = 1,
        .context_switch = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    const int descriptor = perf_event_create(attributes, tid, -1);

    return descriptor >= 0 && perf_ring_open(ring, descriptor, RING_SIZE);
}

static enum sched_change change_of(const struct perf_event_header *header)
{
    if (!(header->misc & PERF_RECORD_MISC_SWITCH_OUT))
        return SCHED_RUNS;
    return header->misc & MISC_SWITCH_OUT_PREEMPT ? SCHED_PREEMPTED : SCHED_WAITS;
}

bool switch_records_read(struct perf_ring *ring, int tid, nanos until, sched_records *records)
{
    const bool is_whole = !perf_ring_is_full(ring);
    struct perf_record record;
    nanos time;

    for (; perf_ring_peek(ring, &record); perf_ring_consume(ring, &record)) {
        if (record.header.type != PERF_RECORD_SWITCH ||
            record.header.size < sizeof record.header + sizeof time)
            continue;
        memcpy(&time, record.body, sizeof time);
        if (time > until)
            break;
        *array_push(records) =
            (struct sched_record){time, change_of(&record.header), tid, -1, SCHED_OTHER_UNKNOWN};
    }
    return is_whole;
}
