#include "ui/trace/frame_bars.h"

#include <inttypes.h>
#include <math.h>

#include "output/trace/frame_report.h"
#include "output/trace/trace_summary.h"
#include "ui/widget/chart.h"

static void draw_title(struct area area, const struct frame_figures *figures)
{
    struct strbuf text = {0};

    frame_figures_describe(figures, &text);
    draw_format(area, draw_rule(area, STYLE_DIM, "Frames") + 1, 0, STYLE_DIM, " %s ", text.data);
    strbuf_free(&text);
}

/* The words go on whichever side of the mark has room. */
static void draw_pointer(struct area line, int x, const struct trace_frame *frame)
{
    char duration[TIME_TEXT_SIZE];
    char *text = xformat("frame %" PRIu64 ", %s%s", frame->number,
                         duration_format(duration, (double)frame_duration(frame)),
                         frame->held_from > frame->start ? ", its start no longer held" : "");
    const int cells = cells_of(text);

    draw_char(line, x, 0, STYLE_ACCENT, U'▲');
    draw_text(line, x + 2 + cells <= line.width ? x + 2 : int_max(0, x - 1 - cells), 0, STYLE_BOLD,
              text);
    free(text);
}

static enum style style_of(const struct trace_frame *frame, nanos usual)
{
    if (frame_is_slow(frame, usual))
        return frame_is_held(frame) ? STYLE_BAD : STYLE_WARNING;
    return frame_is_held(frame) ? STYLE_GOOD : STYLE_DIM;
}

void frame_bars_draw(struct area area, const struct trace *trace,
                     const struct frame_figures *figures, const struct trace_frame *chosen)
{
    const size_t count = trace->frames.count, shown = size_min(count, (size_t)area.width);
    const size_t place = chosen ? (size_t)(chosen - trace->frames.items) : count;
    const size_t first = size_min(place - size_min(place, shown / 2), count - shown);
    const struct trace_frame *frames = trace->frames.items + first;
    double top = 2 * (double)figures->usual;

    draw_title(area_take_top(&area, 1), figures);
    if (chosen)
        draw_pointer(area_take_bottom(&area, 1), (int)(place - first), chosen);
    for (size_t i = 0; i < shown; i++)
        top = fmax(top, (double)frame_duration(&frames[i]));
    for (size_t i = 0; i < shown; i++)
        draw_sparkline(area_part(area, (int)i, 0, 1, area.height),
                       &frames[i] == chosen ? STYLE_ACCENT : style_of(&frames[i], figures->usual),
                       &(double){(double)frame_duration(&frames[i])}, 1, top);
}
