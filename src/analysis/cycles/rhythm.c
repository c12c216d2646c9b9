#include "analysis/cycles/rhythm.h"

#include <math.h>

#include "analysis/cycles/waits.h"

#define SHORTEST_REST (20 * MICROSECOND)

/* Of the time between two waits: an interval that is this far off the period counts for nothing. */
#define TOLERANCE 0.25
#define LEAST_COVERAGE 0.5
#define LEAST_REGULARITY 0.55
/* A longer period is taken only if the shorter accounts for less than this share of what it does.
 */
#define NEARLY_AS_GOOD 0.75
/* Errors that add up grow by the root of DRIFT_LAG, 2.4; those of a loop that keeps time do not. */
#define DRIFT_RATIO 1.55

enum {
    WAIT_LIMIT = 512,
    WAITS_PER_CYCLE = 4,
    FEWEST_CYCLES = 8,
    STUDIED_CYCLES = 48,
    DRIFT_LAG = 6,
    SHORTEST_RUN = 4, /* of regular cycles, on average, for the gaps between runs to be misses */
};

struct waits {
    struct wait_end {
        nanos time, length;
    } ends[WAIT_LIMIT];
    size_t count;
    nanos span; /* from the first to the last, before any were dropped for being short */
};

struct candidate {
    nanos shortest_wait;
    size_t stride;
    double period; /* ns */
    double coverage;
    bool is_uneven;
};

static void gather(const struct thread_log *log, nanos shortest, struct waits *waits)
{
    size_t first = log->spells.count, count = 0;

    /* The end of a burst of tracing is passed over; an earlier gap is not. */
    while (first > 0 && count < WAIT_LIMIT &&
           (spell_at(log, first - 1)->phase != PHASE_UNSEEN || first == log->spells.count))
        count += spell_at(log, --first)->phase == PHASE_WAITING;
    waits->count = 0;
    for (size_t i = first; i + 2 < log->spells.count; i++)
        if (spell_at(log, i)->phase == PHASE_WAITING && spell_length(log, i) >= shortest)
            waits->ends[waits->count++] =
                (struct wait_end){spell_end(log, i), spell_length(log, i)};
    waits->span = waits->count ? waits->ends[waits->count - 1].time - waits->ends[0].time : 0;
}

static void drop_shorter(struct waits *waits, nanos shortest)
{
    size_t kept = 0;

    for (size_t i = 0; i < waits->count; i++)
        if (waits->ends[i].length >= shortest)
            waits->ends[kept++] = waits->ends[i];
    waits->count = kept;
}

static double interval(const struct waits *waits, size_t index, size_t stride)
{
    return (double)(waits->ends[index + stride].time - waits->ends[index].time);
}

/* From 1 for an exact match down to 0. */
static double fit(const struct candidate *candidate, double length)
{
    const double error =
        (length - candidate->period) * (double)candidate->stride / (TOLERANCE * candidate->period);

    return fmax(0, 1 - error * error);
}

static double typical_interval(const struct waits *waits, size_t stride)
{
    double lengths[WAIT_LIMIT];
    size_t count = 0;

    for (size_t i = 0; i + stride < waits->count; i += stride)
        lengths[count++] = interval(waits, i, stride);
    /* An odd count gives a real interval, and never the mean of a short and a long one. */
    return percentile_of(lengths, count - 1 + count % 2, 0.5);
}

/* The mean of the regular intervals, which is finer than the median: their errors cancel. */
static void refine(const struct waits *waits, struct candidate *candidate)
{
    double sum = 0, count = 0;

    for (size_t i = 0; i + candidate->stride < waits->count; i += candidate->stride) {
        const double length = interval(waits, i, candidate->stride);
        const double weight = fit(candidate, length);

        sum += weight * length;
        count += weight;
    }
    candidate->period = sum / count;
}

