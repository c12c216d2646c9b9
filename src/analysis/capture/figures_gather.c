#include "analysis/capture/figure_measure.h"

void figures_gather(struct figures *figures, const struct capture_summary *summary,
                    const struct frame *frame, const struct summary_filter *filter)
{
    *figures = (struct figures){0};
    for (size_t i = 0; i < summary->services.count; i++)
        figures_add_service(figures, summary, &summary->services.items[i]);
    figures_add_processes(figures, summary);
    if (frame)
        figures_add_frame(figures, frame, filter);
}
