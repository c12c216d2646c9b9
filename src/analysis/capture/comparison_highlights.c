#include "analysis/capture/comparison_highlights.h"

#include "base/text.h"

/* Beside clear changes, an unclear one is shown if its size is at least a doubling's. */
#define NOTABLE_SIZE M_LN2

/* One slow service slows all that follow it, and their rows must not hide the other changes. */
enum {
    ROWS_OF_ONE_KIND = 3
};

/*
 * By ratio, so that a fall to a tenth is as large as a tenfold rise. The resolution is added to
 * both sides, or any change from next to nothing would come first. Within the noise, the size is
 * the share of it.
 */
static double size_of(const struct comparison_row *row)
{
    if (row->significance == CHANGE_WITHIN_NOISE)
        return row->noise > 0 ? fabs(row->delta) / row->noise : 0;

    const double low = fmin(fabs(row->before), fabs(row->after)) + row->figure->resolution;

    return fabs(row->delta) > 0 ? log1p(fabs(row->delta) / low) : 0;
}

static int rank_of(const struct comparison_row *row)
{
    const int role = row->flags & FIGURE_LEADING ? 0 : row->flags & FIGURE_OBSERVER ? 2 : 1;

    return 3 * (int)row->significance + role;
}

static int weightiest_first(const void *left, const void *right)
{
    const struct comparison_row *a = *(const struct comparison_row *const *)left;
    const struct comparison_row *b = *(const struct comparison_row *const *)right;

    if (rank_of(a) != rank_of(b))
        return rank_of(a) - rank_of(b);
    if (size_of(a) != size_of(b))
        return size_of(a) > size_of(b) ? -1 : 1;
    return strcmp(a->figure->name, b->figure->name);
}

/* Where nothing is clear, the rows nearest to their noise show how near anything came. */
static bool is_worth_a_row(const struct highlights *highlights, const struct comparison_row *row)
{
    if (row->significance == CHANGE_WITHIN_NOISE)
        return highlights->clear == 0 && (row->flags & FIGURE_LEADING) && row->delta != 0;
    return row->significance < CHANGE_WITHIN_NOISE && size_of(row) >= NOTABLE_SIZE;
}

/* The last two parts of its name, which the same figure of another service or process shares. */
static const char *kind_of(const struct figure *figure)
{
    const char *last = strrchr(figure->name, '.');
    const char *before = last ? memrchr(figure->name, '.', (size_t)(last - figure->name)) : NULL;

    return before ? before : figure->name;
}

/* Marks up to `room` of the rows, taking a few of each kind in turn. Returns how many. */
static size_t choose_among(const struct comparison_row *const *rows, size_t count, size_t room,
                           bool *chosen)
{
    const char *kinds[HIGHLIGHT_LIMIT];
    size_t taken = 0;

    for (size_t most = ROWS_OF_ONE_KIND; most <= HIGHLIGHT_LIMIT; most += ROWS_OF_ONE_KIND) {
        for (size_t i = 0; i < count && taken < room; i++) {
            const char *kind = kind_of(rows[i]->figure);
            size_t alike = 0;

            for (size_t k = 0; k < taken; k++)
                alike += text_equal(kind, kinds[k]);
            if (!chosen[i] && alike < most) {
                chosen[i] = true;
                kinds[taken++] = kind;
            }
        }
    }
    return taken;
}

/* The clear changes are the first rows, and the leading ones the first of those. */
static void choose_clear(const struct highlights *highlights, bool *chosen)
{
    const struct comparison_row *const *rows = highlights->rows.items;
    size_t leading = 0;

    while (leading < highlights->clear && (rows[leading]->flags & FIGURE_LEADING))
        leading++;

    const size_t taken = choose_among(rows, leading, HIGHLIGHT_LIMIT, chosen);
    choose_among(rows + leading, highlights->clear - leading, HIGHLIGHT_LIMIT - taken,
                 chosen + leading);
}

static void narrow(struct highlights *highlights)
{
    const size_t clear = size_min(highlights->clear, HIGHLIGHT_LIMIT);
    bool *chosen = xcalloc(highlights->clear, sizeof *chosen);
    size_t kept = 0;

    choose_clear(highlights, chosen);
    for (size_t i = 0; i < highlights->rows.count && kept < clear + UNCLEAR_LIMIT; i++)
        if (i < highlights->clear ? chosen[i]
                                  : is_worth_a_row(highlights, highlights->rows.items[i]))
            highlights->rows.items[kept++] = highlights->rows.items[i];
    highlights->rows.count = kept;
    highlights->clear_but_omitted = highlights->clear - clear;
    free(chosen);
}

void highlights_choose(struct highlights *highlights, const struct comparison *comparison, bool all,
                       const char *filter)
{
    *highlights = (struct highlights){0};
    array_reserve(&highlights->rows, comparison->rows.count);
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct comparison_row *row = &comparison->rows.items[i];

        if ((filter && !strcasestr(row->figure->name, filter)) ||
            (isnan(row->before) && isnan(row->after)))
            continue;
        *array_push(&highlights->rows) = row;
        highlights->judged += row->significance < CHANGE_UNJUDGED;
        highlights->clear += row->significance == CHANGE_CLEAR;
        highlights->noise_unknown += row->significance == CHANGE_NOISE_UNKNOWN;
    }
    qsort(highlights->rows.items, highlights->rows.count, sizeof *highlights->rows.items,
          weightiest_first);
    if (!all && (highlights->judged > 0 || !filter))
        narrow(highlights);
}

void highlights_free(struct highlights *highlights)
{
    array_free(&highlights->rows);
}
