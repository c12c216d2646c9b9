#include "ui/dashboard/pane/pane_kinds.h"

#include "base/text.h"
#include "output/columns/columns.h"
#include "ui/dashboard/pane/group_pane.h"
#include "ui/dashboard/pane/latency_pane.h"
#include "ui/dashboard/pane/process_pane.h"
#include "ui/dashboard/pane/stage_pane.h"
#include "ui/widget/chart.h"

enum {
    IMPORTANCE_LIMIT = 1000
};

static bool always(const struct frame *frame)
{
    (void)frame;
    return true;
}

/* Those that were merely found among the busy processes were not. */
static bool stages_were_asked_for(const struct frame *frame)
{
    for (size_t i = 0; i < frame->stages.count; i++)
        if (!stage_is_of_machine(frame, &frame->stages.items[i]))
            return true;
    return frame->services.count == 0 && frame_has_watched_process(frame);
}

static int rank_service(const struct grid *grid, const void *row)
{
    const struct service_row *service = row;
    const int trouble = int_min(service_table.trouble(row), 1);

    return IMPORTANCE_LIMIT *
               (trouble + (trouble > 0 && frame_blames(grid_frame(grid), service->name, 0))) +
           int_clamp(service->importance, 0, IMPORTANCE_LIMIT - 1);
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
static void summarise_hops(struct grid *grid, struct strbuf *line)
{
    const struct frame *frame = grid_frame(grid);
    const struct hop_row *longest = frame->hops.items;
    char text[NUMBER_TEXT_SIZE];

    for (size_t i = 0; i < frame->hops.count; i++) {
        const struct hop_row *hop = &frame->hops.items[i];

        strbuf_format(line, "%s%s%s", i ? " + " : "", hop->estimate ? "~" : "",
                      number_fixed(text, hop->mean_ms, 0, 5));
        longest = hop->mean_ms > longest->mean_ms ? hop : longest;
    }
    if (longest->name && !isnan(longest->mean_ms))
        strbuf_format(line, "; most in %s", longest->name);
}

static const struct grid_ops service_ops = {
    .extras = {HISTORY_EXTRA("DIPS", NULL, 3, cells_draw_history)},
    .draw_cell = cells_draw,
    .rank = rank_service,
    .hides_blank = true};
static const struct grid_ops hop_ops = {
    .extras = {{"", NULL, 10, 30, 1, draw_share}}, .draw_cell = cells_draw, .hides_blank = true};

const struct pane_kind pane_kinds[] = {
    {&service_table, 4, "cgroups or --bus DIR feed it", SOURCE_BUS, .leads = always,
     .grid_ops = &service_ops},
    {&process_table, 5, "it needs /proc", SOURCE_PROC, .fills = true,
     .annotate = process_pane_annotate, .summarise = process_pane_summarise,
     .ops = &process_pane_ops},
    {&stage_table, 4, "busy processes joined by pipes, -p, --url or --metrics feed it", ANY_SERVER,
     .leads = stages_were_asked_for, .annotate = stage_pane_annotate, .ops = &stage_pane_ops},
    {&latency_table, 3, "busy processes, disks, services, trackers or histograms feed it",
     .annotate = latency_pane_annotate, .summarise = latency_pane_summarise,
     .ops = &latency_pane_ops},
    {&hop_table, 4, .keeps_rows = true, .is_whole_or_folded = true, .annotate = annotate_hops,
     .summarise = summarise_hops, .grid_ops = &hop_ops},
    {&group_table, 2, .title = "Units and containers", .stands_in_for = &service_table,
     .ops = &group_pane_ops},
};

const size_t pane_count = COUNT_OF(pane_kinds);
_Static_assert(COUNT_OF(pane_kinds) <= PANE_LIMIT, "each pane needs a digit for its key");

bool frame_has_leading_pane(const struct frame *frame)
{
    for (const struct pane_kind *kind = pane_kinds; kind < pane_kinds + pane_count; kind++)
        if (kind->leads && frame_rows(frame, kind->table).count > 0 && kind->leads(frame))
            return true;
    return false;
}
