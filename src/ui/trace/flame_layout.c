#include "ui/trace/flame_layout.h"

enum {
    ASYNC_LINE_LIMIT = 64 /* what fits on none of them is drawn over the last */
};

static void add_to_line(struct flame_layout *layout, size_t depth, size_t index)
{
    const size_t last = layout->sections.count - 1;
    struct flame_section *section = &layout->sections.items[last];

    if (depth == section->depth) {
        *array_push(&layout->lines) = (struct flame_line){last};
        section->depth++;
    }
    *array_push(&layout->lines.items[section->heading + 1 + depth].spans) = (uint32_t)index;
}

static void lay_out_nested(struct flame_layout *layout, const span_list *spans)
{
    struct nesting nesting = {0};

    for (size_t i = 0; i < spans->count; i++) {
        nesting_enter(&nesting, &spans->items[i]);
        add_to_line(layout, nesting.levels.count - 1, i);
    }
    array_free(&nesting.levels);
}

static void lay_out_async(struct flame_layout *layout, const span_list *spans)
{
    nanos ends[ASYNC_LINE_LIMIT] = {0};
    size_t used = 0;

    for (size_t i = 0; i < spans->count; i++) {
        size_t line = 0;

        while (line < used && line + 1 < ASYNC_LINE_LIMIT && ends[line] > spans->items[i].start)
            line++;
        used += line == used;
        ends[line] = span_end(&spans->items[i]);
        add_to_line(layout, line, i);
    }
}

static void add_section(struct flame_layout *layout, const struct track *track,
                        const span_list *spans, const uint32_t *labels)
{
    if (spans->count == 0)
        return;
    *array_push(&layout->sections) =
        (struct flame_section){track, spans, labels, layout->lines.count};
    *array_push(&layout->lines) = (struct flame_line){layout->sections.count - 1};
    (track ? lay_out_nested : lay_out_async)(layout, spans);
}

static int compare_tracks(const void *left, const void *right)
{
    const struct track *a = *(struct track *const *)left, *b = *(struct track *const *)right;
    const int64_t keys[][2] = {
        {a->process->sort_index, b->process->sort_index},
        {a->process->index, b->process->index},
        {a->sort_index, b->sort_index},
        {a->index, b->index},
    };

    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

void flame_layout_make(struct flame_layout *layout, const struct trace *trace,
                       const struct scopes *scopes)
{
    const size_t count = trace->tracks.count;
    const struct track **tracks = xcalloc(count, sizeof *tracks);

    *layout = (struct flame_layout){0};
    for (size_t i = 0; i < count; i++)
        tracks[i] = trace->tracks.items[i];
    qsort(tracks, count, sizeof *tracks, compare_tracks);
    for (size_t i = 0; i < count; i++)
        add_section(layout, tracks[i], &tracks[i]->spans, scopes->labels[tracks[i]->index]);
    add_section(layout, NULL, &trace->async_spans, scopes->labels[count]);
    free(tracks);
}

void flame_layout_free(struct flame_layout *layout)
{
    for (size_t i = 0; i < layout->lines.count; i++)
        array_free(&layout->lines.items[i].spans);
    array_free(&layout->lines);
    array_free(&layout->sections);
}

const struct span *flame_span_on(const struct flame_layout *layout, size_t line, size_t position)
{
    const uint32_t index = layout->lines.items[line].spans.items[position];

    return &flame_section_at(layout, line)->spans->items[index];
}

size_t flame_count_started(const struct flame_layout *layout, size_t line, nanos time)
{
    size_t low = 0, high = layout->lines.items[line].spans.count;

    while (low < high) {
        const size_t middle = low + (high - low) / 2;

        if (flame_span_on(layout, line, middle)->start <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int compare_indices(const void *left, const void *right)
{
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

    return (a > b) - (a < b);
}

const uint32_t *flame_find_on_line(const struct flame_line *line, uint32_t index)
{
    return bsearch(&index, line->spans.items, line->spans.count, sizeof index, compare_indices);
}
