#include "analysis/capture/comparison_highlights.h"

#define SMALLEST_CHANGE_PERCENT 1.0

enum significance comparison_row_significance(const struct comparison_row *row)
{
    if (isnan(row->delta))
        return CHANGE_UNKNOWN;
    if (row->delta == 0 || fabs(row->percent) < SMALLEST_CHANGE_PERCENT)
        return CHANGE_NONE;
    return fabs(row->delta) < row->figure->resolution ? CHANGE_WITHIN_RESOLUTION : CHANGE_CLEAR;
}

const char *comparison_row_verdict(const struct comparison_row *row)
{
    const enum direction direction = row->figure->direction;

    if (comparison_row_significance(row) != CHANGE_CLEAR || direction == DIRECTION_UNKNOWN)
        return NULL;
    return (row->delta < 0) == (direction == LOWER_IS_BETTER) ? "better" : "worse";
}

/* A percentile needs enough samples for one of them to lie beyond it. */
bool comparison_row_has_few_samples(const struct comparison_row *row)
{
    const enum statistic statistic = row->figure->statistic;

    return row->samples < (statistic == STATISTIC_P99 ? 100 : statistic == STATISTIC_P95 ? 20 : 10);
}

/*
 * By ratio, so that a fall to a tenth is as large as a tenfold rise. A change to or from zero is
 * larger than any other.
 */
static double size_of(const struct comparison_row *row)
{
    if (!(fabs(row->delta) > 0))
        return 0;
    return row->before * row->after > 0 ? fabs(log(row->after / row->before)) : INFINITY;
}

static int largest_first(const void *left, const void *right)
{
    const struct comparison_row *a = *(const struct comparison_row *const *)left;
    const struct comparison_row *b = *(const struct comparison_row *const *)right;
    const int order = (int)comparison_row_significance(a) - (int)comparison_row_significance(b);

    if (order != 0)
        return order;
    if (size_of(a) != size_of(b))
        return size_of(a) > size_of(b) ? -1 : 1;
    return strcmp(a->figure->name, b->figure->name);
}

static bool is_candidate(const struct comparison_row *row, bool all, const char *filter)
{
    if (filter && !strcasestr(row->figure->name, filter))
        return false;
    if (all)
        return !isnan(row->before) || !isnan(row->after);
    return !row->superseded && row->figure->statistic != STATISTIC_COUNT && !isnan(row->delta) &&
           !figure_finding_kind(row->figure);
}

/* Whether the two are statistics of one distribution. */
static bool are_siblings(const struct figure *a, const struct figure *b)
{
    if (a->statistic == STATISTIC_NONE || b->statistic == STATISTIC_NONE)
        return false;

    const size_t length = strlen(a->name) - strlen(statistic_names[a->statistic]);
    return length == strlen(b->name) - strlen(statistic_names[b->statistic]) &&
           memcmp(a->name, b->name, length) == 0;
}

/* Of the first `count` rows. Many different things say more than many statistics of one. */
static void choose_among(const struct comparison_row *const *rows, size_t count, bool *chosen)
{
    const struct figure *taken[HIGHLIGHT_LIMIT];
    size_t taken_count = 0;

    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < count && taken_count < HIGHLIGHT_LIMIT; i++) {
            bool wanted = !chosen[i];

            for (size_t k = 0; pass == 0 && k < taken_count; k++)
                wanted = wanted && !are_siblings(rows[i]->figure, taken[k]);
            if (wanted) {
                chosen[i] = true;
                taken[taken_count++] = rows[i]->figure;
            }
        }
    }
    for (size_t i = 0; i < count; i++)
        chosen[i] |= (rows[i]->flags & FIGURE_HEADLINE) != 0;
}

static size_t count_of(const struct highlights *highlights, enum significance significance)
{
    size_t count = 0;

    for (size_t i = 0; i < highlights->rows.count; i++)
        count += comparison_row_significance(highlights->rows.items[i]) == significance;
    return count;
}

/* Changes that may be noise are shown only when there is no other. */
static void narrow(struct highlights *highlights)
{
    const size_t eligible =
        highlights->changed ? highlights->changed : count_of(highlights, CHANGE_WITHIN_RESOLUTION);
    bool *chosen = xcalloc(eligible, sizeof *chosen);
    size_t kept = 0;

    choose_among(highlights->rows.items, eligible, chosen);
    for (size_t i = 0; i < eligible; i++)
        if (chosen[i])
            highlights->rows.items[kept++] = highlights->rows.items[i];
    highlights->rows.count = kept;
    highlights->changed_but_omitted = highlights->changed ? highlights->changed - kept : 0;
    free(chosen);
}

void highlights_choose(struct highlights *highlights, const struct comparison *comparison, bool all,
                       const char *filter)
{
    *highlights = (struct highlights){0};
    array_reserve(&highlights->rows, comparison->rows.count);
    for (size_t i = 0; i < comparison->rows.count; i++)
        if (is_candidate(&comparison->rows.items[i], all, filter))
            *array_push(&highlights->rows) = &comparison->rows.items[i];
    qsort(highlights->rows.items, highlights->rows.count, sizeof *highlights->rows.items,
          largest_first);
    highlights->compared = highlights->rows.count - count_of(highlights, CHANGE_UNKNOWN);
    highlights->changed = count_of(highlights, CHANGE_CLEAR);
    if (!all)
        narrow(highlights);
}

void highlights_free(struct highlights *highlights)
{
    array_free(&highlights->rows);
}
