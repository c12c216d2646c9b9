#include "ui/dashboard/panes.h"

#include "base/text.h"
#include "ui/widget/pane_layout.h"

enum {
    SIDE_BY_SIDE_WIDTH = 158,
    FEWEST_ROWS = 2,
    COMFORTABLE_ROWS = 5,
    ENDLESS = 1 << 16, /* more lines than any screen has */
};

enum side {
    LEFT = 1,
    RIGHT = 2
};

static struct grid *create_grid(const struct pane_kind *kind, struct player *player)
{
    static const struct grid_ops plain = {.hides = cells_hide_source, .draw_cell = cells_draw};
    static const struct grid_ops with_trend = {
        .extras = {HISTORY_EXTRA("TREND", NULL, 3, cells_draw_history)},
        .hides = cells_hide_source,
        .draw_cell = cells_draw};
    const struct grid_ops *usual = table_spark_column(kind->table) ? &with_trend : &plain;
    struct grid *grid = xmalloc(sizeof *grid);

    grid_init(grid, kind->table, kind->grid_ops ? kind->grid_ops : usual, player);
    return grid;
}

static void destroy_grid(struct grid *grid)
{
    grid_free(grid);
    free(grid);
}

static const struct pane_ops *ops_of(size_t pane)
{
    static const struct pane_ops usual = {.destroy = destroy_grid};

    return pane_kinds[pane].ops ? pane_kinds[pane].ops : &usual;
}

size_t pane_of(const struct table *table)
{
    size_t pane = 0;

    while (pane_kinds[pane].table != table)
        pane++;
    return pane;
}

void panes_init(struct panes *panes, struct player *player)
{
    *panes = (struct panes){player, .focus = pane_of(&process_table)};
    for (size_t i = 0; i < pane_count; i++)
        panes->grids[i] =
            ops_of(i)->create ? ops_of(i)->create(player) : create_grid(&pane_kinds[i], player);
}

void panes_free(struct panes *panes)
{
    for (size_t i = 0; i < pane_count; i++)
        ops_of(i)->destroy(panes->grids[i]);
}

static struct rows rows_of(const struct panes *panes, size_t pane)
{
    const struct frame *frame = panes->player->frame;

    return frame ? frame_rows(frame, pane_kinds[pane].table) : (struct rows){0};
}

bool panes_has_rows(const struct panes *panes, size_t pane)
{
    return rows_of(panes, pane).count > 0;
}

bool panes_shows(const struct panes *panes, size_t pane)
{
    return pane < pane_count && (pane_kinds[pane].remedy || panes_has_rows(panes, pane));
}

struct grid *panes_grid(struct panes *panes, size_t pane)
{
    for (size_t i = 0; i < pane_count && panes->revision != panes->player->revision; i++)
        grid_set_rows(panes->grids[i],
                      ops_of(i)->count_lines ? (struct rows){0} : rows_of(panes, i));
    panes->revision = panes->player->revision;
    return panes->grids[pane];
}

const void *panes_selected(struct panes *panes)
{
    const struct pane_ops *ops = ops_of(panes->focus);

    return (ops->selected ? ops->selected : grid_selected)(panes_grid(panes, panes->focus));
}

static bool feeds(const struct source_row *source, const struct pane_kind *kind)
{
    static const char *const others[] = {SOURCE_PROC, SOURCE_BUS, SOURCE_FILE, NULL};

    if (!source->type || !text_equal(kind->source_type, ANY_SERVER))
        return source->type && text_equal(source->type, kind->source_type);
    return text_index(others, source->type) < 0;
}

/* Of the sources that feed the pane, the one whose state says most. */
static const struct source_row *culprit_of(const struct frame *frame, const struct pane_kind *kind)
{
    const struct source_row *culprit = NULL;

    for (size_t i = 0; i < frame->sources.count; i++) {
        const struct source_row *source = &frame->sources.items[i];

        if (feeds(source, kind) && (!culprit || source->status > culprit->status))
            culprit = source;
    }
    return culprit;
}

/* The remedy is never cut; the reason gives way to it. */
static void explain_absence(const struct panes *panes, size_t pane, struct area line)
{
    const struct pane_kind *kind = &pane_kinds[pane];
    const struct source_row *source = culprit_of(panes->player->frame, kind);
    const char *reason = source && source->detail && *source->detail ? source->detail
                         : source || !kind->source_type              ? "nothing yet"
                                                                     : "no source";

    if (session_state(panes->player->session).title) {
        draw_text(line, 0, 0, STYLE_DIM, " none in this recording ");
    } else if (source && source->status == SOURCE_ERROR) {
        draw_format(line, 0, 0, STYLE_BAD, " %s ", reason);
    } else {
        const int room = int_max(line.width - cells_of(kind->remedy) - 2, line.width / 3);
        const int x = draw_format(area_part(line, 0, 0, room, 1), 0, 0, STYLE_PLAIN, " %s", reason);

        draw_format(line, x, 0, STYLE_DIM, "; %s%s", kind->remedy,
                    x + cells_of(kind->remedy) + 2 < line.width ? " " : "");
    }
}

