#include "model/trace/trace.h"

#include "model/distribution.h"

/* Those with arguments can be forgotten, and so have an arena of their own. */
static struct note *add_note(struct trace *trace, struct note note)
{
    struct note *kept =
        arena_alloc(note.arguments ? &trace->detail_arena : &trace->arena, sizeof *kept);

    *kept = note;
    kept->index = (uint32_t)trace->notes.count;
    *array_push(&trace->notes) = kept;
    return kept;
}

void trace_init(struct trace *trace, size_t detail_budget)
{
    *trace = (struct trace){.detail_budget = detail_budget, .horizon = INT64_MIN, .name_era = 1};
    trace_name(trace, trace_text_of("(unnamed)"));
    add_note(trace, (struct note){.category = ""});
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
    array_free(&trace->frames);
    arena_free(&trace->arena);
    arena_free(&trace->detail_arena);
    arena_free(&trace->name_arena);
}

void trace_limit_names(struct trace *trace, size_t count, size_t bytes)
{
    if (count > TRACE_NAME_LIMIT)
        trace->over_limit = "a million distinct names";
    else if (bytes > TRACE_TEXT_LIMIT)
        trace->over_limit = "256 MiB of distinct names";
}

/* All of it, even past a NUL, since it may serve as a key. */
static char *keep_text(struct trace *trace, struct trace_text text)
{
    trace->text_bytes += text.length + sizeof(struct note);
    trace_limit_names(trace, 0, trace->text_bytes + trace->name_arena.bytes);
    return memcpy(arena_alloc(&trace->arena, text.length + 1), text.data, text.length);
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
    trace_limit_names(trace, entry->index, trace->text_bytes + trace->name_arena.bytes);
    return entry->index;
}

void trace_replace_name(struct trace *trace, struct trace_text stand_in, struct trace_text name)
{
    struct trace_name *entry = map_get(&trace->names, stand_in.data, stand_in.length);

    if (entry) {
        entry->index = trace_name(trace, name);
        trace->has_replaced_names = true;
    }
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

    const char *kept = arena_strndup(&trace->detail_arena, arguments.data, arguments.length);
    return add_note(trace, (struct note){plain->category, kept, track})->index;
}

void trace_rename(struct trace *trace, const char **name, struct trace_text text)
{
    const bool same =
        *name && strlen(*name) == text.length && memcmp(*name, text.data, text.length) == 0;

    if (text.length > 0 && !same)
        *name = keep_text(trace, text);
}

static bool has_room(struct trace *trace)
{
    if (trace->held + trace->frames.count >= TRACE_SPAN_LIMIT)
        trace->over_limit = "100 million events";
    return !trace->over_limit;
}

/* `track` is NULL for a mark that lies on none. */
static void hold(struct trace *trace, span_list *list, const struct track *track, struct span span,
                 nanos duration)
{
    if (__builtin_add_overflow(span.start, track ? track->shift : 0, &span.start) ||
        span.start < -SPAN_TIME_LIMIT || duration < 0 || duration > SPAN_TIME_LIMIT - span.start) {
        trace->irregular[IRREGULAR_BAD_TIME]++;
    } else if (has_room(trace)) {
        trace->held++;
        *array_push(list) = span;
    }
}

void trace_add_span(struct trace *trace, struct track *track, struct span span)
{
    track->has_halves |= span.kind != SPAN_WHOLE;
    hold(trace, &track->spans, track, span, span.duration);
}

void trace_add_async(struct trace *trace, struct span half)
{
    hold(trace, &trace->async_halves, trace_note_of(trace, &half)->track, half, 0);
}

void trace_add_mark(struct trace *trace, struct span mark)
{
    trace->detail_bytes += sizeof mark;
    hold(trace, &trace->marks, trace_note_of(trace, &mark)->track, mark, 0);
}

void trace_add_frame(struct trace *trace, uint64_t number, nanos start, nanos end)
{
    if (start < -SPAN_TIME_LIMIT || end < start || end > SPAN_TIME_LIMIT)
        trace->irregular[IRREGULAR_BAD_TIME]++;
    else if (has_room(trace))
        *array_push(&trace->frames) =
            (struct trace_frame){number, start, end, nanos_max(start, trace->horizon)};
}

span_list *trace_list_at(struct trace *trace, size_t index)
{
    span_list *const others[] = {&trace->async_spans, &trace->async_halves, &trace->marks, NULL};

    return index < trace->tracks.count ? &trace->tracks.items[index]->spans
                                       : others[index - trace->tracks.count];
}

nanos trace_usual_frame(const struct trace *trace)
{
    const size_t count = trace->frames.count;
    double *durations = xcalloc(count, sizeof *durations);

    for (size_t i = 0; i < count; i++)
        durations[i] = (double)frame_duration(&trace->frames.items[i]);

    const nanos usual = count ? (nanos)percentile_of(durations, count, 0.5) : 0;
    free(durations);
    return usual;
}

const char *trace_track_name(const struct trace *trace, const struct track *track)
{
    /* uftrace names a thread as if it were a process of its own. */
    const struct trace_process *namesake = map_get_text(&trace->processes, track->id);
    const struct track *twin = namesake ? map_get_text(&namesake->tracks, track->id) : NULL;

    return track->name || !twin || twin->spans.count > 0 ? track->name : twin->name;
}
