#include "ui/widget/chart.h"

#include <math.h>

#include "base/number.h"
#include "model/distribution.h"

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

void draw_parts(struct area line, const struct bar_part *parts, size_t count)
{
    double sum = 0;
    int x = 0;

    draw_fill(line, STYLE_DIM, U'·');
    for (size_t i = 0; i < count; i++) {
        sum = fmin(100, sum + fmax(0, parts[i].percent));
        for (; x < lround(sum / 100 * line.width); x++)
            draw_char(line, x, 0, parts[i].style, parts[i].glyph);
    }
}

struct usual {
    double level;
    double slack; /* a departure within this is noise */
};

/* Noise is judged by the steps between neighbours, which a lasting change hardly adds to. */
static struct usual usual_of(const double *values, size_t count, double quantile, double expected)
{
    const double least_slack = 0.05, slack_in_steps = 4;
    double *levels = xcalloc(2 * count, sizeof *levels), *steps = levels + count;
    size_t known = 0;

    for (size_t i = 0; i < count; i++) {
        if (!isfinite(values[i]))
            continue;
        steps[known] = known ? fabs(values[i] - levels[known - 1]) : 0;
        levels[known++] = values[i];
    }

    const bool is_given = expected > 0;
    const double level = is_given || known == 0 ? expected : percentile_of(levels, known, quantile);
    const double noise = is_given || known == 0 ? 0 : percentile_of(steps, known, 0.5);
    free(levels);
    return (struct usual){level, fmax(least_slack * fabs(level), slack_in_steps * noise)};
}

void draw_departures(struct area line, enum style style, const double *values, size_t count,
                     struct norm norm)
{
    const struct usual usual = usual_of(values, count, norm.falls ? 0.75 : 0.25, norm.expected);
    const double slack = fmax(usual.slack, norm.least_span / 10), sign = norm.falls ? -1 : 1;
    const size_t first = first_shown(line, count);
    double span = fmax(fmax(fabs(usual.level), norm.least_span), 2 * slack);

    for (size_t i = first; i < count; i++)
        span = fmax(span, isfinite(values[i]) ? sign * (values[i] - usual.level) : 0);
    for (size_t i = first; i < count; i++) {
        const double departure = sign * (values[i] - usual.level);
        const int x = line.width - (int)(count - i);

        /* The root lets a departure of a tenth be seen beside one of the whole. */
        if (departure > slack && isfinite(departure))
            draw_char(line, x, 0, style, U"▂▃▄▅▆▇"[(int)(5 * sqrt(departure / span))]);
        else if (isfinite(values[i]))
            draw_char(line, x, 0, STYLE_DIM, U'▁');
    }
}

static void dim_the_usual(struct area area, const double *values, size_t count, double top)
{
    const struct usual usual = usual_of(values, count, 0.5, NAN);

    for (size_t i = first_shown(area, count); i < count; i++)
        if (fabs(values[i] - usual.level) <= fmax(usual.slack, top / 50))
            draw_restyle(area_part(area, area.width - (int)(count - i), 0, 1, area.height),
                         STYLE_DIM);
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
    dim_the_usual(area, values, count, scale.top);
}
