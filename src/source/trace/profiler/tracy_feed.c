/* A Tracy client hangs up on any version but its own, so each is tried on a new connection. */
#include "source/trace/profiler/protocol.h"
#include "source/trace/profiler/tracy_trace.h"

struct tracy_feed {
    struct feed feed;
    struct tracy_trace reader;
    struct tracy_stream *stream;
};

static bool refuse_version(struct error *error)
{
    struct strbuf names = {0};

    for (size_t i = 0; tracy_version_at(i); i++)
        strbuf_format(&names, "%s%s",
                      i == 0                    ? ""
                      : tracy_version_at(i + 1) ? ", "
                                                : " and ",
                      tracy_version_at(i)->title + (i == 0 ? 0 : strlen("Tracy ")));
    error_set(error, "its version is none of those that work: %s", names.data);
    strbuf_free(&names);
    return false;
}

static bool hail(size_t version, struct strbuf *out, struct error *error)
{
    if (!HAVE_LZ4)
        return failed(error, "Tracy's stream is packed with lz4, which this build lacks");
    if (!tracy_version_at(version))
        return refuse_version(error);
    tracy_write_hello(tracy_version_at(version), out);
    return true;
}

static enum tracy_reply read_reply(size_t version, const struct strbuf *in,
                                   struct tracy_welcome *welcome)
{
    return tracy_read_reply(tracy_version_at(version), (const uint8_t *)in->data, in->length,
                            welcome);
}

static enum greeting greet(size_t version, const struct strbuf *in, struct error *error)
{
    static const struct {
        enum greeting greeting;
        const char *reason;
    } meanings[] = {
        [TRACY_REPLY_SHORT] = {GREETING_SHORT},
        [TRACY_REPLY_WELCOME] = {GREETING_GOOD},
        [TRACY_REPLY_OTHER_VERSION] = {GREETING_OTHER_VERSION},
        [TRACY_REPLY_USED_UP] = {GREETING_REFUSED,
                                 "the program has had its one connection; start it again, or "
                                 "build it with TRACY_ON_DEMAND"},
        [TRACY_REPLY_NONSENSE] = {GREETING_REFUSED, "what answers there is no Tracy client"},
    };
    struct tracy_welcome welcome;
    const enum tracy_reply reply = read_reply(version, in, &welcome);

    if (meanings[reply].reason)
        error_set(error, "%s", meanings[reply].reason);
    return meanings[reply].greeting;
}

static struct feed *open_feed(size_t version, struct strbuf *in, struct strbuf *out,
                              struct trace *trace)
{
    struct tracy_feed *feed = xcalloc(1, sizeof *feed);
    struct tracy_welcome welcome;

    read_reply(version, in, &welcome);
    strbuf_drop_front(in, welcome.bytes);
    tracy_trace_init(&feed->reader, &welcome, trace, out);
    feed->stream =
        tracy_stream_create(tracy_version_at(version), &welcome, tracy_trace_take, &feed->reader);
    trace->format = tracy_version_at(version)->title;
    return &feed->feed;
}

static ssize_t read_block(struct feed *base, const uint8_t *bytes, size_t length,
                          struct error *error)
{
    struct tracy_feed *feed = (struct tracy_feed *)base;
    const ssize_t taken = tracy_read_block(feed->stream, bytes, length, error);

    base->is_owed_names = feed->reader.names.unknown > 0;
    base->has_ended = feed->reader.has_ended;
    base->has_crashed = feed->reader.has_crashed;
    return taken;
}

static void add_open_spans(const struct feed *feed, struct trace *trace)
{
    tracy_trace_add_open_zones(&((const struct tracy_feed *)feed)->reader, trace);
}

static void close_feed(struct feed *base)
{
    struct tracy_feed *feed = (struct tracy_feed *)base;

    tracy_stream_destroy(feed->stream);
    tracy_trace_free(&feed->reader);
    free(feed);
}

const struct protocol tracy_protocol = {
    .scheme = "tracy://",
    .port = 8086,
    .silence = "the port is open, but there is no answer: another profiler may be connected",
    .hail = hail,
    .greet = greet,
    .open = open_feed,
    .read = read_block,
    .add_open_spans = add_open_spans,
    .close = close_feed,
};
