#include "ui/widget/chart.h"

#include <math.h>

#include "base/number.h"

enum {
    EIGHTHS = 8
};

struct scale {
    double bottom, top;
};

void draw_bar(struct area area, enum style style, double fraction)
{
    if (isnan(fraction))
        return;

    const int filled = (int)lround(fmin(fmax(fraction, 0), 1) * area.width * EIGHTHS);
    const int eighths = int_max(filled, fraction > 0);
    for (int x = 0; x < area.width; x++) {
        const int part = int_clamp(eighths - x * EIGHTHS, 0, EIGHTHS);

        draw_char(area, x, 0, part ? style : STYLE_DIM, U"·▏▎▍▌▋▊▉█"[part]);
    }
}

static size_t first_shown(struct area area, size_t count)
{
    return count > (size_t)area.width ? count - (size_t)area.width : 0;
}

static struct scale scale_of(const double *values, size_t first, size_t count, double top)
{
    struct scale scale = {0, top > 0 && isfinite(top) ? top : 0};

    for (size_t i = first; i < count; i++) {
        if (!isfinite(values[i]))
            continue;
        scale.bottom = values[i] < scale.bottom ? values[i] : scale.bottom;
        scale.top = values[i] > scale.top ? values[i] : scale.top;
    }
    return scale;
}

/* At least one eighth, which tells zero from unknown. Halving keeps the span finite. */
static int eighths_of(struct scale scale, double value, int tallest)
{
    const double span = scale.top / 2 - scale.bottom / 2;
    const double fraction = span > 0 ? (value / 2 - scale.bottom / 2) / span : 0;

    return 1 + (int)(fraction * (tallest - 1) + 0.5);
}

void draw_sparkline(struct area area, enum style style, const double *values, size_t count,
                    double top)
{
    const size_t first = first_shown(area, count);
    const struct scale scale = scale_of(values, first, count, top);
    /* A full block would join the line above, so that rows of sparklines ran together. */
    const int tallest = area.height * EIGHTHS - (area.height == 1);

    for (size_t i = first; i < count && area.height > 0; i++) {
        int eighths = isfinite(values[i]) ? eighths_of(scale, values[i], tallest) : 0;

        for (int y = area.height - 1; eighths > 0; y--, eighths -= EIGHTHS)
            draw_char(area, area.width - (int)(count - i), y, style,
                      U" ▁▂▃▄▅▆▇█"[int_min(eighths, EIGHTHS)]);
    }
}

void draw_plot(struct area area, enum style style, const double *values, size_t count, double top)
{
    struct area labels = area_take_left(&area, PLOT_SCALE_WIDTH);
    const struct area axis = area_take_right(&labels, 1);
    const struct scale scale = scale_of(values, first_shown(area, count), count, top);
    char text[NUMBER_TEXT_SIZE];

    draw_fill(axis, STYLE_DIM, U'│');
    draw_text_right(labels, 0, STYLE_DIM, number_any(text, scale.top, (size_t)labels.width));
    if (area.height > 1)
        draw_text_right(labels, area.height - 1, STYLE_DIM,
                        number_any(text, scale.bottom, (size_t)labels.width));
    draw_sparkline(area, style, values, count, top);
}
