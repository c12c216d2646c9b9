#include "analysis/capture/comparison.h"

#include "base/text.h"

#define LENGTH_SLACK 0.05

static bool is_comparable(const struct comparison *comparison, const char *name)
{
    return !isnan(figures_value(comparison->before.figures, name)) &&
           !isnan(figures_value(comparison->after.figures, name));
}

/* One side's figure as it can be set beside the other's. */
static struct figure side_of(const struct figures *own, const struct figures *other,
                             const char *name)
{
    const struct figure *found = figures_find(own, name);
    struct figure figure = found ? *found : (struct figure){.value = NAN, .alone = NAN};

    if (figure_value_beside(&figure, other) != figure.value) {
        figure.value = figure.alone;
        figure.part_count = 0;
    }
    return figure;
}

static bool shows_a_server(const struct frame *frame)
{
    for (size_t i = 0; i < frame->stages.count; i++)
        if (!source_is_machine(frame->stages.items[i].source))
            return true;
    return false;
}

static bool are_of_a_server(const struct frame *before, const struct frame *after)
{
    return before && after && before->services.count + after->services.count == 0 &&
           (shows_a_server(before) || shows_a_server(after));
}

static bool watched_it(const struct comparand *side, const struct figure *figure)
{
    const char *selection = json_text(json_member(side->document, "processes"), "selection");

    return figures_find(side->figures, figure->name) && !text_equal(selection, "busiest");
}

/* With no process watched, a capture holds the busiest, which say nothing of a server. */
static bool is_of_a_bystander(const struct comparison *comparison, const struct figure *figure)
{
    return figure->pid > 0 && are_of_a_server(comparison->before.frame, comparison->after.frame) &&
           !watched_it(&comparison->before, figure) && !watched_it(&comparison->after, figure);
}

static void add_row(struct comparison *comparison, const struct figure *figure)
{
    const struct figures *old = comparison->before.figures, *new = comparison->after.figures;
    const struct figure before = side_of(old, new, figure->name);
    const struct figure after = side_of(new, old, figure->name);
    const double delta = after.value - before.value;
    struct comparison_row row = {
        .figure = figure,
        .flags = before.flags | after.flags,
        .before = before.value,
        .after = after.value,
        .delta = delta,
        .percent = before.value != 0 ? delta / fabs(before.value) * 100 : NAN,
    };

    if (!(row.flags & (FIGURE_VERSION_1 | FIGURE_ADDED | FIGURE_JUDGED)))
        return;
    if ((row.flags & FIGURE_OBSERVER) || is_comparable(comparison, figure->preferred))
        row.flags &= ~(unsigned)FIGURE_JUDGED;
    if (is_of_a_bystander(comparison, figure))
        row.flags &= ~(unsigned)(FIGURE_JUDGED | FIGURE_PRESENCE);
    comparison_judge(comparison, &row, &before, &after);
    *arena_push(&comparison->arena, &comparison->rows) = row;
}

static int by_name(const void *left, const void *right)
{
    const struct comparison_row *a = left, *b = right;

    return strcmp(a->figure->name, b->figure->name);
}

void comparison_make(struct comparison *comparison, const struct comparand *before,
                     const struct comparand *after)
{
    *comparison = (struct comparison){.before = *before, .after = *after};
    for (size_t i = 0; i < before->figures->by_name.count; i++)
        add_row(comparison, map_at(&before->figures->by_name, i));
    for (size_t i = 0; i < after->figures->by_name.count; i++) {
        const struct figure *figure = map_at(&after->figures->by_name, i);

        if (!figures_find(before->figures, figure->name))
            add_row(comparison, figure);
    }
    if (comparison->rows.count > 0)
        qsort(comparison->rows.items, comparison->rows.count, sizeof *comparison->rows.items,
              by_name);
    comparison_find_circumstances(comparison);
    comparison_find_placement(comparison);
}

void comparison_free(struct comparison *comparison)
{
    arena_free(&comparison->arena);
}

const char *comparison_row_verdict(const struct comparison_row *row)
{
    static const char *const words[] = {
        [CHANGE_CLEAR] = "changed",
        [CHANGE_UNSTEADY] = "unsteady",
        [CHANGE_NOISE_UNKNOWN] = "noise unknown",
        [CHANGE_WITHIN_NOISE] = "within noise",
        [CHANGE_UNJUDGED] = NULL,
        [CHANGE_NO_DATA] = NULL,
    };
    const enum direction direction = row->figure->direction;

    if (row->significance != CHANGE_CLEAR || direction == DIRECTION_UNKNOWN)
        return words[row->significance];
    return (row->delta < 0) == (direction == LOWER_IS_BETTER) ? "better" : "worse";
}

bool comparison_has_equal_lengths(const struct comparison *comparison)
{
    const double before = comparison->before.figures->seconds;

    return fabs(comparison->after.figures->seconds - before) <= LENGTH_SLACK * before;
}
