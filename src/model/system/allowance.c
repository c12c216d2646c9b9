#include "model/system/allowance.h"

#include <string.h>

enum {
    LEAST_MARKS = 4,
    HORIZON = 10, /* a forecast reaches this many times as far as the growth has been seen */
};

/* Every program grows as it starts, which says nothing while most of the allowance is left. */
#define LEAST_SHARE 0.25
#define GIVEN_BACK_SHARE 0.05
/* A program that is refused frees a little and tries again, so it is not full at every look. */
#define FULL_LINGERS (1500 * MILLISECOND)

static const nanos steps[ALLOWANCE_LEVELS] = {400 * MILLISECOND, 10 * SECOND, 300 * SECOND};

static void mark(struct allowance_marks *marks, nanos step, nanos now, float used)
{
    if (marks->count > 0 && now - marks->times[marks->count - 1] < step) {
        marks->used[marks->count - 1] = fminf(marks->used[marks->count - 1], used);
        return;
    }
    if (marks->count == ALLOWANCE_MARKS) {
        marks->count--;
        memmove(marks->times, marks->times + 1, marks->count * sizeof *marks->times);
        memmove(marks->used, marks->used + 1, marks->count * sizeof *marks->used);
    }
    marks->times[marks->count] = now;
    marks->used[marks->count++] = used;
}

static double slope(const struct allowance_marks *marks, unsigned from, unsigned to)
{
    return (marks->used[to] - marks->used[from]) /
           to_seconds(marks->times[to] - marks->times[from]);
}

/* Growth in each third, that does not slow: neither one jump nor a warm-up. */
static bool is_steady(const struct allowance_marks *marks, unsigned last)
{
    const double early = slope(marks, 0, last / 3), late = slope(marks, 2 * last / 3, last);
    const double least = fmin(fmin(early, late), slope(marks, last / 3, 2 * last / 3));

    return least > 0 && least >= slope(marks, 0, last) / 3 && late >= 0.6 * early;
}

static void forecast(struct allowance *allowance)
{
    allowance->per_second = 0;
    for (unsigned level = 0; level < ALLOWANCE_LEVELS; level++) {
        const struct allowance_marks *marks = &allowance->levels[level];
        /* A long step that is still open may not have seen its lowest value yet. */
        const unsigned count = marks->count - (level > 0), last = count - 1;

        /* Short steps cannot tell growth from the rise between two clean-ups. */
        if (count < LEAST_MARKS || !is_steady(marks, last) ||
            (level == 0 && allowance->used <= allowance->released_peak) ||
            allowance->limit - allowance->used > HORIZON * (marks->used[last] - marks->used[0]))
            continue;
        allowance->per_second = slope(marks, 0, last);
        allowance->growing_since = marks->times[0];
        return;
    }
}

void allowance_report(struct allowance *allowance, nanos now, double used, double limit,
                      bool is_full)
{
    if (!isfinite(used) || !isfinite(limit) || limit <= 0) {
        *allowance = (struct allowance){0};
        return;
    }
    allowance->time = now;
    allowance->used = used;
    allowance->limit = limit;
    if (is_full)
        allowance->full_at = now;
    if (is_full && !allowance->full_since)
        allowance->full_since = now;
    if (now - allowance->full_at > FULL_LINGERS)
        allowance->full_since = 0;
    allowance->peak = fmax(allowance->peak, used);
    if (used < allowance->peak - GIVEN_BACK_SHARE * limit)
        allowance->released_peak = allowance->peak;
    for (unsigned level = 0; level < ALLOWANCE_LEVELS; level++)
        mark(&allowance->levels[level], steps[level], now, (float)used);
    if (allowance_share(allowance) >= LEAST_SHARE)
        forecast(allowance);
    else
        allowance->per_second = 0;
}
