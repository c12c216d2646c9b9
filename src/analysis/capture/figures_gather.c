#include "analysis/capture/figure_measure.h"

static void gather(struct figures *figures, const struct capture_summary *summary,
                   const struct frame *frame, const struct summary_filter *filter)
{
    figures->counts_children = summary->sampling.counts_children;
    figures->seconds = to_seconds(summary->progress.covered);
    for (size_t i = 0; i < summary->services.count; i++)
        figures_add_service(figures, summary, &summary->services.items[i]);
    figures_add_processes(figures, summary);
    if (frame)
        figures_add_frame(figures, frame, filter);
}

void figures_gather(struct figures *figures, const struct capture_summary *summary,
                    const struct frame *frame, const struct summary_filter *filter)
{
    *figures = (struct figures){0};
    gather(figures, summary, frame, filter);
}

void figures_gather_judged(struct figures *figures, const struct capture_summary *summary,
                           const struct frame *frame)
{
    *figures = (struct figures){.only_judged = true};
    gather(figures, summary, frame, NULL);
}
