/* A trace's spans set out on lines: for each thread a heading, and a line for each depth. */
#pragma once

#include "analysis/trace/scopes.h"

/* A thread, or all the async spans. */
struct flame_section {
    const struct track *track; /* NULL for the async spans */
    const span_list *spans;
    const uint32_t *labels;
    size_t heading; /* its first line; those of its spans follow */
    size_t depth;
};

struct flame_line {
    size_t section;
    ARRAY(uint32_t) spans; /* indices, in order of start; none for a heading */
};

struct flame_layout {
    ARRAY(struct flame_section) sections;
    ARRAY(struct flame_line) lines;
};

/* Borrows both. The scopes must be labelled. */
void flame_layout_make(struct flame_layout *layout, const struct trace *trace,
                       const struct scopes *scopes);
void flame_layout_free(struct flame_layout *layout);

static inline const struct flame_section *flame_section_at(const struct flame_layout *layout,
                                                           size_t line)
{
    return &layout->sections.items[layout->lines.items[line].section];
}

static inline bool flame_span_is_of(const struct flame_section *section, size_t index,
                                    const struct scope_row *scope)
{
    return scope && section->labels[index] == scope->label && scope->async == !section->track &&
           section->spans->items[index].kind == SPAN_WHOLE;
}

/* How many of the line's spans start at or before `time`. */
size_t flame_count_started(const struct flame_layout *layout, size_t line, nanos time);
/* `position` counts along the line. */
const struct span *flame_span_on(const struct flame_layout *layout, size_t line, size_t position);
/* Where the span of that index is on the line, which must be no heading; or NULL. */
const uint32_t *flame_find_on_line(const struct flame_line *line, uint32_t index);
