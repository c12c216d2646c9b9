#include "model/trace/trace.h"

void trace_init(struct trace *trace, size_t detail_budget)
{
    static const struct note blank = {.category = ""};

    *trace = (struct trace){.detail_budget = detail_budget};
    trace_name(trace, trace_text_of("(unnamed)"));
    *array_push(&trace->notes) = &blank;
}

void trace_free(struct trace *trace)
{
    for (size_t i = 0; i < trace->tracks.count; i++) {
        array_free(&trace->tracks.items[i]->spans);
        map_free(&trace->tracks.items[i]->notes, NULL);
    }
    for (size_t i = 0; i < trace->processes.count; i++)
        map_free(&((struct trace_process *)map_at(&trace->processes, i))->tracks, NULL);
    map_free(&trace->names, NULL);
    map_free(&trace->processes, NULL);
    array_free(&trace->tracks);
    array_free(&trace->notes);
    array_free(&trace->async_halves);
    array_free(&trace->async_spans);
    array_free(&trace->marks);
    arena_free(&trace->arena);
    arena_free(&trace->name_arena);
}

static void check_text_limit(struct trace *trace)
{
    if (trace->text_bytes + trace->name_arena.bytes > TRACE_TEXT_LIMIT)
        trace->over_limit = "256 MiB of distinct names";
}

/* All of it, even past a NUL, since it may serve as a key. */
static char *copy_text(struct trace *trace, struct trace_text text)
{
    return memcpy(arena_alloc(&trace->arena, text.length + 1), text.data, text.length);
}

static char *keep_text(struct trace *trace, struct trace_text text)
{
    trace->text_bytes += text.length + sizeof(struct note);
    check_text_limit(trace);
    return copy_text(trace, text);
}

uint32_t trace_name(struct trace *trace, struct trace_text name)
{
    if (name.length == 0)
        return TRACE_NAMELESS;

    struct trace_name *entry = map_get(&trace->names, name.data, name.length);
    if (entry)
        return entry->index;

    entry = arena_alloc(&trace->name_arena, sizeof *entry + name.length + 1);
    entry->index = (uint32_t)trace->names.count;
    map_put(&trace->names, memcpy(entry->text, name.data, name.length), name.length, entry);
    check_text_limit(trace);
    if (entry->index > TRACE_NAME_LIMIT)
        trace->over_limit = "a million distinct names";
    return entry->index;
}

struct trace_process *trace_process(struct trace *trace, struct trace_text id)
{
    struct trace_process *process = map_get(&trace->processes, id.data, id.length);

    if (!process) {
        process = arena_alloc(&trace->arena, sizeof *process);
        process->id = keep_text(trace, id);
        process->index = (uint32_t)trace->processes.count;
        map_put(&trace->processes, process->id, id.length, process);
    }
    return process;
}

struct track *trace_track(struct trace *trace, struct trace_process *process, struct trace_text id)
{
    struct track *track = map_get(&process->tracks, id.data, id.length);

    if (track)
        return track;
    track = arena_alloc(&trace->arena, sizeof *track);
    track->process = process;
    track->id = keep_text(trace, id);
    track->index = (uint32_t)trace->tracks.count;
    map_put(&process->tracks, track->id, id.length, track);
    *array_push(&trace->tracks) = track;
    if (trace->tracks.count > TRACE_TRACK_LIMIT)
        trace->over_limit = "250,000 threads";
    return track;
}

static struct note *add_note(struct trace *trace, struct note note)
{
    struct note *kept = arena_alloc(&trace->arena, sizeof *kept);

    *kept = note;
    kept->index = (uint32_t)trace->notes.count;
    *array_push(&trace->notes) = kept;
    return kept;
}

uint32_t trace_note(struct trace *trace, struct track *track, struct trace_text category,
                    struct trace_text arguments)
{
    struct note *plain = map_get(&track->notes, category.data, category.length);

    if (!plain) {
        plain = add_note(trace, (struct note){keep_text(trace, category), NULL, track});
        map_put(&track->notes, plain->category, category.length, plain);
    }
    if (arguments.length == 0 || !trace_wants_details(trace))
        return plain->index;
    trace->detail_bytes += sizeof *plain + arguments.length;
    return add_note(trace, (struct note){plain->category, copy_text(trace, arguments), track})
        ->index;
}

void trace_rename(struct trace *trace, const char **name, struct trace_text text)
{
    const bool same =
        *name && strlen(*name) == text.length && memcmp(*name, text.data, text.length) == 0;

    if (text.length > 0 && !same)
        *name = keep_text(trace, text);
}

static void hold(struct trace *trace, span_list *list, struct span span)
{
    if (trace->held >= TRACE_SPAN_LIMIT)
        trace->over_limit = "100 million events";
    if (trace->over_limit)
        return;
    trace->held++;
    *array_push(list) = span;
}

void trace_add_span(struct trace *trace, struct track *track, struct span span)
{
    if (span.start < -SPAN_TIME_LIMIT || span.duration < 0 ||
        span.duration > SPAN_TIME_LIMIT - span.start) {
        trace->irregular[IRREGULAR_BAD_TIME]++;
        return;
    }
    track->has_halves |= span.kind != SPAN_WHOLE;
    hold(trace, &track->spans, span);
}

void trace_add_async(struct trace *trace, struct span half)
{
    hold(trace, &trace->async_halves, half);
}

void trace_add_mark(struct trace *trace, struct span mark)
{
    trace->detail_bytes += sizeof mark;
    hold(trace, &trace->marks, mark);
}

const char *trace_track_name(const struct trace *trace, const struct track *track)
{
    /* uftrace names a thread as if it were a process of its own. */
    const struct trace_process *namesake = map_get_text(&trace->processes, track->id);
    const struct track *twin = namesake ? map_get_text(&namesake->tracks, track->id) : NULL;

    return track->name || !twin || twin->spans.count > 0 ? track->name : twin->name;
}
