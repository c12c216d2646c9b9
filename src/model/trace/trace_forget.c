/* Lets the oldest part of a growing trace go. */
#include "model/trace/trace.h"

enum {
    SPARED_FRAME_LIMIT = 16,
    SPANS_FOR_EACH_FRAME = 40, /* the number of frames that are kept goes with that of spans */
    SAMPLE_LIMIT = 1 << 15,    /* spans that are looked at to choose the horizon */
};

struct spared_frame {
    struct trace_frame *frame;
    size_t spans;
};

struct sieve {
    nanos horizon;
    size_t ties; /* spans at the horizon that may stay, or a clock that stands still keeps all */
    bool spare_open; /* unless so many are open that they cannot all be kept */
    struct spared_frame spared[SPARED_FRAME_LIMIT + 1]; /* the slowest first */
    size_t spared_count;
};

/* Spans are let go in the order of this time. */
static nanos freshness(const struct sieve *sieve, const struct span *span)
{
    if (span->kind == SPAN_BEGIN && sieve->spare_open)
        return NEVER;
    return span_reach(span);
}

static nanos choose_horizon(struct trace *trace, const struct sieve *sieve, size_t count)
{
    const size_t stride = trace->held / SAMPLE_LIMIT + 1;
    ARRAY(nanos) sample = {0};
    const span_list *list;
    size_t at = 0;

    array_reserve(&sample, SAMPLE_LIMIT);
    for (size_t i = 0; (list = trace_list_at(trace, i)); i++, at -= list->count)
        for (; at < list->count; at += stride)
            *array_push(&sample) = freshness(sieve, &list->items[at]);
    qsort(sample.items, sample.count, sizeof *sample.items, nanos_compare);

    const nanos horizon =
        sample.items[sample.count - 1 - size_min(count / stride, sample.count - 1)];
    array_free(&sample);
    return horizon == NEVER ? trace->last : horizon;
}

static void nominate(struct sieve *sieve, struct trace_frame *frame)
{
    size_t place = sieve->spared_count;

    for (; place > 0 && frame_duration(sieve->spared[place - 1].frame) < frame_duration(frame);
         place--)
        sieve->spared[place] = sieve->spared[place - 1];
    sieve->spared[place] = (struct spared_frame){frame};
    sieve->spared_count = size_min(sieve->spared_count + 1, SPARED_FRAME_LIMIT);
}

/* The slowest of the spared frames that the span reaches into, or NULL. */
static struct spared_frame *spared_frame_of(struct sieve *sieve, const struct span *span)
{
    for (size_t i = 0; i < sieve->spared_count; i++)
        if (span->start <= sieve->spared[i].frame->end &&
            freshness(sieve, span) >= sieve->spared[i].frame->start)
            return &sieve->spared[i];
    return NULL;
}

/* The slowest frame, and the next that are slow, as far as their spans fit in `room`. */
static void choose_spared(struct trace *trace, struct sieve *sieve, size_t room)
{
    const nanos usual = trace_usual_frame(trace);
    const span_list *list;
    size_t fitting = 0;

    for (size_t i = 0; i < trace->frames.count; i++)
        if (frame_is_held(&trace->frames.items[i]) &&
            trace->frames.items[i].start <= sieve->horizon)
            nominate(sieve, &trace->frames.items[i]);
    while (sieve->spared_count > 1 &&
           !frame_is_slow(sieve->spared[sieve->spared_count - 1].frame, usual))
        sieve->spared_count--;
    for (size_t i = 0; sieve->spared_count > 0 && (list = trace_list_at(trace, i)); i++) {
        for (size_t j = 0; j < list->count; j++) {
            const bool is_old = freshness(sieve, &list->items[j]) <= sieve->horizon;
            struct spared_frame *spared = is_old ? spared_frame_of(sieve, &list->items[j]) : NULL;

            if (spared)
                spared->spans++;
        }
    }
    for (size_t i = 0; i < sieve->spared_count; i++) {
        if (sieve->spared[i].spans <= room) {
            room -= sieve->spared[i].spans;
            sieve->spared[fitting++] = sieve->spared[i];
        }
    }
    sieve->spared_count = fitting;
}

static void sift(struct trace *trace, struct sieve *sieve, span_list *list)
{
    size_t kept = 0;

    for (size_t i = 0; i < list->count; i++) {
        const nanos fresh = freshness(sieve, &list->items[i]);
        const bool tied = fresh == sieve->horizon && sieve->ties > 0;

        sieve->ties -= tied;
        if (fresh > sieve->horizon || tied || spared_frame_of(sieve, &list->items[i]))
            list->items[kept++] = list->items[i];
    }
    trace->forgotten += list->count - kept;
    trace->held -= list->count - kept;
    list->count = kept;
    if (kept < list->capacity / 4)
        list->items = xreallocarray(list->items, list->capacity = kept + 1, sizeof *list->items);
}

