/* puffin_http's server reads nothing, and sends the frames of a file, each after a version. */
#include "base/bytes.h"
#include "source/trace/formats.h"
#include "source/trace/profiler/protocol.h"

enum {
    PROTOCOL = 2,
    PROTOCOL_BYTES = 2,
};

struct puffin_feed {
    struct feed feed;
    struct puffin_trace reader;
};

static bool hail(size_t version, struct strbuf *out, struct error *error)
{
    (void)version, (void)out, (void)error;
    return true;
}

static enum greeting greet(size_t version, const struct strbuf *in, struct error *error)
{
    (void)version;
    if (in->length < PROTOCOL_BYTES + strlen("PFD"))
        return GREETING_SHORT;
    if (memcmp(in->data + PROTOCOL_BYTES, "PFD", strlen("PFD")) != 0)
        error_set(error, "what answers there is no puffin server");
    else if (load_u16(in->data) != PROTOCOL)
        error_set(error, "it speaks version %u of puffin's protocol, and only version %d is read",
                  load_u16(in->data), PROTOCOL);
    else
        return GREETING_GOOD;
    return GREETING_REFUSED;
}

static struct feed *open_feed(size_t version, struct strbuf *in, struct strbuf *out,
                              struct trace *trace)
{
    struct puffin_feed *feed = xmalloc(sizeof *feed);

    (void)version, (void)in, (void)out;
    *feed = (struct puffin_feed){.reader = {trace}};
    trace->format = "puffin";
    return &feed->feed;
}

static ssize_t read_frame(struct feed *feed, const uint8_t *bytes, size_t length,
                          struct error *error)
{
    if (length < PROTOCOL_BYTES)
        return 0;
    if (load_u16(bytes) != PROTOCOL) {
        error_set(error, "a puffin frame is damaged");
        return -1;
    }
    const ssize_t taken =
        puffin_trace_read_frame(&((struct puffin_feed *)feed)->reader, bytes + PROTOCOL_BYTES,
                                length - PROTOCOL_BYTES, error);
    return taken > 0 ? PROTOCOL_BYTES + taken : taken;
}

static void close_feed(struct feed *feed)
{
    puffin_trace_free(&((struct puffin_feed *)feed)->reader);
    free(feed);
}

const struct protocol puffin_protocol = {
    .scheme = "puffin://",
    .port = 8585,
    .silence = "the port is open, but no frame has come: the program may be idle, or have its "
               "scopes switched off",
    .hail = hail,
    .greet = greet,
    .open = open_feed,
    .read = read_frame,
    .close = close_feed,
};