/* A gap after which the thread is back on its beat consists of cycles too, though missed ones. */
static void weigh(const struct waits *waits, struct candidate *candidate)
{
    const double period = candidate->period;
    double regular = 0, count = 0, gap = 0, gaps = 0, gaps_on_beat = 0, missed = 0;

    for (size_t i = 0; i + candidate->stride < waits->count; i += candidate->stride, count++) {
        const double length = interval(waits, i, candidate->stride);
        const double weight = fit(candidate, length);

        regular += weight;
        if (weight == 0) {
            gap += length;
        } else if (gap > 0) {
            const bool is_on_beat = fabs(remainder(gap, period)) < period / 8;

            gaps++;
            gaps_on_beat += is_on_beat;
            missed += is_on_beat ? gap : 0;
            gap = 0;
        }
    }
    if (2 * gaps_on_beat <= gaps || regular < SHORTEST_RUN * gaps)
        missed = 0;
    if (regular >= LEAST_REGULARITY * count)
        candidate->coverage = (regular * period + missed * regular / count) / (double)waits->span;
}

static bool is_preferred(const struct candidate *candidate, const struct candidate *other,
                         double expected)
{
    if (fabs(candidate->period - other->period) < other->period / 10)
        return candidate->coverage > other->coverage;
    if (expected > 0)
        return fabs(log(candidate->period / expected)) < fabs(log(other->period / expected));
    return candidate->period < other->period;
}

/* However irregular they are, the waits that come about as often as the user said are the rests. */
static void choose_as_expected(const struct candidate *candidate, double mean, double expected,
                               struct candidate *chosen)
{
    const double error = fabs(log(mean / expected));

    if (candidate->stride == 1 &&
        error < (chosen->period > 0 ? fabs(log(chosen->period / expected)) : log(2))) {
        *chosen = *candidate;
        chosen->period = mean;
        chosen->is_uneven = true;
    }
}

/* Its period is 0 if none will do. `expected` is in ns, or NaN. */
static struct candidate choose(struct waits *waits, double expected)
{
    ARRAY(struct candidate) candidates = {0};
    struct candidate chosen = {0}, as_expected = {0};
    double best = 0;

    for (nanos shortest = SHORTEST_REST, tried = -1; waits->count > FEWEST_CYCLES; shortest *= 2) {
        for (size_t stride = 1; (nanos)waits->count != tried && stride <= WAITS_PER_CYCLE &&
                                waits->count > stride * FEWEST_CYCLES;
             stride++) {
            struct candidate *candidate = array_push(&candidates);

            *candidate = (struct candidate){shortest, stride, typical_interval(waits, stride)};
            refine(waits, candidate);
            weigh(waits, candidate);
            best = fmax(best, candidate->coverage);
            choose_as_expected(candidate, (double)waits->span / (double)(waits->count - 1),
                               expected, &as_expected);
        }
        tried = (nanos)waits->count;
        drop_shorter(waits, 2 * shortest);
    }
    for (size_t i = 0; i < candidates.count; i++)
        if (candidates.items[i].coverage >= fmax(LEAST_COVERAGE, NEARLY_AS_GOOD * best) &&
            (chosen.period == 0 || is_preferred(&candidates.items[i], &chosen, expected)))
            chosen = candidates.items[i];
    array_free(&candidates);
    return chosen.period > 0 ? chosen : as_expected;
}

struct spread {
    double median, mean; /* in ns; the mean is the surer of the two over a few cycles */
};

/* The error of `lag` regular cycles in a row; NaN if there are too few such runs. */
static struct spread error_over(const struct waits *waits, const struct candidate *candidate,
                                size_t lag)
{
    const size_t stride = candidate->stride;
    double lengths[WAIT_LIMIT];
    size_t count = 0, run = 0;

    for (size_t i = 0; i + stride < waits->count; i += stride) {
        run = fit(candidate, interval(waits, i, stride)) > 0 ? run + 1 : 0;
        if (run >= lag)
            lengths[count++] = interval(waits, i + stride - lag * stride, lag * stride);
    }
    if (count < lag * SHORTEST_RUN)
        return (struct spread){NAN, NAN};

    const double median = percentile_of(lengths, count, 0.5);
    double sum = 0;

    for (size_t i = 0; i < count; i++) {
        lengths[i] = fabs(lengths[i] - median);
        sum += lengths[i];
    }
    return (struct spread){percentile_of(lengths, count, 0.5), sum / (double)count};
}

/* The latest regular cycles, as ranges of spells. Each has its rest somewhere in it. */
struct study {
    struct studied_cycle {
        size_t first, end, rest;
    } cycles[STUDIED_CYCLES];
    size_t count;
};

