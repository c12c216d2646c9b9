#include "source/trace/profiler/profiler.h"

#include <strings.h>

#include "source/trace/profiler/protocol.h"
#include "wire/http/url.h"
#include "wire/tcp.h"

#define RETRY_PAUSE (500 * MILLISECOND)
#define REFUSAL_PAUSE (5 * SECOND)
#define BEHIND_AFTER SECOND /* of reading without ever reaching the end */

enum {
    READ_BYTES = 64 * 1024,
    SLICE_READS = 16,
};

struct profiler {
    const struct protocol *protocol;
    struct url url;
    struct trace *trace;
    size_t spans;
    struct profiler_status status;

    struct tcp *tcp; /* NULL between tries */
    struct feed *feed;
    struct strbuf pending; /* received, and not yet used */
    size_t version;
    nanos next_try;
};

static const struct protocol *protocol_of(const char *address)
{
    static const struct protocol *const protocols[] = {&puffin_protocol, &tracy_protocol};

    for (size_t i = 0; address && i < COUNT_OF(protocols); i++)
        if (strncasecmp(address, protocols[i]->scheme, strlen(protocols[i]->scheme)) == 0)
            return protocols[i];
    return NULL;
}

bool profiler_is_address(const char *text)
{
    return protocol_of(text);
}

static bool parse_address(const char *address, struct url *url, struct error *error)
{
    const struct protocol *protocol = protocol_of(address);
    const char *place = address + strlen(protocol->scheme);
    const char *rest = place + strcspn(place, "/?#@");

    if (*rest && strcmp(rest, "/") != 0)
        return failed(error, "bad address: only HOST or HOST:PORT may follow %s", protocol->scheme);
    return url_parse(place, protocol->port, url, error) ||
           failed_within(error, "bad address %s", address);
}

bool profiler_check_address(const char *address, struct error *error)
{
    struct url url = {0};
    const bool good = parse_address(address, &url, error);

    url_free(&url);
    return good;
}

struct profiler *profiler_open(const char *address, struct trace *trace, size_t spans,
                               struct error *error)
{
    struct url url;

    if (!parse_address(address, &url, error))
        return NULL;

    struct profiler *profiler = xmalloc(sizeof *profiler);
    *profiler = (struct profiler){protocol_of(address), url, trace, spans, .next_try = LONG_AGO};
    trace->format = "nothing yet";
    trace->is_live = true;
    return profiler;
}

static void hang_up(struct profiler *profiler)
{
    if (profiler->feed) {
        if (profiler->protocol->add_open_spans)
            profiler->protocol->add_open_spans(profiler->feed, profiler->trace);
        profiler->protocol->close(profiler->feed);
    }
    tcp_destroy(profiler->tcp);
    strbuf_free(&profiler->pending);
    profiler->feed = NULL;
    profiler->tcp = NULL;
    profiler->status.state = PROFILER_AWAY;
    profiler->status.is_owed_names = false;
}

void profiler_close(struct profiler *profiler)
{
    if (!profiler)
        return;
    hang_up(profiler);
    url_free(&profiler->url);
    free(profiler);
}

static enum trace_ending ending_of(const struct profiler *profiler, nanos now,
                                   enum trace_ending well)
{
    return now - profiler->status.drained > BEHIND_AFTER ? TRACE_BEHIND : well;
}

void profiler_stop(struct profiler *profiler, nanos now)
{
    if (profiler->feed)
        profiler->trace->ending = ending_of(profiler, now, TRACE_COMPLETE);
    hang_up(profiler);
    profiler->status.state = PROFILER_STOPPED;
}

void profiler_wait(const struct profiler *profiler, struct waitset *set)
{
    if (profiler->tcp)
        tcp_wait(profiler->tcp, set);
    else if (profiler->status.state != PROFILER_STOPPED)
        waitset_wake_by(set, profiler->next_try);
}

/* `ending` is for the trace, if this connection had begun one. */
static void give_up(struct profiler *profiler, nanos now, enum trace_ending ending,
                    const struct error *why)
{
    struct profiler_status *status = &profiler->status;

    if (profiler->feed) {
        profiler->trace->ending = ending;
        status->ending = *why;
    }
    status->trouble = *why;
    status->is_refused = ending == TRACE_UNREADABLE;
    profiler->next_try = now + (status->is_refused ? REFUSAL_PAUSE : RETRY_PAUSE);
    profiler->version = 0;
    hang_up(profiler);
}

static void dial(struct profiler *profiler, nanos now)
{
    struct strbuf hello = {0};
    struct error error;

    if (!profiler->protocol->hail(profiler->version, &hello, &error)) {
        give_up(profiler, now, TRACE_UNREADABLE, &error);
        return;
    }
    profiler->tcp = tcp_create(profiler->url.host, profiler->url.port);
    *tcp_outbox(profiler->tcp) = hello;
}

