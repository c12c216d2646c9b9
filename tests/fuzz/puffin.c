/* Any bytes as a puffin file, whatever its magic. */
/* Seeds: ../shared/data/traces/capture.puffin tests/fuzz/seeds/plain.puffin */
#include "wire/puffin.h"
#include "source/trace/formats.h"
#include "support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct trace trace;
    struct puffin_trace reader = {.trace = &trace};
    struct error error;

    if (size < PUFFIN_MAGIC_BYTES)
        return -1;
    trace_init(&trace, SIZE_MAX);
    puffin_trace_feed(&reader, (const char *)data + PUFFIN_MAGIC_BYTES, size - PUFFIN_MAGIC_BYTES,
                      &error);
    trace_settle(&trace);
    puffin_trace_free(&reader);
    trace_free(&trace);
    return 0;
}
