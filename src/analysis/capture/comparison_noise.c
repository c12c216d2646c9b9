/*
 * Whether a change is more than noise. If nothing had changed, both captures would be as steady as
 * the steadier one, so that one's spread from part to part sets the noise. A change must exceed it
 * both overall and in enough of the other's parts, which keeps one stall from deciding a mean.
 */
#include "analysis/capture/comparison.h"

#include "analysis/capture/parts.h"

/* Over the spread: a figure that drifts steadily moves by 1.4 spreads from one half to the next. */
#define SPREAD_MARGIN 2.0
/* Shares of the parts: in which any change must show, and a doubling or a halving. */
#define STEADY_CHANGE_SHARE 0.7
#define LARGE_CHANGE_SHARE 0.3
/* Runs differ by this much, for reasons that do not vary within one: clocks, layout, heat. */
#define RUN_TO_RUN_SHARE 0.05
#define RUN_TO_RUN_SHARE_OF_RATE 0.01

struct side {
    const struct figure *figure;
    double seconds;
};

static double part_at(const struct figure *figure, double quantile)
{
    return percentile_of(figure->parts, figure->part_count, quantile);
}

/* Fewer parts tell less, and long parts hide noise that the other side's short ones have. */
static double spread_of(struct side side, struct side other)
{
    const struct figure *figure = side.figure;

    return (part_at(figure, 0.9) - part_at(figure, 0.1)) *
           (PART_LIMIT / (double)figure->part_count) * sqrt(fmax(side.seconds / other.seconds, 1));
}

/* The share of the parts that lie beyond `noise` from `usual`, less those on the far side of it. */
static double share_beyond(const struct figure *figure, double usual, double noise, double sign)
{
    double balance = 0;

    for (size_t i = 0; i < figure->part_count; i++) {
        const double off = (figure->parts[i] - usual) * sign;

        balance += (off > noise) - (off < -noise);
    }
    return balance > 1 ? balance / (double)figure->part_count : 0;
}

static enum significance judge_by_parts(struct comparison_row *row, struct side before,
                                        struct side after)
{
    const bool after_is_steadier = spread_of(after, before) < spread_of(before, after);
    const struct side steady = after_is_steadier ? after : before;
    const struct side other = after_is_steadier ? before : after;
    const double sign = copysign(1, after_is_steadier ? -row->delta : row->delta);
    const double size = fabs(row->delta);

    row->noise = fmax(row->noise, SPREAD_MARGIN * spread_of(steady, other));
    if (size <= row->noise)
        return CHANGE_WITHIN_NOISE;

    const double usual = part_at(steady.figure, 0.5);
    const double large = fmax(2 * row->noise, fabs(usual) * (sign > 0 ? 1 : 0.5));
    const bool is_steady =
        size > spread_of(other, steady) &&
        share_beyond(other.figure, usual, row->noise, sign) >= STEADY_CHANGE_SHARE;
    /* One part's tail or deviation is the work of a sample or two, so a few parts prove little. */
    const bool is_large = (row->flags & FIGURE_LEADING) &&
                          share_beyond(other.figure, usual, large, sign) >= LARGE_CHANGE_SHARE;

    return is_steady || is_large ? CHANGE_CLEAR : CHANGE_UNSTEADY;
}

static enum significance judge_by_samples(struct comparison_row *row, const struct figure *before,
                                          const struct figure *after)
{
    if (!isfinite(before->scatter) || !isfinite(after->scatter)) {
        row->noise = NAN;
        return CHANGE_NOISE_UNKNOWN;
    }
    row->noise = fmax(row->noise, fmax(before->scatter, after->scatter));
    return fabs(row->delta) > row->noise ? CHANGE_CLEAR : CHANGE_WITHIN_NOISE;
}

static double least_noise(const struct comparison_row *row, const struct figure *before,
                          const struct figure *after)
{
    const double share = row->flags & FIGURE_RATE ? RUN_TO_RUN_SHARE_OF_RATE : RUN_TO_RUN_SHARE;

    return fmax(fmax(before->resolution, after->resolution),
                share * fmin(fabs(row->before), fabs(row->after)));
}

void comparison_judge(const struct comparison *comparison, struct comparison_row *row,
                      const struct figure *before, const struct figure *after)
{
    const bool has_parts = before->part_count >= FEWEST_PARTS && after->part_count >= FEWEST_PARTS;

    row->noise = NAN;
    if (isnan(row->delta)) {
        row->significance = CHANGE_NO_DATA;
    } else if (!(row->flags & FIGURE_JUDGED)) {
        row->significance = CHANGE_UNJUDGED;
    } else {
        row->noise = least_noise(row, before, after);
        if (has_parts)
            row->significance =
                judge_by_parts(row, (struct side){before, comparison->before.figures->seconds},
                               (struct side){after, comparison->after.figures->seconds});
        else if (fabs(row->delta) > row->noise)
            row->significance = judge_by_samples(row, before, after);
        else
            row->significance = CHANGE_WITHIN_NOISE;
    }
}
