#include "ui/trace/flame.h"

#include <math.h>

enum {
    SHORTEST_VIEW = 10, /* nanoseconds */
    LEGIBLE_SHARE = 12, /* a call under this part of the view is zoomed in on */
};

/* A call, in the order in which those of a scope are stepped through. */
struct call {
    nanos start;
    size_t section;
    uint32_t index;
};

void flame_free(struct flame *flame)
{
    flame_layout_free(&flame->layout);
    *flame = (struct flame){0};
}

static uint32_t track_number(const struct flame_section *section)
{
    return section->track ? section->track->index : UINT32_MAX;
}

static void select_call(struct flame *flame, const struct flame_section *section, uint32_t index)
{
    flame->cursor = section->heading + 1;
    while (!flame_find_on_line(&flame->layout.lines.items[flame->cursor], index))
        flame->cursor++;
    flame->has_call = true;
    flame->call = index;
    flame->call_copy = section->spans->items[index];
    flame->call_track = track_number(section);
}

static void find_call_again(struct flame *flame)
{
    const struct span old = flame->call_copy;

    flame->has_call = false;
    for (size_t i = 0; i < flame->layout.sections.count; i++) {
        const struct flame_section *section = &flame->layout.sections.items[i];

        if (track_number(section) != flame->call_track)
            continue;
        for (uint32_t j = 0; j < section->spans->count && !flame->has_call; j++)
            if (section->spans->items[j].start == old.start &&
                (section->spans->items[j].duration == old.duration || old.kind == SPAN_BEGIN))
                select_call(flame, section, j);
    }
}

static nanos whole_length(const struct flame *flame)
{
    return nanos_max(flame->trace->last - flame->trace->first, SHORTEST_VIEW);
}

static nanos clamp(nanos value, nanos least, nanos most)
{
    return value < least ? least : value > most ? most : value;
}

void flame_show(struct flame *flame, nanos from, nanos length)
{
    const nanos first = flame->trace->first, whole = whole_length(flame);

    flame->length = clamp(length, SHORTEST_VIEW, whole);
    flame->from = clamp(from, first, first + (whole - flame->length));
    flame->pinned = false;
}

void flame_show_all(struct flame *flame)
{
    flame_show(flame, flame->trace->first, INT64_MAX);
}

void flame_pin(struct flame *flame, nanos length)
{
    flame_show(flame, INT64_MAX, length);
    flame->pinned = true;
    flame->pinned_length = length;
}

void flame_set_trace(struct flame *flame, const struct trace *trace, const struct scopes *scopes)
{
    const bool was_empty = flame->layout.lines.count == 0;

    flame_layout_free(&flame->layout);
    flame->trace = trace;
    flame_layout_make(&flame->layout, trace, scopes);
    if (was_empty || trace->first < flame->origin)
        flame->origin = trace->first;
    if (flame->cursor >= flame->layout.lines.count)
        flame->cursor = 0;
    if (flame->has_call)
        find_call_again(flame);
    if (flame->pinned)
        flame_pin(flame, flame->pinned_length);
    else
        flame_show(flame, flame->from, was_empty ? INT64_MAX : flame->length);
}

const struct span *flame_call(const struct flame *flame)
{
    return flame->has_call ? &flame->call_copy : NULL;
}

/* The middle of what shows of the selected call, or else of the view. */
static nanos point_of_interest(const struct flame *flame)
{
    const struct span *call = flame_call(flame);
    nanos from = flame->from, to = from + flame->length;

    if (call && call->start <= to && span_end(call) >= from) {
        from = clamp(call->start, from, to);
        to = clamp(span_end(call), from, to);
    }
    return from + (to - from) / 2;
}

/* Far from zero a double cannot hold a time, so only lengths are scaled. */
static nanos scaled(const struct flame *flame, nanos length, double factor)
{
    const double most = (double)whole_length(flame), result = (double)length * factor;

    return fabs(result) < most ? llround(result) : whole_length(flame) * (result < 0 ? -1 : 1);
}

static void show_beside(struct flame *flame, nanos time, nanos offset, nanos length)
{
    const nanos first = flame->trace->first;

    flame_show(flame, time + clamp(offset, first - time, first - time + whole_length(flame)),
               length);
}

void flame_zoom(struct flame *flame, double factor)
{
    const nanos fixed = point_of_interest(flame), length = scaled(flame, flame->length, factor);

    if (flame->pinned)
        flame_pin(flame, clamp(length, SHORTEST_VIEW, INT64_MAX));
    else if (factor > 1 || flame->length > SHORTEST_VIEW)
        show_beside(flame, fixed, scaled(flame, flame->from - fixed, factor), length);
}

void flame_pan(struct flame *flame, double screens)
{
    show_beside(flame, flame->from, scaled(flame, flame->length, screens), flame->length);
}

/* Keeps the scale and the place if the call can be seen whole, and read, as they are. */
static void reveal_call(struct flame *flame)
{
    const struct span *call = flame_call(flame);
    const bool fits =
        call->duration <= flame->length && call->duration >= flame->length / LEGIBLE_SHARE;
    const nanos length =
        fits || call->duration == 0 ? flame->length : scaled(flame, call->duration, 2);

    flame->pinned = false;
    if (!fits || call->start < flame->from || span_end(call) > flame->from + flame->length)
        show_beside(flame, call->start, (call->duration - length) / 2, length);
}

