#include "ui/dashboard/panes.h"

#include <stdio.h>

#include "base/number.h"
#include "base/text.h"
#include "output/columns/columns.h"
#include "ui/widget/chart.h"
#include "ui/widget/pane_layout.h"

enum {
    SIDE_BY_SIDE_WIDTH = 158,
    FEWEST_ROWS = 2,
    COMFORTABLE_ROWS = 5,
    ENDLESS = 1 << 16, /* more lines than any screen has */
    TITLE_SIZE = 64,
};

static const struct pane_kind {
    const struct table *table;
    int weight;
    unsigned sources;   /* a bit for each kind that feeds it */
    const char *remedy; /* what would feed it */
} kinds[PANE_COUNT] = {
    [PANE_SERVICES] = {&service_table, 4, 1U << SOURCE_BUS, "--bus DIR feeds it"},
    [PANE_PROCESSES] = {&process_table, 5, 1U << SOURCE_PROC, "it needs /proc"},
    [PANE_STAGES] = {&stage_table, 4, PIPELINE_SOURCES, "--url or --metrics feeds it"},
    [PANE_LATENCY] = {&latency_table, 4, 0, "services, trackers or histograms feed it"},
    [PANE_HOPS] = {&hop_table, 4},
};

static void draw_share(const struct grid *grid, struct area cell, const void *row)
{
    const struct hop_row *hop = row;
    const struct frame *frame = grid_frame(grid);
    bool dominates = true;

    for (size_t i = 0; i < frame->hops.count; i++)
        dominates &= !(frame->hops.items[i].share_percent > hop->share_percent);
    draw_bar(cell, dominates ? STYLE_WARNING : STYLE_HUE, hop->share_percent / 100);
}

static const struct grid_ops service_ops = {
    .extras = {HISTORY_EXTRA("RATE", NULL, 3, cells_draw_history)}, .draw_cell = cells_draw};
static const struct grid_ops latency_ops = {
    .extras = {HISTORY_EXTRA("TREND", NULL, 3, cells_draw_history)},
    .hides = cells_hide_source,
    .draw_cell = cells_draw};
static const struct grid_ops hop_ops = {.extras = {{"", NULL, 10, 30, 1, draw_share}},
                                        .draw_cell = cells_draw};

void panes_init(struct panes *panes, struct player *player)
{
    *panes = (struct panes){player, .focus = PANE_PROCESSES};
    grid_init(&panes->services, &service_table, &service_ops, player);
    grid_init(&panes->latency, &latency_table, &latency_ops, player);
    grid_init(&panes->hops, &hop_table, &hop_ops, player);
    process_pane_init(&panes->processes, player);
    stage_pane_init(&panes->stages, player);
}

void panes_free(struct panes *panes)
{
    grid_free(&panes->services);
    grid_free(&panes->latency);
    grid_free(&panes->hops);
    process_pane_free(&panes->processes);
    stage_pane_free(&panes->stages);
}

const struct table *pane_table(enum pane pane)
{
    return kinds[pane].table;
}

static struct rows rows_of(const struct panes *panes, enum pane pane)
{
    const struct frame *frame = panes->player->frame;

    return frame ? frame_rows(frame, kinds[pane].table) : (struct rows){0};
}

bool panes_has_rows(const struct panes *panes, enum pane pane)
{
    return rows_of(panes, pane).count > 0;
}

struct grid *panes_grid(struct panes *panes, enum pane pane)
{
    struct grid *const grids[PANE_COUNT] = {&panes->services, &panes->processes.grid,
                                            &panes->stages.grid, &panes->latency, &panes->hops};

    for (enum pane i = 0; i < PANE_COUNT && panes->revision != panes->player->revision; i++)
        grid_set_rows(grids[i], i == PANE_STAGES ? (struct rows){0} : rows_of(panes, i));
    panes->revision = panes->player->revision;
    return grids[pane];
}

const void *panes_selected(struct panes *panes)
{
    struct grid *grid = panes_grid(panes, panes->focus);

    return panes->focus == PANE_PROCESSES ? process_pane_selected(&panes->processes)
                                          : grid_selected(grid);
}

static void write_title(const struct panes *panes, enum pane pane, char title[TITLE_SIZE])
{
    const struct frame *frame = panes->player->frame;
    const struct process_pane *processes = &panes->processes;
    const size_t used =
        (size_t)snprintf(title, TITLE_SIZE, "%d %s", pane + 1, kinds[pane].table->title);
    char window[NUMBER_TEXT_SIZE];

    if (!panes_has_rows(panes, pane))
        return;
    if (pane == PANE_PROCESSES)
        snprintf(title + used, TITLE_SIZE - used, "%s%s%s", processes->tree ? ", tree" : "",
                 processes->threads ? ", threads" : "",
                 frame->omitted_processes > 0 ? ", idle ones left out" : "");
    else if (pane == PANE_STAGES && fills_are_a_snapshot(frame))
        snprintf(title + used, TITLE_SIZE - used, "; " SNAPSHOT_NOTE);
    else if (pane == PANE_LATENCY && frame->window_seconds > 0)
        snprintf(title + used, TITLE_SIZE - used, ", ms, last %s s",
                 number_fixed(window, frame->window_seconds, frame->window_seconds < 1, 4));
    else if (pane == PANE_LATENCY || pane == PANE_HOPS)
        snprintf(title + used, TITLE_SIZE - used, ", ms");
}

/* Of the sources that feed the pane, the one whose state says most. */
static const struct source_row *culprit_of(const struct frame *frame, const struct pane_kind *kind)
{
    const struct source_row *culprit = NULL;

    for (size_t i = 0; i < frame->sources.count; i++) {
        const struct source_row *source = &frame->sources.items[i];

        if ((kind->sources >> source->kind & 1) && (!culprit || source->status > culprit->status))
            culprit = source;
    }
    return culprit;
}

