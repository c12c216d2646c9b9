/* From puffin's scopes to spans and frames. */
#include <inttypes.h>

#include "source/trace/formats.h"
#include "wire/json/json_writer.h"
#include "wire/puffin.h"

struct scope_name {
    uint32_t id;
    bool is_known;
    struct cached_name name;
};

static struct scope_name *scope_name(struct puffin_trace *reader, uint32_t id)
{
    struct scope_name *name = map_get(&reader->names, &id, sizeof id);

    if (!name) {
        name = arena_alloc(&reader->arena, sizeof *name);
        *name =
            (struct scope_name){id, .name = {arena_format(&reader->arena, "scope %" PRIu32, id)}};
        map_put(&reader->names, &name->id, sizeof id, name);
        trace_limit_names(reader->trace, reader->names.count, reader->arena.bytes);
    }
    return name;
}

/* A frame names only the scopes that are new in it, or all of them for a new client. */
static void learn_name(void *context, uint32_t id, struct puffin_text text)
{
    struct puffin_trace *reader = context;
    struct scope_name *name = reader->trace->over_limit ? NULL : scope_name(reader, id);

    if (!name || name->is_known)
        return;

    const char *kept = arena_strndup(&reader->arena, text.data, text.length);
    trace_replace_name(reader->trace, trace_text_of(name->name.text), trace_text_of(kept));
    *name = (struct scope_name){id, true, {kept}};
    trace_limit_names(reader->trace, reader->names.count, reader->arena.bytes);
}

static struct track *add_thread(struct puffin_trace *reader, const struct strbuf *key,
                                struct puffin_text name)
{
    struct trace *trace = reader->trace;
    const char *id = arena_format(&reader->arena, "%zu", reader->threads.count + 1);
    struct track *track =
        trace_track(trace, trace_process(trace, trace_text_of("puffin")), trace_text_of(id));

    trace_rename(trace, &track->name, (struct trace_text){name.data, name.length});
    map_put(&reader->threads, arena_strndup(&reader->arena, key->data, key->length), key->length,
            track);
    return track;
}

/* The threads of a pool share a name, and differ in when they started. */
static void enter_thread(void *context, uint64_t started, struct puffin_text name)
{
    struct puffin_trace *reader = context;
    struct strbuf *key = &reader->scratch;

    if (reader->trace->over_limit)
        return;
    strbuf_clear(key);
    strbuf_add(key, &started, sizeof started);
    strbuf_add(key, name.data, name.length);
    reader->track = map_get(&reader->threads, key->data, key->length);
    if (!reader->track)
        reader->track = add_thread(reader, key, name);
    reader->outer_end = INT64_MIN;
}

static uint32_t note_of(struct puffin_trace *reader, struct puffin_text data)
{
    struct json_writer writer = {.out = &reader->scratch};
    char *text = xstrndup(data.data, data.length);

    strbuf_clear(&reader->scratch);
    json_open_object(&writer, NULL);
    json_put_text(&writer, "data", text);
    json_close_object(&writer);
    free(text);
    return trace_note(reader->trace, reader->track, trace_text_of(""),
                      trace_text_of(reader->scratch.data));
}

/*
 * A frame lasts from its first scope to its last. A scope is sent when it ends, so one that began
 * before the previous frame did is background work, and does not count; nor does another clock.
 */
static void widen_frame(struct puffin_trace *reader, const struct puffin_scope *scope)
{
    const struct trace_frame *previous = &reader->previous;
    struct trace_frame *frame = &reader->frame;

    if (scope->start < reader->outer_end)
        return;
    reader->outer_end = scope->end;
    if (reader->track->index == 0)
        reader->home_time = scope->end;
    if (llabs(scope->end - reader->home_time) > TRACE_CLOCK_GAP ||
        (reader->has_previous && scope->start < previous->start && reader->track->index != 0))
        return;
    frame->start = reader->has_frame ? nanos_min(frame->start, scope->start) : scope->start;
    frame->end = reader->has_frame ? nanos_max(frame->end, scope->end) : scope->end;
    reader->has_frame = true;
}

static void add_scope(void *context, const struct puffin_scope *scope)
{
    struct puffin_trace *reader = context;
    struct trace *trace = reader->trace;
    const size_t held = trace->held;

    if (trace->over_limit)
        return;

    struct span span = {scope->start,
                        .name = trace_cached_name(trace, &scope_name(reader, scope->id)->name)};
    trace->events++;
    if (__builtin_sub_overflow(scope->end, scope->start, &span.duration))
        span.duration = -1;
    if (scope->data.length > 0 && trace_wants_details(trace))
        span_set_note(&span, note_of(reader, scope->data));
    trace_add_span(trace, reader->track, span);
    if (trace->held > held && reader->track->shift == 0)
        widen_frame(reader, scope);
}

/* A file may hold just the frames that were worth saving, so only a server's gaps are losses. */
static void end_frame(void *context, uint64_t number)
{
    struct puffin_trace *reader = context;
    struct trace *trace = reader->trace;

    if (trace->is_live && reader->has_previous && number > reader->previous.number)
        trace->irregular[IRREGULAR_MISSING_FRAME] += number - reader->previous.number - 1;
    if (reader->has_frame) {
        trace_add_frame(trace, number, reader->frame.start, reader->frame.end);
        reader->previous = reader->frame;
        reader->home_time = reader->frame.end;
        reader->has_previous = true;
    }
    reader->previous.number = number;
    reader->has_frame = false;
}

ssize_t puffin_trace_read_frame(struct puffin_trace *reader, const uint8_t *bytes, size_t length,
                                struct error *error)
{
    const struct puffin_listener listener = {learn_name, enter_thread, add_scope, end_frame,
                                             reader};

    return puffin_read_frame(bytes, length, &listener, error);
}

ssize_t puffin_trace_feed(struct puffin_trace *reader, const char *bytes, size_t length,
                          struct error *error)
{
    size_t used = 0;

    for (ssize_t taken = 1; taken > 0 && !reader->trace->over_limit; used += (size_t)taken) {
        taken =
            puffin_trace_read_frame(reader, (const uint8_t *)bytes + used, length - used, error);
        if (taken < 0)
            return -1;
    }
    return (ssize_t)used;
}

void puffin_trace_free(struct puffin_trace *reader)
{
    map_free(&reader->names, NULL);
    map_free(&reader->threads, NULL);
    arena_free(&reader->arena);
    strbuf_free(&reader->scratch);
}
