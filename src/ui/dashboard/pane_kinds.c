#include "ui/dashboard/pane_kinds.h"

#include "base/number.h"
#include "output/columns/columns.h"
#include "ui/dashboard/process_pane.h"
#include "ui/dashboard/stage_pane.h"
#include "ui/widget/chart.h"

static void annotate_stages(const struct grid *grid, struct strbuf *title)
{
    if (fills_are_a_snapshot(grid_frame(grid)))
        strbuf_add_text(title, "; " SNAPSHOT_NOTE);
}

static void annotate_latency(const struct grid *grid, struct strbuf *title)
{
    const double window = grid_frame(grid)->window_seconds;
    char text[NUMBER_TEXT_SIZE];

    strbuf_add_text(title, ", ms");
    if (window > 0)
        strbuf_format(title, ", last %s s", number_fixed(text, window, window < 1, 4));
}

static void annotate_hops(const struct grid *grid, struct strbuf *title)
{
    (void)grid;
    strbuf_add_text(title, ", ms");
}

static void draw_share(const struct grid *grid, struct area cell, const void *row)
{
    const struct hop_row *hop = row;
    const struct frame *frame = grid_frame(grid);
    bool dominates = true;

    for (size_t i = 0; i < frame->hops.count; i++)
        dominates &= !(frame->hops.items[i].share_percent > hop->share_percent);
    draw_bar(cell, dominates ? STYLE_WARNING : STYLE_HUE, hop->share_percent / 100);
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

static const struct grid_ops service_ops = {
    .extras = {HISTORY_EXTRA("RATE", NULL, 3, cells_draw_history)}, .draw_cell = cells_draw};
static const struct grid_ops hop_ops = {.extras = {{"", NULL, 10, 30, 1, draw_share}},
                                        .draw_cell = cells_draw};

const struct pane_kind pane_kinds[] = {
    {&service_table, 4, "--bus DIR feeds it", SOURCE_BUS, .on_the_left = true,
     .grid_ops = &service_ops},
    {&process_table, 5, "it needs /proc", SOURCE_PROC, .on_the_left = true, .fills = true,
     .annotate = process_pane_annotate, .ops = &process_pane_ops},
    {&stage_table, 4, "--url or --metrics feeds it", ANY_SERVER, .annotate = annotate_stages,
     .ops = &stage_pane_ops},
    {&latency_table, 4, "services, trackers or histograms feed it", .annotate = annotate_latency},
    {&hop_table, 4, .keeps_rows = true, .annotate = annotate_hops, .summarise = summarise_hops,
     .grid_ops = &hop_ops},
};

const size_t pane_count = COUNT_OF(pane_kinds);
_Static_assert(COUNT_OF(pane_kinds) <= PANE_LIMIT, "each pane needs a digit for its key");
