/* Any bytes as an unpacked block of Tracy's, since mutations seldom get through LZ4. */
/* Seeds: tests/data/profilers/tracy-0.14.bin */
#include "analysis/trace/scopes.h"
#include "output/trace/mark_report.h"
#include "source/trace/profiler/tracy_trace.h"
#include "support/fuzz.h"

static void use(struct trace *trace)
{
    struct strbuf text = {0};
    struct scopes scopes;
    struct error error;

    trace_keep_newest(trace, 40);
    scopes_measure(trace, (struct scope_request){SCOPES_BY_PATH}, &scopes, &error);
    scopes_free(&scopes);
    marks_write_text(trace, 0, &text);
    strbuf_free(&text);
}

/* The first byte chooses the release. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct tracy_version *version = size ? tracy_version_at(data[0] % 8) : NULL;
    const struct tracy_welcome welcome = {.tick = 0.5};
    struct strbuf queries = {0};
    struct tracy_trace reader;
    struct trace trace;
    struct error error;

    if (!version)
        return -1;
    trace_init(&trace, SIZE_MAX);
    tracy_trace_init(&reader, &welcome, &trace, &queries);

    struct tracy_stream *stream = tracy_stream_create(version, &welcome, tracy_trace_take, &reader);
    tracy_read_items(stream, data + 1, size - 1, &error);
    tracy_trace_add_open_zones(&reader, &trace);
    use(&trace);
    tracy_stream_destroy(stream);
    tracy_trace_free(&reader);
    trace_free(&trace);
    strbuf_free(&queries);
    return 0;
}