static void pick_cycles(const struct thread_log *log, const struct waits *waits,
                        const struct candidate *candidate, struct study *study)
{
    const size_t stride = candidate->stride;

    study->count = 0;
    for (size_t i = waits->count - 1;
         i < waits->count && i >= stride && study->count < STUDIED_CYCLES; i -= stride) {
        if (fit(candidate, interval(waits, i - stride, stride)) == 0)
            continue;

        struct studied_cycle cycle = {spell_index_at(log, waits->ends[i - stride].time),
                                      spell_index_at(log, waits->ends[i].time - 1) + 1};
        cycle.rest = cycle.end - 1;
        for (size_t j = cycle.first; j < cycle.end; j++)
            if (spell_at(log, j)->phase == PHASE_WAITING &&
                spell_length(log, j) > spell_length(log, cycle.rest))
                cycle.rest = j;
        study->cycles[study->count++] = cycle;
    }
}

/* The thread that more than half of the votes name, or NO_THREAD. */
static int majority(const int *votes, size_t count)
{
    for (size_t i = 0; 2 * i < count; i++) {
        size_t same = 0;

        for (size_t j = i; j < count; j++)
            same += votes[j] == votes[i];
        if (2 * same > count)
            return votes[i];
    }
    return NO_THREAD;
}

static void find_wakers(const struct thread_logs *threads, struct thread_log *log,
                        const struct study *study)
{
    int pacers[STUDIED_CYCLES], partners[STUDIED_CYCLES];

    for (size_t i = 0; i < study->count; i++) {
        const struct studied_cycle *cycle = &study->cycles[i];

        pacers[i] = waker_of(threads, log, cycle->rest);
        partners[i] = NO_THREAD;
        for (size_t j = cycle->first; j < cycle->end && partners[i] == NO_THREAD; j++)
            if (j != cycle->rest && spell_at(log, j)->phase == PHASE_WAITING)
                partners[i] = waker_of(threads, log, j);
    }
    log->rhythm.pacer = majority(pacers, study->count);
    log->rhythm.partner = majority(partners, study->count);
}

static void find_usual_parts(const struct thread_logs *threads, struct thread_log *log,
                             const struct study *study)
{
    double parts[DELAY_KIND_COUNT][STUDIED_CYCLES] = {{0}}, rests[STUDIED_CYCLES],
           last_work[STUDIED_CYCLES];
    struct rhythm *rhythm = &log->rhythm;

    for (size_t i = 0; i < study->count; i++) {
        const struct studied_cycle *cycle = &study->cycles[i];

        rests[i] = (double)spell_length(log, cycle->rest);
        last_work[i] = (double)work_before(log, cycle->rest);
        for (size_t j = cycle->first; j < cycle->end; j++)
            if (j != cycle->rest)
                parts[stint_of(threads, log, j).kind][i] += (double)spell_length(log, j);
    }
    rhythm->rest = llround(percentile_of(rests, study->count, 0.5));
    rhythm->least_work = llround(0.75 * percentile_of(parts[DELAY_COMPUTING], study->count, 0.05));
    rhythm->least_last_work = llround(0.75 * percentile_of(last_work, study->count, 0.05));
    for (enum delay_kind kind = 0; kind < DELAY_KIND_COUNT; kind++)
        rhythm->usual[kind] = llround(percentile_of(parts[kind], study->count, 0.5));
}

bool rhythm_find(const struct thread_logs *threads, struct thread_log *log)
{
    struct waits waits;
    struct study study;

    gather(log, SHORTEST_REST, &waits);

    const struct candidate chosen = choose(&waits, 1e9 / log->expected_hz);
    if (chosen.period == 0)
        return false;
    gather(log, chosen.shortest_wait, &waits);
    pick_cycles(log, &waits, &chosen, &study);
    if (study.count == 0)
        return false;

    const struct spread jitter = error_over(&waits, &chosen, 1);
    const struct spread drift = error_over(&waits, &chosen, DRIFT_LAG);
    log->rhythm.period = llround(chosen.period);
    log->rhythm.least_rest = chosen.is_uneven ? chosen.shortest_wait : 0;
    log->rhythm.jitter = isnan(jitter.median) ? 0 : llround(jitter.median);
    if (!isnan(drift.mean) || chosen.is_uneven)
        log->rhythm.keeps_time = !chosen.is_uneven && drift.mean <= DRIFT_RATIO * jitter.mean;
    find_wakers(threads, log, &study);
    find_usual_parts(threads, log, &study);
    return true;
}
