/* A trace that stands still, for the screen or for saving, while the original goes on growing. */
#include "model/trace/trace.h"

#define COPY_ITEMS(to, from)                                                                       \
    do {                                                                                           \
        array_reserve(to, (from)->count);                                                          \
        if (((to)->count = (from)->count) > 0)                                                     \
            memcpy((to)->items, (from)->items, (from)->count * sizeof *(from)->items);             \
    } while (0)

static struct trace_text key_at(const struct map *map, size_t index)
{
    return (struct trace_text){map->entries[index].key, map->entries[index].length};
}

static void copy_names(struct trace *copy, const struct trace *trace)
{
    for (size_t i = 1; i < trace->names.count; i++) {
        trace_name(copy, key_at(&trace->names, i));
        ((struct trace_name *)map_at(&copy->names, i))->index =
            ((const struct trace_name *)map_at(&trace->names, i))->index;
    }
    copy->has_replaced_names = trace->has_replaced_names;
}

static void copy_process(struct trace *copy, const struct trace *trace, size_t index)
{
    const struct trace_process *original = map_at(&trace->processes, index);
    struct trace_process *process = trace_process(copy, key_at(&trace->processes, index));

    process->name = arena_strdup(&copy->arena, original->name);
    process->sort_index = original->sort_index;
}

static void copy_track(struct trace *copy, const struct track *original)
{
    struct track *track = arena_alloc(&copy->arena, sizeof *track);

    *track = *original;
    track->process = map_at(&copy->processes, original->process->index);
    track->id = arena_strdup(&copy->arena, original->id);
    track->name = arena_strdup(&copy->arena, original->name);
    track->notes = (struct map){0};
    track->spans = (span_list){0};
    COPY_ITEMS(&track->spans, &original->spans);
    if (!map_get_text(&track->process->tracks, track->id))
        map_put_text(&track->process->tracks, track->id, track);
    *array_push(&copy->tracks) = track;
}

static void copy_note(struct trace *copy, const struct note *original)
{
    struct note *note = arena_alloc(&copy->arena, sizeof *note);

    *note = (struct note){*original->category ? arena_strdup(&copy->arena, original->category) : "",
                          arena_strdup(&copy->arena, original->arguments),
                          copy->tracks.items[original->track->index], original->index};
    *array_push(&copy->notes) = note;
}

void trace_copy(struct trace *copy, const struct trace *trace)
{
    trace_init(copy, SIZE_MAX);
    copy_names(copy, trace);
    for (size_t i = 0; i < trace->processes.count; i++)
        copy_process(copy, trace, i);
    for (size_t i = 0; i < trace->tracks.count; i++)
        copy_track(copy, trace->tracks.items[i]);
    for (size_t i = 1; i < trace->notes.count; i++)
        copy_note(copy, trace->notes.items[i]);
    COPY_ITEMS(&copy->async_halves, &trace->async_halves);
    COPY_ITEMS(&copy->async_spans, &trace->async_spans);
    COPY_ITEMS(&copy->marks, &trace->marks);
    COPY_ITEMS(&copy->frames, &trace->frames);
    memcpy(copy->irregular, trace->irregular, sizeof copy->irregular);
    copy->format = trace->format;
    copy->is_live = trace->is_live;
    copy->category_is_path = trace->category_is_path;
    copy->events = trace->events;
    copy->forgotten = trace->forgotten;
    copy->horizon = trace->horizon;
    copy->abandoned = trace->abandoned;
    copy->ending = trace->ending;
    copy->first = trace->first;
    copy->last = trace->last;
    copy->held = trace->held;
}
