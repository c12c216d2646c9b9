#include "model/topology/histogram.h"

#include <string.h>

enum {
    READING_LIMIT = 2048
};

struct reading {
    nanos time;
    double sum, count;
    double buckets[]; /* one for each point, unless it is a summary */
};

struct histogram *histogram_create(const char *name)
{
    struct histogram *histogram = xmalloc(sizeof *histogram);

    *histogram = (struct histogram){.name = xstrdup(name), .sum = NAN, .count = NAN};
    return histogram;
}

void histogram_add_point(struct histogram *histogram, double at, double value)
{
    size_t place = histogram->points.count;

    if (place == HISTOGRAM_POINT_LIMIT)
        return;
    (void)array_push(&histogram->points);
    struct histogram_point *points = histogram->points.items;
    for (; place > 0 && points[place - 1].at > at; place--)
        points[place] = points[place - 1];
    points[place] = (struct histogram_point){at, value};
}

static size_t reading_size(const struct histogram *histogram)
{
    return sizeof(struct reading) +
           (histogram->is_summary ? 0 : histogram->points.count * sizeof(double));
}

static bool continues(const struct histogram *histogram)
{
    const struct reading *last = ring_newest(&histogram->readings);

    if (!last || histogram->readings.item_size != reading_size(histogram) ||
        histogram->count < last->count)
        return false;
    for (size_t i = 0; !histogram->is_summary && i < histogram->points.count; i++)
        if (histogram->points.items[i].at != histogram->last_points.items[i].at ||
            !(histogram->points.items[i].value >= last->buckets[i]))
            return false;
    return true;
}

void histogram_commit(struct histogram *histogram, nanos time, size_t most_readings)
{
    const size_t count = histogram->points.count;

    if (!continues(histogram)) {
        ring_free(&histogram->readings);
        histogram->readings =
            (struct ring){.item_size = (uint32_t)reading_size(histogram), .limit = READING_LIMIT};
    }
    if (histogram->readings.count >= most_readings)
        ring_drop_oldest(&histogram->readings, histogram->readings.count - most_readings + 1);

    struct reading *reading = timed_ring_push(&histogram->readings, time);
    *reading = (struct reading){time, histogram->sum, histogram->count};
    array_reserve(&histogram->last_points, count);
    for (size_t i = 0; i < count; i++) {
        histogram->last_points.items[i] = histogram->points.items[i];
        if (!histogram->is_summary)
            reading->buckets[i] = histogram->points.items[i].value;
    }
    histogram->last_points.count = count;
    histogram->points.count = 0;
    histogram->sum = histogram->count = NAN;
}

void histogram_clear(struct histogram *histogram)
{
    ring_free(&histogram->readings);
    array_free(&histogram->last_points);
}

void histogram_free(void *histogram)
{
    struct histogram *freed = histogram;

    histogram_clear(freed);
    array_free(&freed->points);
    free(freed->name);
    free(freed->unit);
    free(freed);
}

/*
 * As Prometheus's histogram_quantile: linear within the bucket that holds the rank, from zero in
 * the first, and never beyond the highest finite bound. `counts` rise, and the last is not zero.
 */
static double bucket_quantile(const struct histogram_point *points, const double *counts,
                              size_t count, double quantile)
{
    const double rank = quantile * counts[count - 1];
    size_t bucket = 0;

    while (bucket < count - 1 && counts[bucket] < rank)
        bucket++;
    if (bucket == count - 1)
        return points[count - 2].at;
    if (bucket == 0 && points[0].at <= 0)
        return points[0].at;
    const double start = bucket ? points[bucket - 1].at : 0;
    const double below = bucket ? counts[bucket - 1] : 0;
    return start + (points[bucket].at - start) * (rank - below) / (counts[bucket] - below);
}

static void estimate(const struct histogram *histogram, const struct reading *first,
                     const struct reading *last, struct histogram_figures *figures)
{
    const struct histogram_point *points = histogram->last_points.items;
    const size_t count = histogram->last_points.count;
    double counts[HISTOGRAM_POINT_LIMIT], total = 0;

    if (count == 0 || points[count - 1].at != INFINITY)
        return;
    /* A scrape is not atomic, so a bucket can lag behind the one below it. */
    for (size_t i = 0; i < count; i++)
        counts[i] = total = fmax(total, last->buckets[i] - first->buckets[i]);
    figures->count = total;
    if (count < 2 || total == 0 || !isfinite(total))
        return;
    figures->p50 = bucket_quantile(points, counts, count, 0.50);
    figures->p90 = bucket_quantile(points, counts, count, 0.90);
    figures->p95 = bucket_quantile(points, counts, count, 0.95);
    figures->p99 = bucket_quantile(points, counts, count, 0.99);
}

static double reported_quantile(const struct histogram *histogram, double quantile)
{
    for (size_t i = 0; i < histogram->last_points.count; i++)
        if (histogram->last_points.items[i].at == quantile)
            return histogram->last_points.items[i].value;
    return NAN;
}

static void report(const struct histogram *histogram, struct histogram_figures *figures)
{
    figures->min = reported_quantile(histogram, 0);
    figures->p50 = reported_quantile(histogram, 0.50);
    figures->p90 = reported_quantile(histogram, 0.90);
    figures->p95 = reported_quantile(histogram, 0.95);
    figures->p99 = reported_quantile(histogram, 0.99);
    figures->max = reported_quantile(histogram, 1);
}

/* The earlier reading that lies nearest to one window before the one at `last`, which is not 0. */
static const struct reading *baseline(const struct ring *readings, size_t last, nanos window)
{
    const nanos wanted = ((const struct reading *)ring_at(readings, last))->time - window;
    const size_t after = ring_first_after(readings, wanted);
    const struct reading *earlier =
        ring_at(readings, after > last ? last - 1 : after - (after > 0));
    const struct reading *later = ring_at(readings, after < last ? after : last - 1);

    return wanted - earlier->time < later->time - wanted ? earlier : later;
}

struct histogram_figures histogram_measure(const struct histogram *histogram, struct period window)
{
    struct histogram_figures figures = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, LONG_AGO};
    const size_t end = ring_first_after(&histogram->readings, window.to);

    if (end == 0)
        return figures;
    const struct reading *last = ring_at(&histogram->readings, end - 1);
    figures.time = last->time;
    if (histogram->is_summary)
        report(histogram, &figures);
    if (end == 1)
        return figures;

    const struct reading *first = baseline(&histogram->readings, end - 1, window.to - window.from);
    figures.count = last->count - first->count;
    if (figures.count > 0)
        figures.mean = (last->sum - first->sum) / figures.count;
    if (!histogram->is_summary)
        estimate(histogram, first, last, &figures);
    return figures;
}
