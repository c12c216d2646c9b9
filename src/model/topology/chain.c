#include "model/topology/chain.h"

#include "model/frame.h"

enum {
    TIMING_LIMIT = 16384
};

/* A stretch of the chain, by the indices of its stamps. */
struct leg {
    size_t from, to;
    bool may_skip_first; /* starts at the next stamp if `from` is missing */
};

void chain_init(struct chain *chain)
{
    *chain = (struct chain){.timings = RING_OF(struct item_timing, TIMING_LIMIT)};
}

static struct leg hop_leg(size_t hop)
{
    return (struct leg){hop, hop + 1, false};
}

static struct leg running_total(size_t hop)
{
    return (struct leg){0, hop + 1, true};
}

static double duration_ms(const struct item_timing *timing, struct leg leg)
{
    if (leg.may_skip_first && leg.from + 1 < leg.to && timing->stamps[leg.from] == 0)
        leg.from++;

    const nanos start = timing->stamps[leg.from], end = timing->stamps[leg.to];
    return start && end && llabs(end - start) <= SAME_CLOCK_LIMIT ? to_ms(end - start) : NAN;
}

void chain_finish(struct chain *chain, const struct item_timing *timing)
{
    for (size_t i = 0; i < chain->hop_count; i++) {
        const double duration = duration_ms(timing, hop_leg(i));

        chain->hops[i].negative += duration < 0;
        chain->hops[i].clock_mismatches +=
            timing->stamps[i] && timing->stamps[i + 1] && isnan(duration);
    }
    *(struct item_timing *)timed_ring_push(&chain->timings, timing->finished) = *timing;
}

struct item_times chain_item_times(const struct chain *chain, const struct item_timing *item)
{
    struct item_times times = {.whole_ms = duration_ms(item, (struct leg){0, chain->hop_count})};

    for (size_t i = 0; i < chain->hop_count; i++) {
        times.hop_ms[i] = duration_ms(item, hop_leg(i));
        times.total_ms[i] = duration_ms(item, running_total(i));
    }
    return times;
}

void hop_row_set_percentiles(struct hop_row *row, const struct distribution *own,
                             const struct distribution *total)
{
    row->p50_ms = own->p50;
    row->p95_ms = own->p95;
    row->p99_ms = own->p99;
    row->max_ms = own->max;
    row->total_p50_ms = total->p50;
    row->total_p95_ms = total->p95;
    row->total_p99_ms = total->p99;
}

static double mean_ms(const struct chain *chain, struct index_range range, struct leg leg)
{
    double sum = 0, count = 0;

    for (size_t i = range.first; i < range.end; i++) {
        const double duration = duration_ms(ring_at(&chain->timings, i), leg);

        if (!isnan(duration)) {
            sum += duration;
            count++;
        }
    }
    return count > 0 ? sum / count : NAN;
}

struct chain_means chain_means(const struct chain *chain, nanos until)
{
    const struct index_range range =
        timed_ring_range(&chain->timings, (struct period){until - SECOND, until});
    struct chain_means means = {.end_to_end_ms = NAN};

    for (size_t i = 0; i < chain->hop_count; i++) {
        means.hop_ms[i] = mean_ms(chain, range, hop_leg(i));
        means.total_ms[i] = mean_ms(chain, range, running_total(i));
        if (means.hop_ms[i] > means.hop_ms[means.longest_hop] ||
            isnan(means.hop_ms[means.longest_hop]))
            means.longest_hop = i;
        /* A chain that is broken has no end-to-end time; one that is merely shorter has. */
        if (chain->hops[i].service && i > 0)
            means.end_to_end_ms = means.total_ms[i];
    }
    return means;
}

/* The hops that an item in flight has made so far count, since it may never make the rest. */
static struct distribution measure(const struct chain *chain, struct period window, struct leg leg)
{
    const struct index_range range = timed_ring_range(&chain->timings, window);
    struct tally tally = {0};

    array_reserve(&tally.values, range.end - range.first + chain->in_flight.count);
    for (size_t i = range.first; i < range.end; i++)
        tally_add(&tally, duration_ms(ring_at(&chain->timings, i), leg));
    for (size_t i = 0; range.end == chain->timings.count && i < chain->in_flight.count; i++)
        tally_add(&tally, duration_ms(&chain->in_flight.items[i], leg));
    return tally_finish(&tally);
}

struct scene {
    const struct chain *chain;
    const char *source;
    struct period window;
    struct frame *frame;
};

static void add_latency(const struct scene *scene, const char *name, bool estimate,
                        const struct distribution *distribution)
{
    const struct item_timing *newest = ring_newest(&scene->chain->timings);
    struct latency_row row = latency_row_of(name, scene->source, distribution);

    row.estimate = estimate;
    row.age_ms = newest ? fmax(0, to_ms(scene->window.to - newest->finished)) : NAN;
    if (distribution->count > 0)
        *frame_push(scene->frame, latencies) = row;
}

static void add_hop(const struct scene *scene, size_t index, const struct chain_means *means)
{
    const struct hop *hop = &scene->chain->hops[index];
    const struct distribution own = measure(scene->chain, scene->window, hop_leg(index));
    const struct distribution total = measure(scene->chain, scene->window, running_total(index));

    struct hop_row *row = frame_push(scene->frame, hops);

    *row = (struct hop_row){
        .name = hop->name,
        .mean_ms = means->hop_ms[index],
        .total_mean_ms = means->total_ms[index],
        .share_percent =
            means->end_to_end_ms > 0 ? 100 * means->hop_ms[index] / means->end_to_end_ms : NAN,
        .lost = scene->chain->thinned ? NAN : (double)hop->lost,
        .negative = (double)hop->negative,
        .clock_mismatches = (double)hop->clock_mismatches,
        .estimate = hop->estimate,
        .source = scene->source,
    };
    hop_row_set_percentiles(row, &own, &total);
    add_latency(scene, hop->name, hop->estimate, &own);
}

double chain_snapshot(const struct chain *chain, const char *source, struct period window,
                      struct frame *frame)
{
    const struct scene scene = {chain, source, window, frame};

    if (chain->timings.count + chain->in_flight.count == 0)
        return NAN;

    const struct chain_means means = chain_means(chain, window.to);
    const struct distribution total =
        measure(chain, window, (struct leg){0, chain->hop_count, false});
    bool estimate = false;

    for (size_t i = 0; i < chain->hop_count; i++) {
        add_hop(&scene, i, &means);
        estimate |= chain->hops[i].estimate;
    }
    add_latency(&scene, chain->total_name, estimate, &total);
    return means.end_to_end_ms;
}

void chain_free(struct chain *chain)
{
    ring_free(&chain->timings);
    array_free(&chain->in_flight);
}