static void draw_folded(const struct panes *panes, size_t pane, struct area line)
{
    if (!panes_has_rows(panes, pane))
        explain_absence(panes, pane, line);
    else if (pane_kinds[pane].summarise)
        pane_kinds[pane].summarise(panes->player->frame, line);
    else
        draw_format(line, 0, 0, STYLE_DIM, " %zu rows ", rows_of(panes, pane).count);
}

static void draw_pane(struct panes *panes, size_t pane, struct area area)
{
    const struct pane_kind *kind = &pane_kinds[pane];
    struct grid *grid = panes_grid(panes, pane);
    const bool focused = pane == panes->focus, has_rows = panes_has_rows(panes, pane);
    struct strbuf title = {0};

    strbuf_format(&title, "%zu %s", pane + 1, kind->table->title);
    if (has_rows && kind->annotate)
        kind->annotate(grid, &title);
    if (has_rows && (area.height > PANE_FOLDED || focused)) {
        if (ops_of(pane)->fit)
            ops_of(pane)->fit(grid, (size_t)int_max(0, area.height - GRID_CHROME));
        grid_draw_titled(grid, area, title.data, focused);
    } else {
        grid->height = 0;
        area_take_left(&area, draw_rule(area, focused ? STYLE_ACCENT : STYLE_BOLD, title.data) + 1);
        draw_folded(panes, pane, area);
    }
    strbuf_free(&title);
}

static struct pane_claim claim_of(const struct panes *panes, size_t pane)
{
    const struct pane_kind *kind = &pane_kinds[pane];
    const size_t count = ops_of(pane)->count_lines ? ops_of(pane)->count_lines(panes->player->frame)
                                                   : rows_of(panes, pane).count;
    const int rows = count < ENDLESS ? (int)count : ENDLESS;

    if (rows == 0)
        return (struct pane_claim){kind->remedy ? PANE_FOLDED : 0, PANE_FOLDED, 1};
    return (struct pane_claim){GRID_CHROME + (kind->fills ? ENDLESS : rows),
                               GRID_CHROME + (kind->summarise ? rows : FEWEST_ROWS), kind->weight};
}

/* A pane with a summary of one line gives way before the others get cramped. */
static void fold_summarised(struct pane_claim *claims, size_t focus, int height)
{
    for (size_t i = 0; i < pane_count; i++)
        if (!pane_kinds[i].summarise)
            height -= int_min(claims[i].wanted, GRID_CHROME + COMFORTABLE_ROWS);
    for (size_t i = 0; i < pane_count; i++) {
        if (!pane_kinds[i].summarise)
            continue;
        if (i != focus && height < claims[i].wanted)
            claims[i].wanted = int_min(claims[i].wanted, PANE_FOLDED);
        height -= claims[i].wanted;
    }
}

static enum side side_of(size_t pane)
{
    return pane_kinds[pane].on_the_left ? LEFT : RIGHT;
}

static void draw_column(struct panes *panes, unsigned sides, struct area area)
{
    const size_t focus = side_of(panes->focus) & sides ? panes->focus : pane_count;
    struct pane_claim claims[PANE_LIMIT] = {0};

    for (size_t i = 0; i < pane_count; i++)
        if (side_of(i) & sides)
            claims[i] = claim_of(panes, i);
    fold_summarised(claims, focus, area.height);
    pane_layout_share(claims, pane_count, focus, area.height);
    for (size_t i = 0; i < pane_count; i++)
        if (claims[i].height > 0)
            draw_pane(panes, i, area_take_top(&area, claims[i].height));
}

/* Side by side only if the panes on the right would fill a good part of their column. */
static bool suits_two_columns(const struct panes *panes, struct area area)
{
    bool left_has_rows = false;
    int right_wants = 0;

    for (size_t i = 0; i < pane_count; i++) {
        if (side_of(i) == LEFT)
            left_has_rows |= panes_has_rows(panes, i);
        else
            right_wants += claim_of(panes, i).wanted;
    }
    return area.width >= SIDE_BY_SIDE_WIDTH && left_has_rows && right_wants > area.height / 2;
}

void panes_draw(struct panes *panes, struct area area)
{
    if (!panes->player->frame)
        return;
    while (!panes_shows(panes, panes->focus))
        panes->focus = (panes->focus + pane_count - 1) % pane_count;
    panes_processes(panes)->grid.height = 0; /* it stays 0 if no process is in sight */
    if (panes->zoomed) {
        draw_pane(panes, panes->focus, area);
    } else if (suits_two_columns(panes, area)) {
        draw_column(panes, LEFT, area_take_left(&area, area.width / 2));
        draw_fill(area_take_left(&area, 1), STYLE_DIM, U'│');
        draw_column(panes, RIGHT, area);
    } else {
        draw_column(panes, LEFT | RIGHT, area);
    }
}
