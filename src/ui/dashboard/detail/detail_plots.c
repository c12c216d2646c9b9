/* The plots of a detail: which figures get one, and how they share the room. */
#include "base/number.h"
#include "output/columns/columns.h"
#include "ui/dashboard/detail/detail_state.h"
#include "ui/widget/chart.h"

enum {
    NARROWEST_PLOT = 36,
    PLOT_LIMIT = DETAIL_PLOT_LIMIT + MESSAGE_PLOT_LIMIT,
};

struct plot {
    const char *title;
    struct trail trail;
    double top;
    const char *field; /* of the message, instead of the trail */
    const char *unit;  /* that the values are turned into, by `factor`; or NULL */
    double factor;
};

static struct plot plot_of_tracker(const struct detail *detail, const struct tracker_row *tracker)
{
    struct plot plot = {tracker->name, inner_trail(&detail->inner, tracker)};

    plot.trail.column = table_spark_column(&tracker_table);
    if (tracker->unit && unit_in_ms(tracker->unit) > 0) {
        plot.unit = tracker_row_readable(tracker).unit;
        plot.factor = unit_in_ms(tracker->unit) / unit_in_ms(plot.unit);
    }
    return plot;
}

static size_t choose_plots(struct detail *detail, struct plot plots[PLOT_LIMIT])
{
    const struct detail_kind *kind = detail->kind;
    const void *selected =
        kind->inner == &tracker_table ? grid_selected(&detail->inner.grid) : NULL;
    size_t count = 0;

    for (const char *field;
         detail->message && (field = message_tree_plotted(detail->message, count));)
        plots[count++] =
            (struct plot){strchr(field, '.') ? strchr(field, '.') + 1 : field, .field = field};
    if (count > 0)
        return count;
    if (selected)
        plots[count++] = plot_of_tracker(detail, selected);
    for (size_t i = 0; i < DETAIL_PLOT_LIMIT && kind->plots[i].key; i++) {
        const struct column *column = table_column(kind->table, kind->plots[i].key);

        plots[count] = (struct plot){kind->plots[i].title, detail->inner.trail, kind->plots[i].top};
        plots[count].trail.column = column;
        count += count == 0 || !detail->row || !column_is_unknown(column, detail->row);
    }
    return count;
}

/* A steady figure stands at half the height, so that it makes no wall and a rise has room. */
static double top_with_headroom(const double *values, size_t count, double top)
{
    double least = NAN;

    for (size_t i = 0; i < count; i++)
        least = fmin(least, values[i]);
    return top > 0 ? top : 2 * least;
}

static void draw_one_plot(const struct detail *detail, const struct plot *plot, struct area area)
{
    struct history *history = &detail->view.player->history;
    const struct area rule = area_take_top(&area, 1);
    const size_t count = (size_t)int_clamp(area.width - PLOT_SCALE_WIDTH - 1, 1, HISTORY_LENGTH);
    double values[HISTORY_LENGTH];
    char now[NUMBER_TEXT_SIZE], span[TIME_TEXT_SIZE];

    if (plot->field)
        message_tree_read(detail->message, plot->field, values, count);
    else
        history_read(history, &plot->trail, values, count);
    for (size_t i = 0; plot->unit && i < count; i++)
        values[i] *= plot->factor;

    const int x = draw_rule(rule, STYLE_BOLD, plot->title ? plot->title : "");
    draw_format(rule, x, 0, STYLE_PLAIN, "%s%s%s, over %s ", number_any(now, values[count - 1], 6),
                plot->unit ? " " : "", plot->unit ? plot->unit : "",
                time_format_span(span, from_seconds(history_span(history, count))));
    area_take_right(&area, 1);
    draw_plot(area, STYLE_HUE, values, count, top_with_headroom(values, count, plot->top));
}

/* One above the other if each is then tall enough, and otherwise side by side. */
void detail_draw_plots(struct detail *detail, struct area area)
{
    struct plot plots[PLOT_LIMIT];
    const int count = (int)choose_plots(detail, plots);
    const bool stacked = !detail->kind->inner && area.height >= count * (LOWEST_PLOT + 1);
    const int shown = stacked ? count : int_min(count, int_max(1, area.width / NARROWEST_PLOT));

    for (int i = 0; i < shown; i++)
        draw_one_plot(detail, &plots[i],
                      stacked ? area_take_top(&area, area.height / (shown - i))
                              : area_take_left(&area, area.width / (shown - i)));
}
