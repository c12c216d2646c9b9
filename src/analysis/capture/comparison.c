#include "analysis/capture/comparison.h"

static bool is_comparable(const struct comparison *comparison, const char *name)
{
    return !isnan(figures_value(comparison->before.figures, name)) &&
           !isnan(figures_value(comparison->after.figures, name));
}

static void add_row(struct comparison *comparison, const struct figure *figure)
{
    static const struct figure absent = {.value = NAN, .samples = NAN};
    const struct figure *before = figures_find(comparison->before.figures, figure->name);
    const struct figure *after = figures_find(comparison->after.figures, figure->name);

    before = before ? before : &absent;
    after = after ? after : &absent;
    if (!((before->flags | after->flags) & (FIGURE_VERSION_1 | FIGURE_ADDED)))
        return;

    const double delta = after->value - before->value;
    *arena_push(&comparison->arena, &comparison->rows) = (struct comparison_row){
        .figure = after->resolution > figure->resolution ? after : figure,
        .flags = before->flags | after->flags,
        .before = before->value,
        .after = after->value,
        .delta = delta,
        .percent = before->value != 0 ? delta / fabs(before->value) * 100 : NAN,
        .samples = fmin(before->samples, after->samples),
        .superseded = is_comparable(comparison, figure->preferred),
    };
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
