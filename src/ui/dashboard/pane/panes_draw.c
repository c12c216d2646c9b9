#include "ui/dashboard/pane/panes_draw.h"

#include "base/text.h"
#include "ui/widget/pane_layout.h"

enum {
    SIDE_BY_SIDE_WIDTH = 158,
    FEWEST_ROWS = 2,
    COMFORTABLE_ROWS = 4, /* the fewest on a tall screen, or with the focus */
    LINES_PER_ROW = 8,    /* of the screen, for each of those */
    LEADING_WEIGHT = 3,   /* times its own */
    /* Of the height: what the foremost panes get before the others get more than a line. */
    LEADING_PERCENT = 55,
    MACHINE_PERCENT = 35,
    RIGHT_WIDTH = 90,
    ASIDE_WIDTH = 72, /* the same, where the processes have nothing to do with what leads */
};

/* Panes that lie one above the other. */
struct pile {
    size_t panes[PANE_LIMIT], count;
    int wanted; /* lines, for all that they have */
};

static void draw_folded(struct panes *panes, size_t pane, struct area line)
{
    const int lines = panes->states[pane].lines;
    struct strbuf gist = {0};

    if (lines > 0 && pane_kinds[pane].summarise)
        pane_kinds[pane].summarise(panes->grids[pane], line.width - 2, &gist);
    else
        strbuf_format(&gist, "%d row%s", lines, plural((uint64_t)lines));
    draw_char(line, draw_format(line, 0, 0, STYLE_PLAIN, " %s", strbuf_text(&gist)), 0, STYLE_PLAIN,
              ' ');
    strbuf_free(&gist);
}

static void draw_pane(struct panes *panes, size_t pane, struct area area)
{
    const struct pane_kind *kind = &pane_kinds[pane];
    struct grid *grid = panes->grids[pane];
    const bool focused = pane == panes->focus, is_open = area.height > PANE_FOLDED || focused;
    const size_t place = panes_place(panes, pane);
    struct strbuf title = {0};

    strbuf_format(&title, "%zu ", place + 1);
    if (place != pane)
        strbuf_format(&title, "%s: ", pane_kinds[place].table->title);
    strbuf_add_text(&title, kind->title ? kind->title : kind->table->title);
    if (kind->annotate && (is_open || kind->is_whole_or_folded))
        kind->annotate(grid, &title);
    if (kind->ops && kind->ops->fit)
        kind->ops->fit(grid, (size_t)int_max(0, area.height - GRID_CHROME), panes->zoomed);
    if (is_open) {
        grid_draw_titled(grid, area, title.data, focused);
    } else {
        area_take_left(&area, draw_rule(area, STYLE_BOLD, title.data) + 1);
        draw_folded(panes, pane, area);
    }
    strbuf_free(&title);
}

/* Threads, and what a filter brings out, are rows beyond those that the frame has. */
static int rows_asked_for(struct panes *panes, size_t pane, int most)
{
    struct grid *grid = panes->grids[pane];

    return grid->filter[0] || pane == pane_of(&process_table)
               ? (int)size_min(grid_count(grid), (size_t)most)
               : 0;
}

/* `share` is in lines, for each of the foremost. A pane that cannot have its least is folded. */
static struct pane_claim claim_of(struct panes *panes, size_t pane, int share, int height)
{
    const struct pane_kind *kind = &pane_kinds[pane];
    const struct pane_state *state = &panes->states[pane];
    const int wanted = GRID_CHROME + int_max(state->claimed, rows_asked_for(panes, pane, height));
    const int rows = pane == panes->focus || state->is_unrelated
                         ? COMFORTABLE_ROWS
                         : int_clamp(height / LINES_PER_ROW, FEWEST_ROWS, COMFORTABLE_ROWS);
    const int least = kind->is_whole_or_folded ? wanted : GRID_CHROME + rows;
    const bool is_foremost = state->leads || pane == panes_foremost(panes);

    return (struct pane_claim){
        wanted, int_min(wanted, int_max(least, is_foremost ? share : 0)),
        state->is_unrelated ? 1 : kind->weight * (state->leads ? LEADING_WEIGHT : 1)};
}

