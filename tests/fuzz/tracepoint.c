/* Any bytes as the format of a tracepoint, and as a record in that format. */
/* Seeds: tests/data/sched_*.format */
#include "base/alloc.h"
#include "support/fuzz.h"
#include "wire/perf/sched_tracepoints.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = xstrndup((const char *)data, size);
    struct perf_record record = {{PERF_RECORD_SAMPLE, .size = sizeof record}};
    struct sched_layout layout;
    sched_records records = {0};

    memcpy(record.body, data, size_min(size, sizeof record.body));
    if (sched_layout_parse(text, text, &layout))
        sched_layout_decode(&layout, &record, 0, &records);
    array_free(&records);
    free(text);
    return 0;
}
