#include "ui/dashboard/pane/pane_kinds.h"

#include "base/text.h"
#include "output/columns/columns.h"
#include "ui/dashboard/pane/group_pane.h"
#include "ui/dashboard/pane/latency_pane.h"
#include "ui/dashboard/pane/process_pane.h"
#include "ui/dashboard/pane/stage_pane.h"
#include "ui/widget/chart.h"

static bool always(const struct frame *frame)
{
    (void)frame;
    return true;
}

static int rank_service(const struct grid *grid, const void *row)
{
    const struct service_row *service = row;
    const int trouble = int_min(service_table.trouble(row), 1);

    return IMPORTANCE_LIMIT *
               (trouble + (trouble > 0 &&
                           frame_blame_of(grid_frame(grid), service->name, NULL) == BLAME_CAUSE)) +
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
    draw_bar(cell, dominates ? STYLE_HUE : STYLE_DIM, hop->share_percent / 100);
}

static const char *short_name_of(const struct hop_row *hop)
{
    const char *name = hop->name ? hop->name : "?";

    return name + (text_starts_with(name, HOP_PREFIX) ? strlen(HOP_PREFIX) : 0);
}

/* The means, in order, each with its name; or if `only` is given, that one alone. */
static void add_hops(const struct frame *frame, const struct hop_row *only, struct strbuf *line)
{
    char text[NUMBER_TEXT_SIZE];

    for (size_t i = 0; i < frame->hops.count; i++) {
        const struct hop_row *hop = &frame->hops.items[i];

        strbuf_format(line, "%s%s%s", i ? " + " : "", hop->estimate ? "~" : "",
                      number_fixed(text, hop->mean_ms, 0, 5));
        if (!only || hop == only)
            strbuf_format(line, " %s", short_name_of(hop));
    }
}

static void summarise_hops(struct grid *grid, int width, struct strbuf *line)
{
    const struct frame *frame = grid_frame(grid);
    const struct hop_row *longest = frame->hops.items;

    add_hops(frame, NULL, line);
    if (cells_of(strbuf_text(line)) <= width)
        return;
    for (size_t i = 0; i < frame->hops.count; i++)
        if (frame->hops.items[i].mean_ms > longest->mean_ms || isnan(longest->mean_ms))
            longest = &frame->hops.items[i];
    strbuf_clear(line);
    add_hops(frame, longest, line);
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
    {&process_table, 5, "it needs /proc", SOURCE_PROC, .annotate = process_pane_annotate,
     .summarise = process_pane_summarise, .ops = &process_pane_ops},
    {&stage_table, 4, "busy processes joined by pipes, -p, --url or --metrics feed it", ANY_SERVER,
     .leads = frame_stages_were_asked_for, .annotate = stage_pane_annotate, .ops = &stage_pane_ops},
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
