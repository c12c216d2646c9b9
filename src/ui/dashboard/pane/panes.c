#include "ui/dashboard/pane/panes.h"

#include "base/text.h"

enum {
    LINE_LIMIT = 1 << 16, /* more than any screen has */
    CLAIM_LASTS = 10,     /* frames */
    EMPTY_LASTS = 2,      /* the same, for a pane that has lost all of its rows */
};

static struct grid *create_grid(const struct pane_kind *kind, struct player *player)
{
    static const struct grid_ops plain = {
        .hides = cells_hide_source, .draw_cell = cells_draw, .hides_blank = true};
    static const struct grid_ops with_trend = {
        .extras = {HISTORY_EXTRA("SPIKES", NULL, 3, cells_draw_history)},
        .hides = cells_hide_source,
        .draw_cell = cells_draw,
        .hides_blank = true};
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
    for (size_t i = 0; i < pane_count; i++) {
        panes->grids[i] =
            ops_of(i)->create ? ops_of(i)->create(player) : create_grid(&pane_kinds[i], player);
        panes->order[i] = i;
    }
}

void panes_free(struct panes *panes)
{
    for (size_t i = 0; i < pane_count; i++)
        ops_of(i)->destroy(panes->grids[i]);
}

static void take_frame(struct panes *panes, size_t pane)
{
    const struct player *player = panes->player;
    const struct pane_kind *kind = &pane_kinds[pane];
    const struct rows rows = frame_rows(player->frame, kind->table);
    struct pane_state *state = &panes->states[pane];

    if (!ops_of(pane)->take_frame)
        grid_set_rows(panes->grids[pane], rows);
    state->lines = (int)size_min(ops_of(pane)->take_frame
                                     ? ops_of(pane)->take_frame(panes->grids[pane], panes->width)
                                     : rows.count,
                                 LINE_LIMIT);
    state->leads = state->lines > 0 && kind->leads && kind->leads(player->frame);
    if (state->lines >= state->claimed ||
        player->revision > state->claimed_at + (state->lines ? CLAIM_LASTS : EMPTY_LASTS) ||
        player->mode == PLAYER_PAUSED) {
        state->claimed = state->lines;
        state->claimed_at = player->revision;
    }
}

size_t panes_place(const struct panes *panes, size_t pane)
{
    const struct table *other = pane_kinds[pane].stands_in_for;

    return other && panes->states[pane_of(other)].claimed == 0 ? pane_of(other) : pane;
}

enum tier_of_pane {
    PANE_LEADING,
    PANE_USUAL,
    PANE_UNRELATED
};

static void add_tier(struct panes *panes, enum tier_of_pane tier, size_t *count)
{
    for (size_t place = 0; place < pane_count; place++) {
        for (size_t i = 0; i < pane_count; i++) {
            const struct pane_state *state = &panes->states[i];

            if (panes_place(panes, i) == place && tier == (state->leads          ? PANE_LEADING
                                                           : state->is_unrelated ? PANE_UNRELATED
                                                                                 : PANE_USUAL))
                panes->order[(*count)++] = i;
        }
    }
}

/* A bus's processes are its daemons. Beside stages they are mostly bystanders, and come last. */
static void put_in_order(struct panes *panes)
{
    const struct frame *frame = panes->player->frame;
    size_t count = 0;

    panes->states[pane_of(&process_table)].is_unrelated =
        frame_has_subject(frame) &&
        (frame->services.count == 0 || !frame_has_watched_process(frame));
    for (enum tier_of_pane tier = PANE_LEADING; tier <= PANE_UNRELATED; tier++)
        add_tier(panes, tier, &count);
}

static void update(struct panes *panes)
{
    const struct history *history = &panes->player->history;

    if (panes->revision == panes->player->revision &&
        (!panes->lacks_history || history->incomplete))
        return;
    panes->revision = panes->player->revision;
    for (size_t i = 0; i < pane_count; i++)
        take_frame(panes, i);
    put_in_order(panes);
    panes->lacks_history = history->incomplete;
}

void panes_set_width(struct panes *panes, int width)
{
    if (width != panes->width && panes->player->frame)
        panes->revision = 0;
    panes->width = width;
}

struct grid *panes_grid(struct panes *panes, size_t pane)
{
    update(panes);
    return panes->grids[pane];
}

bool panes_has_rows(struct panes *panes, size_t pane)
{
    update(panes);
    return pane < pane_count && panes->states[pane].lines > 0;
}

size_t panes_at(struct panes *panes, size_t place)
{
    for (size_t i = 0; i < pane_count; i++)
        if (panes_has_rows(panes, i) && panes_place(panes, i) == place)
            return i;
    return place;
}

size_t panes_foremost(struct panes *panes)
{
    const size_t processes = pane_of(&process_table);

    if (panes_has_rows(panes, processes) && !panes->states[panes->order[0]].leads)
        return processes;
    for (size_t i = 0; i < pane_count; i++)
        if (panes_has_rows(panes, panes->order[i]))
            return panes->order[i];
    return processes;
}

struct pick panes_selected(struct panes *panes)
{
    struct grid *grid = panes_grid(panes, panes->focus);

    if (ops_of(panes->focus)->selected)
        return ops_of(panes->focus)->selected(grid);
    return (struct pick){grid_selected(grid) ? grid->table : NULL, grid_selected(grid)};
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

void panes_explain_absence(const struct panes *panes, size_t pane, struct strbuf *out)
{
    const struct pane_kind *kind = &pane_kinds[pane];
    const struct frame *frame = panes->player->frame;
    const struct source_row *source = frame ? culprit_of(frame, kind) : NULL;

    strbuf_format(out, "%zu %s is empty", pane + 1, kind->table->title);
    if (session_state(panes->player->session).title) {
        strbuf_add_text(out, " in this recording");
        return;
    }
    if (source && source->detail && *source->detail)
        strbuf_format(out, " (%s)", source->detail);
    if (kind->remedy)
        strbuf_format(out, ": %s", kind->remedy);
}