/* The remedy is never cut; the reason gives way to it. */
static void explain_absence(const struct panes *panes, enum pane pane, struct area line)
{
    const struct pane_kind *kind = &kinds[pane];
    const struct source_row *source = culprit_of(panes->player->frame, kind);
    const char *reason = source && source->detail && *source->detail ? source->detail
                         : source || !kind->sources                  ? "nothing yet"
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

/* The means, in order, with the name of the hop that dominates. */
static void summarise_hops(const struct frame *frame, struct area line)
{
    const struct hop_row *longest = frame->hops.items;
    char text[NUMBER_TEXT_SIZE];
    int x = 0;

    for (size_t i = 0; i < frame->hops.count; i++) {
        const struct hop_row *hop = &frame->hops.items[i];

        x = draw_format(line, x, 0, STYLE_PLAIN, " %s%s%s", i ? "+ " : "", hop->estimate ? "~" : "",
                        number_fixed(text, hop->mean_ms, 0, 5));
        longest = hop->mean_ms > longest->mean_ms ? hop : longest;
    }
    if (longest->name && !isnan(longest->mean_ms))
        x = draw_format(line, x, 0, STYLE_PLAIN, "; most in %s", longest->name);
    draw_char(line, x, 0, STYLE_PLAIN, ' ');
}

static void draw_pane(struct panes *panes, enum pane pane, struct area area)
{
    struct grid *grid = panes_grid(panes, pane);
    const bool focused = pane == panes->focus;
    char title[TITLE_SIZE];

    write_title(panes, pane, title);
    if (panes_has_rows(panes, pane) && (area.height > PANE_FOLDED || focused)) {
        if (pane == PANE_STAGES)
            stage_pane_fit(&panes->stages, (size_t)int_max(0, area.height - GRID_CHROME));
        grid_draw_titled(grid, area, title, focused);
        return;
    }

    grid->height = 0;
    area_take_left(&area, draw_rule(area, focused ? STYLE_ACCENT : STYLE_BOLD, title) + 1);
    if (!panes_has_rows(panes, pane))
        explain_absence(panes, pane, area);
    else if (pane == PANE_HOPS)
        summarise_hops(panes->player->frame, area);
    else
        draw_format(area, 0, 0, STYLE_DIM, " %zu rows ", rows_of(panes, pane).count);
}

static struct pane_claim claim_of(const struct panes *panes, enum pane pane)
{
    const size_t count =
        pane == PANE_STAGES ? stage_pane_lines(panes->player->frame) : rows_of(panes, pane).count;
    const int rows = count < ENDLESS ? (int)count : ENDLESS;

    if (rows == 0)
        return (struct pane_claim){pane == PANE_HOPS ? 0 : PANE_FOLDED, PANE_FOLDED, 1};
    return (struct pane_claim){GRID_CHROME + (pane == PANE_PROCESSES ? ENDLESS : rows),
                               GRID_CHROME + (pane == PANE_HOPS ? rows : FEWEST_ROWS),
                               kinds[pane].weight};
}

/* The hops have a summary of one line, so they give way before the other panes get cramped. */
static bool has_room_for_hops(const struct pane_claim *claims, int height)
{
    for (enum pane i = 0; i < PANE_HOPS; i++)
        height -= int_min(claims[i].wanted, GRID_CHROME + COMFORTABLE_ROWS);
    return height >= claims[PANE_HOPS].wanted;
}

/* `set` has a bit for each pane to draw. */
static void draw_column(struct panes *panes, unsigned set, struct area area)
{
    struct pane_claim claims[PANE_COUNT] = {0};

    for (enum pane i = 0; i < PANE_COUNT; i++)
        if (set >> i & 1)
            claims[i] = claim_of(panes, i);
    if (panes->focus != PANE_HOPS && !has_room_for_hops(claims, area.height))
        claims[PANE_HOPS].wanted = int_min(claims[PANE_HOPS].wanted, PANE_FOLDED);
    pane_layout_share(claims, PANE_COUNT, set >> panes->focus & 1 ? panes->focus : PANE_COUNT,
                      area.height);
    for (enum pane i = 0; i < PANE_COUNT; i++)
        if (claims[i].height > 0)
            draw_pane(panes, i, area_take_top(&area, claims[i].height));
}

/* Side by side only if the panes on the right would fill a good part of their column. */
static bool suits_two_columns(const struct panes *panes, struct area area)
{
    int wanted = 0;

    for (enum pane i = PANE_STAGES; i < PANE_COUNT; i++)
        wanted += claim_of(panes, i).wanted;
    return area.width >= SIDE_BY_SIDE_WIDTH && wanted > area.height / 2 &&
           (panes_has_rows(panes, PANE_SERVICES) || panes_has_rows(panes, PANE_PROCESSES));
}

void panes_draw(struct panes *panes, struct area area)
{
    const unsigned left = 1U << PANE_SERVICES | 1U << PANE_PROCESSES;

    if (!panes->player->frame)
        return;
    if (panes->focus == PANE_HOPS && !panes_has_rows(panes, PANE_HOPS))
        panes->focus = PANE_LATENCY;
    panes->processes.grid.height = 0;
    if (panes->zoomed) {
        draw_pane(panes, panes->focus, area);
    } else if (suits_two_columns(panes, area)) {
        draw_column(panes, left, area_take_left(&area, area.width / 2));
        draw_fill(area_take_left(&area, 1), STYLE_DIM, U'│');
        draw_column(panes, ~left, area);
    } else {
        draw_column(panes, ~0U, area);
    }
}