static void mark_frames(struct trace *trace, const struct sieve *sieve)
{
    for (size_t i = 0; i < trace->frames.count; i++) {
        struct trace_frame *frame = &trace->frames.items[i];
        bool is_spared = false;

        for (size_t j = 0; j < sieve->spared_count; j++)
            is_spared |= sieve->spared[j].frame == frame;
        if (!is_spared)
            frame->held_from = nanos_max(frame->held_from, sieve->horizon);
    }
}

/* Enters the names that are still in use into a new table. */
static void forget_names(struct trace *trace)
{
    struct trace old = {.names = trace->names, .name_arena = trace->name_arena};
    uint32_t *renumbered = xcalloc(old.names.count, sizeof *renumbered);
    span_list *list;

    trace->names = (struct map){0};
    trace->name_arena = (struct arena){0};
    trace->name_era++;
    trace_name(trace, trace_text_of(trace_name_at(&old, TRACE_NAMELESS)));
    for (size_t i = 0; (list = trace_list_at(trace, i)); i++) {
        for (size_t j = 0; j < list->count; j++) {
            uint32_t *name = &list->items[j].name;

            if (!renumbered[*name])
                renumbered[*name] = trace_name(trace, trace_text_of(trace_name_at(&old, *name)));
            *name = renumbered[*name];
        }
    }
    free(renumbered);
    trace_free(&old);
}

/* Notes without arguments belong to their tracks, and stay. */
static void forget_arguments(struct trace *trace)
{
    struct trace old = {.detail_arena = trace->detail_arena};
    const size_t budget = trace->detail_budget;
    span_list *list;

    old.notes = trace->notes;
    memset(&trace->notes, 0, sizeof trace->notes);
    for (size_t i = 0; i < old.notes.count; i++) {
        if (!old.notes.items[i]->arguments) {
            old.notes.items[i]->index = (uint32_t)trace->notes.count;
            *array_push(&trace->notes) = old.notes.items[i];
        }
    }
    trace->detail_arena = (struct arena){0};
    trace->detail_bytes = trace->marks.count * sizeof(struct span);
    trace->detail_budget = SIZE_MAX;
    for (size_t i = 0; (list = trace_list_at(trace, i)); i++) {
        for (size_t j = 0; j < list->count; j++) {
            const struct note *note = trace_note_of(&old, &list->items[j]);

            span_set_note(&list->items[j],
                          note->arguments
                              ? trace_note(trace, trace->tracks.items[note->track->index],
                                           trace_text_of(note->category),
                                           trace_text_of(note->arguments))
                              : note->index);
        }
    }
    trace->detail_budget = budget;
    trace_free(&old);
}

/* For a settled trace that holds more than `count`. */
static void forget(struct trace *trace, size_t count)
{
    struct sieve sieve = {
        .ties = count / 4,
        .spare_open = trace->irregular[IRREGULAR_UNCLOSED] + trace->async_halves.count < count / 2,
    };
    span_list *list;

    sieve.horizon = choose_horizon(trace, &sieve, count);
    choose_spared(trace, &sieve, count / 2);
    for (size_t i = 0; (list = trace_list_at(trace, i)); i++)
        sift(trace, &sieve, list);
    mark_frames(trace, &sieve);
    if (trace->is_live || trace->frames.count > 0)
        trace->horizon = nanos_max(trace->horizon, sieve.horizon);
    forget_names(trace);
    if (trace->detail_bytes > 0)
        forget_arguments(trace);
}

static void forget_frames(struct trace *trace, size_t count)
{
    const size_t surplus = trace->frames.count - size_min(trace->frames.count, count);

    if (surplus == 0)
        return;
    trace->frames.count -= surplus;
    memmove(trace->frames.items, trace->frames.items + surplus,
            trace->frames.count * sizeof *trace->frames.items);
}

void trace_keep_newest(struct trace *trace, size_t count)
{
    trace_settle(trace);
    if (trace->held <= count)
        return;
    forget_frames(trace, count / SPANS_FOR_EACH_FRAME + 1);
    forget(trace, count);
    trace_settle(trace);
}

static bool is_crowded(const struct trace *trace)
{
    return trace->names.count > TRACE_NAME_LIMIT / 4 ||
           trace->name_arena.bytes > TRACE_TEXT_LIMIT / 8 ||
           (trace->detail_budget > 0 && !trace_wants_details(trace));
}

void trace_make_room(struct trace *trace, size_t count)
{
    if (trace->frames.count > 2 * (count / SPANS_FOR_EACH_FRAME))
        forget_frames(trace, count / SPANS_FOR_EACH_FRAME);
    if (trace->held <= 2 * count && !is_crowded(trace))
        return;
    trace_settle(trace);
    if (trace->held > 0)
        forget(trace, size_min(count, trace->held / 2));
    else
        forget_names(trace);
}