static nanos distance(const struct span *span, nanos time)
{
    return llabs(time - clamp(time, span->start, span_end(span)));
}

static void select_position(struct flame *flame, size_t position)
{
    select_call(flame, flame_section_at(&flame->layout, flame->cursor),
                flame->layout.lines.items[flame->cursor].spans.items[position]);
}

static void select_nearest(struct flame *flame, nanos time)
{
    const struct flame_layout *layout = &flame->layout;
    const size_t line = flame->cursor, count = layout->lines.items[line].spans.count;
    size_t position = flame_count_started(layout, line, time);

    if (position == count ||
        (position > 0 && distance(flame_span_on(layout, line, position - 1), time) <=
                             distance(flame_span_on(layout, line, position), time)))
        position--;
    select_position(flame, position);
}

void flame_move(struct flame *flame, long lines)
{
    const nanos time = point_of_interest(flame);
    const long last = (long)flame->layout.lines.count - 1;

    if (last < 0)
        return;
    flame->cursor = (size_t)clamp((long)flame->cursor + (flame->has_call ? lines : 0), 1, last);
    if (flame->layout.lines.items[flame->cursor].spans.count == 0)
        flame->cursor = lines < 0 ? flame->cursor - 1 : flame->cursor + 1;
    select_nearest(flame, time);
}

bool flame_step_along(struct flame *flame, int direction)
{
    if (!flame->has_call) {
        flame_move(flame, 0);
        return flame->has_call;
    }
    const struct flame_line *line = &flame->layout.lines.items[flame->cursor];
    const size_t position =
        (size_t)(flame_find_on_line(line, flame->call) - line->spans.items + direction);
    if (position >= line->spans.count)
        return false;
    select_position(flame, position);
    reveal_call(flame);
    return true;
}

static bool comes_before(const struct call *a, const struct call *b)
{
    if (a->start != b->start)
        return a->start < b->start;
    return a->section != b->section ? a->section < b->section : a->index < b->index;
}

/* Moves `call` on, in the order of storage, until it is one of the scope's. */
static bool next_call(const struct flame *flame, const struct scope_row *scope, struct call *call)
{
    for (; call->section < flame->layout.sections.count; call->section++, call->index = 0) {
        const struct flame_section *section = &flame->layout.sections.items[call->section];

        for (; call->index < section->spans->count; call->index++) {
            if (flame_span_is_of(section, call->index, scope)) {
                call->start = section->spans->items[call->index].start;
                return true;
            }
        }
    }
    return false;
}

static struct call selected_call(const struct flame *flame)
{
    return (struct call){flame->call_copy.start, flame->layout.lines.items[flame->cursor].section,
                         flame->call};
}

static bool go_to_next(struct flame *flame, const struct scope_row *scope, struct call from,
                       bool forwards)
{
    struct call best = {0};
    bool found = false;

    for (struct call call = {0}; next_call(flame, scope, &call); call.index++) {
        if (forwards ? comes_before(&from, &call) && (!found || comes_before(&call, &best))
                     : comes_before(&call, &from) && (!found || comes_before(&best, &call))) {
            best = call;
            found = true;
        }
    }
    if (found) {
        select_call(flame, &flame->layout.sections.items[best.section], best.index);
        reveal_call(flame);
    }
    return found;
}

bool flame_step_through(struct flame *flame, const struct scope_row *scope, int direction)
{
    const bool forwards = direction > 0;
    const struct call edge = {forwards ? flame->from - 1 : flame->from + flame->length + 1};
    const struct call end = {forwards ? INT64_MIN : INT64_MAX};

    if (flame_call_is_of(flame, scope))
        return go_to_next(flame, scope, selected_call(flame), forwards) ||
               !go_to_next(flame, scope, end, forwards);
    return go_to_next(flame, scope, flame->pinned ? edge : end, forwards) ||
           go_to_next(flame, scope, end, forwards);
}

void flame_select_slowest(struct flame *flame, const struct scope_row *scope,
                          struct scope_request among)
{
    struct call best = {0};
    nanos longest = -1;

    for (struct call call = {0}; next_call(flame, scope, &call); call.index++) {
        const struct span *span =
            &flame->layout.sections.items[call.section].spans->items[call.index];

        if (span->duration > longest && scope_request_takes(&among, flame->trace, span)) {
            best = call;
            longest = span->duration;
        }
    }
    if (longest >= 0) {
        select_call(flame, &flame->layout.sections.items[best.section], best.index);
        reveal_call(flame);
    }
}

bool flame_call_is_of(const struct flame *flame, const struct scope_row *scope)
{
    return flame->has_call &&
           flame_span_is_of(flame_section_at(&flame->layout, flame->cursor), flame->call, scope);
}

size_t flame_call_number(const struct flame *flame, const struct scope_row *scope, size_t *count)
{
    const struct call selected = selected_call(flame);
    size_t number = 1;

    *count = 0;
    for (struct call call = {0}; next_call(flame, scope, &call); call.index++, ++*count)
        number += comes_before(&call, &selected);
    return number;
}
