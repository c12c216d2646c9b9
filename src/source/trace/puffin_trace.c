/* From puffin's scopes to spans. */
#include <inttypes.h>

#include "source/trace/formats.h"
#include "wire/json/json_writer.h"
#include "wire/puffin.h"

struct scope_name {
    uint32_t id;
    char text[];
};

/* A frame names only the scopes that are new in it. */
static void learn_name(void *context, uint32_t id, struct puffin_text text)
{
    struct puffin_trace *reader = context;

    if (map_get(&reader->names, &id, sizeof id))
        return;
    if (reader->names.count >= TRACE_NAME_LIMIT) {
        reader->trace->over_limit = "a million distinct names";
        return;
    }
    struct scope_name *name = xcalloc(1, sizeof *name + text.length + 1);
    name->id = id;
    memcpy(name->text, text.data, text.length);
    map_put(&reader->names, &name->id, sizeof id, name);
}

static void enter_thread(void *context, struct puffin_text name)
{
    struct puffin_trace *reader = context;
    struct trace_process *process = trace_process(reader->trace, trace_text_of("puffin"));

    reader->track =
        trace_track(reader->trace, process, (struct trace_text){name.data, name.length});
}

static uint32_t name_of(struct puffin_trace *reader, uint32_t id)
{
    const struct scope_name *name = map_get(&reader->names, &id, sizeof id);

    if (name)
        return trace_name(reader->trace, trace_text_of(name->text));
    strbuf_clear(&reader->scratch);
    strbuf_format(&reader->scratch, "scope %" PRIu32, id);
    return trace_name(reader->trace, trace_text_of(reader->scratch.data));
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

static void add_scope(void *context, const struct puffin_scope *scope)
{
    struct puffin_trace *reader = context;
    struct span span = {.start = scope->start, .name = name_of(reader, scope->id)};

    reader->trace->events++;
    if (__builtin_sub_overflow(scope->end, scope->start, &span.duration))
        span.duration = -1;
    if (scope->data.length > 0 && trace_wants_details(reader->trace))
        span_set_note(&span, note_of(reader, scope->data));
    trace_add_span(reader->trace, reader->track, span);
}

ssize_t puffin_trace_feed(struct puffin_trace *reader, const char *bytes, size_t length,
                          struct error *error)
{
    const struct puffin_listener listener = {learn_name, enter_thread, add_scope, reader};
    size_t used = 0;

    for (ssize_t taken = 1; taken > 0 && !reader->trace->over_limit; used += (size_t)taken) {
        taken = puffin_read_frame((const uint8_t *)bytes + used, length - used, &listener, error);
        if (taken < 0)
            return -1;
    }
    return (ssize_t)used;
}

void puffin_trace_free(struct puffin_trace *reader)
{
    map_free(&reader->names, free);
    strbuf_free(&reader->scratch);
}