static int foremost_share(const struct panes *panes, const struct pile *pile, int height)
{
    int leaders = 0;

    for (size_t i = 0; i < pile->count; i++)
        leaders += panes->states[pile->panes[i]].leads;
    return leaders ? height * LEADING_PERCENT / 100 / leaders : height * MACHINE_PERCENT / 100;
}

/* A pane whose gist says nearly all gives way before the others get cramped. */
static void fold_wholes(const struct pile *pile, struct pane_claim *claims, size_t focus,
                        int height)
{
    for (size_t i = 0; i < pile->count; i++)
        height -=
            int_max(claims[i].least, int_min(claims[i].wanted, GRID_CHROME + COMFORTABLE_ROWS + 1));
    for (size_t i = 0; i < pile->count && height < 0; i++)
        if (pane_kinds[pile->panes[i]].is_whole_or_folded && i != focus)
            claims[i].wanted = claims[i].least = PANE_FOLDED;
}

static void draw_pile(struct panes *panes, const struct pile *pile, struct area area)
{
    const int share = foremost_share(panes, pile, area.height);
    struct pane_claim claims[PANE_LIMIT] = {0};
    size_t focus = pile->count;

    for (size_t i = 0; i < pile->count; i++) {
        claims[i] = claim_of(panes, pile->panes[i], share, area.height);
        focus = pile->panes[i] == panes->focus ? i : focus;
    }
    fold_wholes(pile, claims, focus, area.height);
    pane_layout_share(claims, pile->count, focus, area.height);
    for (size_t i = 0; i < pile->count; i++)
        if (claims[i].height > 0)
            draw_pane(panes, pile->panes[i], area_take_top(&area, claims[i].height));
}

static void pile_add(struct pile *pile, const struct panes *panes, size_t pane)
{
    pile->panes[pile->count++] = pane;
    pile->wanted += GRID_CHROME + panes->states[pane].claimed;
}

/* The last panes on the right go to the left while that has room for all of them. */
static void even_out(const struct panes *panes, struct pile *left, struct pile *right, int height)
{
    while (right->count > 1 && right->wanted > height) {
        const size_t pane = right->panes[right->count - 1];
        const int wanted = GRID_CHROME + panes->states[pane].claimed;

        if (left->wanted + wanted > height)
            return;
        pile_add(left, panes, pane);
        right->count--;
        right->wanted -= wanted;
    }
}

static void draw_side_by_side(struct panes *panes, struct pile *left, struct pile *right,
                              struct area area)
{
    const bool is_aside = panes->states[pane_of(&process_table)].is_unrelated;
    const int width = area.width - (is_aside ? ASIDE_WIDTH : RIGHT_WIDTH);

    even_out(panes, left, right, area.height);
    draw_pile(panes, left, area_take_left(&area, int_max(area.width / 2, width)));
    draw_fill(area_take_left(&area, 1), STYLE_DIM, U'│');
    draw_pile(panes, right, area);
}

void panes_draw(struct panes *panes, struct area area)
{
    const size_t foremost = panes_foremost(panes);
    struct pile all = {0}, left = {0}, right = {0};

    if (!panes->player->frame)
        return;
    if (panes->states[panes->focus].claimed == 0)
        panes->focus = foremost;
    for (size_t i = 0; i < pane_count; i++) {
        const size_t pane = panes->order[i];

        panes->grids[pane]->height = 0; /* it stays 0 if no row is in sight */
        if (panes->states[pane].claimed == 0)
            continue;
        pile_add(&all, panes, pane);
        pile_add(panes->states[pane].leads || pane == foremost ? &left : &right, panes, pane);
    }
    if (panes->zoomed) {
        draw_pane(panes, panes->focus, area);
    } else if (area.width >= SIDE_BY_SIDE_WIDTH &&
               int_min(left.wanted, right.wanted) > area.height / 2) {
        draw_side_by_side(panes, &left, &right, area);
    } else {
        draw_pile(panes, &all, area);
    }
}
