/* Any bytes as the frames of a puffin file. */
#include "source/trace/formats.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct trace trace;
    struct puffin_trace reader = {.trace = &trace};
    struct error error;

    trace_init(&trace, SIZE_MAX);
    puffin_trace_feed(&reader, (const char *)data, size, &error);
    trace_settle(&trace);
    puffin_trace_free(&reader);
    trace_free(&trace);
    return 0;
}