/* What the last connection brought stays until another has been accepted. */
static void start_trace(struct profiler *profiler, nanos now)
{
    const size_t detail_budget = profiler->trace->detail_budget;
    const unsigned connections = profiler->status.connections;

    trace_free(profiler->trace);
    trace_init(profiler->trace, detail_budget);
    profiler->trace->is_live = true;
    profiler->feed = profiler->protocol->open(profiler->version, &profiler->pending,
                                              tcp_outbox(profiler->tcp), profiler->trace);
    profiler->status =
        (struct profiler_status){PROFILER_CONNECTED, connections + 1, .drained = now};
}

static void take_greeting(struct profiler *profiler, nanos now)
{
    struct error error;

    switch (profiler->protocol->greet(profiler->version, &profiler->pending, &error)) {
    case GREETING_SHORT:
        break;
    case GREETING_GOOD:
        start_trace(profiler, now);
        break;
    case GREETING_OTHER_VERSION:
        hang_up(profiler);
        profiler->version++;
        dial(profiler, now);
        break;
    case GREETING_REFUSED:
        give_up(profiler, now, TRACE_UNREADABLE, &error);
    }
}

static bool use_pending(struct profiler *profiler, struct error *error)
{
    struct strbuf *pending = &profiler->pending;
    struct trace *trace = profiler->trace;
    size_t used = 0;

    for (ssize_t taken = 1; taken > 0; used += (size_t)taken) {
        taken = profiler->protocol->read(profiler->feed, (const uint8_t *)pending->data + used,
                                         pending->length - used, error);
        if (trace->over_limit)
            return failed(error, "it is over the limit of %s", trace->over_limit);
        if (taken < 0)
            return false;
        trace_make_room(trace, profiler->spans);
    }
    strbuf_drop_front(pending, used);
    tcp_send(profiler->tcp);
    profiler->status.is_owed_names = profiler->feed->is_owed_names;
    return true;
}

/* Returns whether there may be more to read. */
static bool receive(struct profiler *profiler, nanos now)
{
    struct error error;
    const ssize_t got = tcp_receive(profiler->tcp, &profiler->pending, READ_BYTES, &error);

    if (got < 0) {
        give_up(profiler, now, TRACE_DISCONNECTED, &error);
        return false;
    }
    if (got < READ_BYTES)
        profiler->status.drained = now;
    if (got > 0 && !profiler->feed)
        take_greeting(profiler, now);
    if (got == 0 || !profiler->feed)
        return false;
    if (!use_pending(profiler, &error)) {
        give_up(profiler, now, TRACE_UNREADABLE, &error);
    } else if (profiler->feed->has_ended && !profiler->feed->is_owed_names) {
        const bool crashed = profiler->feed->has_crashed;

        error_set(&error, "the program has %s", crashed ? "crashed" : "ended");
        give_up(profiler, now, crashed ? TRACE_DISCONNECTED : TRACE_COMPLETE, &error);
    }
    return profiler->feed && got == READ_BYTES;
}

void profiler_wake(struct profiler *profiler, nanos now)
{
    struct profiler_status *status = &profiler->status;
    struct error error;

    if (!profiler->tcp && status->state != PROFILER_STOPPED && now >= profiler->next_try)
        dial(profiler, now);

    const enum tcp_state state = profiler->tcp ? tcp_wake(profiler->tcp, now, &error) : TCP_OPENING;
    if (state == TCP_FAILED)
        give_up(profiler, now, TRACE_DISCONNECTED, &error);
    if (state != TCP_OPEN)
        return;
    if (status->state == PROFILER_AWAY && !status->is_refused) {
        status->state = PROFILER_UNANSWERED;
        error_set(&status->trouble, "%s", profiler->protocol->silence);
    }
    for (int i = 0; i < SLICE_READS && receive(profiler, now); i++)
        continue;
}

const struct profiler_status *profiler_status(const struct profiler *profiler)
{
    return &profiler->status;
}

void profiler_blame(const struct profiler *profiler, const char *address, struct error *error)
{
    const char *trouble = profiler->status.trouble.text;

    error_set(error, "cannot connect to %s: %s", address,
              *trouble ? trouble : "there was no answer");
}

void profiler_round_off(const struct profiler *profiler, struct trace *copy, nanos now)
{
    if (!profiler->feed)
        return;
    copy->ending = ending_of(profiler, now, TRACE_GROWING);
    if (profiler->protocol->add_open_spans)
        profiler->protocol->add_open_spans(profiler->feed, copy);
}
