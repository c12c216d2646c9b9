#include "model/sketch.h"

#include <float.h>
#include <string.h>

/* A bucket's key is the top of a float's bits, in the order of the values. A page is an octave. */
enum {
    DROPPED_BITS = 13,
    PAGE_BUCKETS = 1 << 10,
    PAGE_COUNT = 512,
    ZERO_KEY = PAGE_BUCKETS * PAGE_COUNT / 2,
};

struct sketch {
    size_t count;
    double min, max, mean, squares; /* the last two as in Welford's method */
    uint32_t *pages[PAGE_COUNT];    /* NULL until a value falls in one */
};

static uint32_t key_of(double value)
{
    const float size = (float)fmin(fabs(value), FLT_MAX / 2);
    uint32_t bits;

    memcpy(&bits, &size, sizeof bits);
    bits = (bits + (1U << (DROPPED_BITS - 1))) >> DROPPED_BITS;
    return value < 0 ? ZERO_KEY - bits : ZERO_KEY + bits;
}

static double value_of(uint32_t key)
{
    const uint32_t bits = (key < ZERO_KEY ? ZERO_KEY - key : key - ZERO_KEY) << DROPPED_BITS;
    float size;

    memcpy(&size, &bits, sizeof size);
    return key < ZERO_KEY ? -size : size;
}

struct sketch *sketch_create(void)
{
    struct sketch *sketch = xmalloc(sizeof *sketch);

    *sketch = (struct sketch){.min = INFINITY, .max = -INFINITY};
    return sketch;
}

void sketch_add(struct sketch *sketch, double value)
{
    const uint32_t key = key_of(value);
    uint32_t **page = &sketch->pages[key / PAGE_BUCKETS];
    const double off = value - sketch->mean;

    if (!*page)
        *page = xcalloc(PAGE_BUCKETS, sizeof **page);
    (*page)[key % PAGE_BUCKETS]++;
    sketch->min = fmin(sketch->min, value);
    sketch->max = fmax(sketch->max, value);
    sketch->mean += off / (double)++sketch->count;
    sketch->squares += off * (value - sketch->mean);
}

static double value_at_rank(const struct sketch *sketch, size_t rank)
{
    size_t passed = 0;

    for (uint32_t page = 0; page < PAGE_COUNT; page++) {
        for (uint32_t bucket = 0; sketch->pages[page] && bucket < PAGE_BUCKETS; bucket++) {
            passed += sketch->pages[page][bucket];
            if (passed > rank)
                return fmin(fmax(value_of(page * PAGE_BUCKETS + bucket), sketch->min), sketch->max);
        }
    }
    return sketch->max;
}

static double percentile(const struct sketch *sketch, double quantile)
{
    const double position = (double)(sketch->count - 1) * quantile;
    const size_t rank = (size_t)position;
    const double below = value_at_rank(sketch, rank);

    return below + (value_at_rank(sketch, rank + 1) - below) * (position - (double)rank);
}

struct distribution sketch_finish(struct sketch *sketch)
{
    const struct distribution result = {
        .count = sketch->count,
        .min = sketch->min,
        .mean = sketch->mean,
        .max = sketch->max,
        .std = sqrt(sketch->squares / (double)(sketch->count - 1)),
        .p50 = percentile(sketch, 0.50),
        .p90 = percentile(sketch, 0.90),
        .p95 = percentile(sketch, 0.95),
        .p99 = percentile(sketch, 0.99),
        .estimate = true,
    };

    for (size_t page = 0; page < PAGE_COUNT; page++)
        free(sketch->pages[page]);
    free(sketch);
    return result;
}
