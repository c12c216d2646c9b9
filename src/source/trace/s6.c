/* One frame of s6's metrics.json, as its documentation describes it. */
#include "source/trace/formats.h"

enum {
    MILLISECOND_PLACES = 6,
    SEARCH_DEPTH = 1024,
};

struct call {
    struct span span;
    int64_t depth; /* -1 if it was not given */
};

struct s6_frame {
    struct track *track; /* NULL until it has had an event */
    ARRAY(struct call) calls;
    ARRAY(size_t) open; /* indices of calls */
    nanos first, last;
};

static void end_call(struct trace *trace, struct s6_frame *frame, const struct call *end)
{
    for (size_t inner = 0; inner < frame->open.count && inner < SEARCH_DEPTH; inner++) {
        size_t *slot = &frame->open.items[frame->open.count - 1 - inner];
        struct call *call = &frame->calls.items[*slot];

        if (call->span.name != end->span.name ||
            (call->depth != end->depth && call->depth >= 0 && end->depth >= 0))
            continue;
        call->span.kind = SPAN_WHOLE;
        call->span.duration = end->span.start - call->span.start;
        memmove(slot, slot + 1, inner * sizeof *slot);
        frame->open.count--;
        return;
    }
    trace->irregular[IRREGULAR_UNMATCHED_END]++;
}

static void begin_call(struct json_trace *reader, struct s6_frame *frame, struct call call,
                       const struct json_token *event)
{
    const struct json_token path = json_find_member(event, "full_path");
    const struct json_token metadata = json_find_member(event, "metadata");
    const bool has_any = metadata.type == JSON_OBJECT && metadata.length > strlen("{}");

    span_set_note(&call.span,
                  trace_note(reader->trace, frame->track, json_trace_text(reader, &path),
                             (struct trace_text){metadata.text, has_any ? metadata.length : 0}));
    *array_push(&frame->open) = frame->calls.count;
    *array_push(&frame->calls) = call;
}

static void read_event(struct json_trace *reader, struct s6_frame *frame,
                       const struct json_token *event, bool begins)
{
    const struct json_token name = json_find_member(event, "event_name");
    const struct json_token time = json_find_member(event, "relative_time_ms");
    const struct json_token depth = json_find_member(event, "depth");
    struct call call = {.span.kind = SPAN_BEGIN, .depth = -1};

    /* A quarter of the usual range leaves room to move the frame along. */
    if (!json_scaled_integer(&time, MILLISECOND_PLACES, &call.span.start) ||
        llabs(call.span.start) > SPAN_TIME_LIMIT / 4) {
        reader->trace->irregular[IRREGULAR_BAD_TIME]++;
        return;
    }
    json_scaled_integer(&depth, 0, &call.depth);
    call.span.name = trace_name(reader->trace, json_trace_text(reader, &name));
    frame->first = nanos_min(frame->first, call.span.start);
    frame->last = nanos_max(frame->last, call.span.start);
    if (begins)
        begin_call(reader, frame, call, event);
    else
        end_call(reader->trace, frame, &call);
}

static void read_list(struct json_trace *reader, struct s6_frame *frame,
                      const struct json_token *list)
{
    struct trace *trace = reader->trace;
    struct json_token event;

    for (struct json_cursor cursor = json_inside(list); json_next_item(&cursor, &event);) {
        const struct json_token type = json_find_member(&event, "event_type");

        if (type.type != JSON_STRING)
            continue;
        if (!frame->track)
            frame->track = trace_track(trace, trace_process(trace, trace_text_of("s6")),
                                       trace_text_of("frames"));
        trace->events++;
        if (json_token_is(&type, "begin") || json_token_is(&type, "end"))
            read_event(reader, frame, &event, json_token_is(&type, "begin"));
    }
}

/* Times may count from the start of their frame, so a frame never starts before the last ended. */
static void add_calls(struct json_trace *reader, const struct s6_frame *frame)
{
    const nanos shift = reader->frames_end > frame->first ? reader->frames_end - frame->first : 0;

    for (size_t i = 0; i < frame->calls.count; i++) {
        struct span span = frame->calls.items[i].span;

        span.start += shift;
        if (span.kind == SPAN_WHOLE)
            trace_add_span(reader->trace, frame->track, span);
        else
            reader->trace->abandoned++;
    }
    if (frame->last + shift < SPAN_TIME_LIMIT)
        reader->frames_end = frame->last + shift;
}

bool s6_read_frame(struct json_trace *reader, const struct json_token *object)
{
    struct s6_frame frame = {.first = INT64_MAX, .last = INT64_MIN};
    struct json_token key, value;

    for (struct json_cursor cursor = json_inside(object); json_next_member(&cursor, &key, &value);)
        if (value.type == JSON_ARRAY)
            read_list(reader, &frame, &value);
    if (frame.calls.count > 0)
        add_calls(reader, &frame);
    if (frame.track) {
        reader->trace->format = "s6 metrics";
        reader->trace->category_is_path = true;
    }
    array_free(&frame.calls);
    array_free(&frame.open);
    return frame.track || reader->trace->category_is_path; /* a frame may be idle */
}
