#include "model/distribution.h"

#include <stddef.h>
#include <string.h>

#include "model/sketch.h"

static void move_to_sketch(struct tally *tally)
{
    tally->sketch = sketch_create();
    for (size_t i = 0; i < tally->values.count; i++)
        sketch_add(tally->sketch, tally->values.items[i]);
    array_free(&tally->values);
}

void tally_add(struct tally *tally, double value)
{
    if (!isfinite(value))
        tally->missing[missing_reason_of(value)]++;
    else if (tally->sketch)
        sketch_add(tally->sketch, value);
    else
        *array_push(&tally->values) = value;
    if (tally->exact_limit > 0 && tally->values.count > tally->exact_limit)
        move_to_sketch(tally);
}

/* Hoare's selection: puts the value of that rank in place, with none smaller after it. */
static void select_rank(double *values, ptrdiff_t low, ptrdiff_t high, ptrdiff_t rank)
{
    /* A scattered pivot keeps regular input, such as a sawtooth, from being the worst case. */
    for (uint64_t scatter = 1; low < high;) {
        scatter = scatter * UINT64_C(6364136223846793005) + 1;
        const double pivot =
            values[low + (ptrdiff_t)((scatter >> 33) % (uint64_t)(high - low + 1))];
        ptrdiff_t left = low, right = high;

        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                const double swapped = values[left];

                values[left++] = values[right];
                values[right--] = swapped;
            }
        }
        if (rank <= right)
            high = right;
        else if (rank >= left)
            low = left;
        else
            return;
    }
}

/* No value before `*settled` exceeds one after it, so rising quantiles search less and less. */
static double next_percentile(double *values, size_t count, double quantile, size_t *settled)
{
    const double position = (double)(count - 1) * quantile;
    const size_t rank = (size_t)position;

    select_rank(values, (ptrdiff_t)*settled, (ptrdiff_t)count - 1, (ptrdiff_t)rank);
    *settled = rank;
    if (rank + 1 >= count)
        return values[rank];

    double above = values[rank + 1];
    for (size_t i = rank + 2; i < count; i++)
        above = values[i] < above ? values[i] : above;
    return values[rank] + (above - values[rank]) * (position - (double)rank);
}

double percentile_of(double *values, size_t count, double quantile)
{
    size_t settled = 0;

    return count ? next_percentile(values, count, quantile, &settled) : NAN;
}

static void measure_moments(struct distribution *result, const double *values, size_t count)
{
    double sum = 0, lost = 0, squares = 0;

    result->min = result->max = values[0];
    for (size_t i = 0; i < count; i++) {
        const double value = values[i], next = sum + value;

        /* Neumaier's compensation: the mean must match an exact sum. */
        lost += fabs(sum) >= fabs(value) ? (sum - next) + value : (value - next) + sum;
        sum = next;
        result->min = value < result->min ? value : result->min;
        result->max = value > result->max ? value : result->max;
    }
    result->mean = (sum + lost) / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - result->mean) * (values[i] - result->mean);
    result->std = count > 1 ? sqrt(squares / (double)(count - 1)) : NAN;
}

struct distribution tally_finish(struct tally *tally)
{
    double *values = tally->values.items;
    const size_t count = tally->values.count;
    struct distribution result = {count, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, {0}};
    size_t settled = 0;

    if (tally->sketch)
        result = sketch_finish(tally->sketch);
    memcpy(result.missing, tally->missing, sizeof result.missing);
    if (count > 0) {
        measure_moments(&result, values, count);
        result.p50 = next_percentile(values, count, 0.50, &settled);
        result.p90 = next_percentile(values, count, 0.90, &settled);
        result.p95 = next_percentile(values, count, 0.95, &settled);
        result.p99 = next_percentile(values, count, 0.99, &settled);
    }
    free(values);
    *tally = (struct tally){0};
    return result;
}
