/* Any bytes from a profiler's port, as puffin and as each release of Tracy. */
/* Seeds: tests/data/profilers/[rt]*.bin* */
#include "output/trace/frame_report.h"
#include "source/trace/profiler/protocol.h"
#include "support/fuzz.h"
#include "wire/tracy/tracy_version.h"

static void explain(struct trace *trace)
{
    struct strbuf text = {0};
    struct slow_frame slow;

    trace_settle(trace);
    if (!frames_slowest(trace))
        return;
    slow_frame_explain(trace, frames_slowest(trace), &slow);
    slow_frame_describe(&slow, &text);
    strbuf_free(&text);
}

static void converse(const struct protocol *protocol, size_t version, struct strbuf *in)
{
    struct strbuf out = {0};
    struct trace trace, copy;
    struct error error;
    ssize_t taken;

    trace_init(&trace, SIZE_MAX);
    trace.is_live = true;

    struct feed *feed = protocol->open(version, in, &out, &trace);
    while ((taken = protocol->read(feed, (uint8_t *)in->data, in->length, &error)) > 0) {
        strbuf_drop_front(in, (size_t)taken);
        trace_make_room(&trace, 120);
    }
    trace_copy(&copy, &trace);
    if (protocol->add_open_spans)
        protocol->add_open_spans(feed, &copy);
    explain(&copy);
    protocol->close(feed);
    trace_free(&copy);
    trace_free(&trace);
    strbuf_free(&out);
}

static void offer(const struct protocol *protocol, size_t version, const uint8_t *data, size_t size)
{
    struct strbuf in = {0};
    struct error error;

    strbuf_add(&in, data, size);
    if (protocol->greet(version, &in, &error) == GREETING_GOOD)
        converse(protocol, version, &in);
    strbuf_free(&in);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    offer(&puffin_protocol, 0, data, size);
    for (size_t version = 0; tracy_version_at(version); version++)
        offer(&tracy_protocol, version, data, size);
    return 0;
}
